// Locks store this digest, so the text that it is taken over must stay the same for every existing manifest.
#include <fmt/format.h>

#include "manifest/manifest.h"
#include "manifest/package_keys.h"
#include "util/hash.h"

namespace envforge::manifest {

namespace {

std::string cut_at_last_at_sign(std::string text) {
  for (const std::string& url : words(text)) {
    const std::size_t start = url.find("://");
    const std::size_t end = url.rfind('@');
    if (start < end && end != std::string::npos && !contains(url, "git+") && !contains(url, ".git@"))
      text = replace_all(text, url, url.substr(0, start + 3) + url.substr(end + 1));
  }
  return text;
}

}  // namespace

std::string digest(const Manifest& manifest) {
  std::string text;
  const auto add = [&](std::string_view key, std::string_view value) {
    if (!value.empty()) text += fmt::format("{} {}:{}\n", key, value.size(), value);
  };
  const auto add_addresses = [&](std::string_view key, const std::string& value) {
    add(key, manifest.has_digest_of_first_release ? cut_at_last_at_sign(value) : value);
  };
  add("name", manifest.name);
  add("notes", manifest.notes);
  if (manifest.base) add("base", manifest.base->manifest_digest + manifest.base->lock_digest);
  for (const Platform& platform : manifest.platforms) add("platform", platform.name());
  for (const Request& row : manifest.rows) {
    text += "row\n";
    add("framework", row.framework);
    add("version", row.framework_version.text());
    for (const Framework& further : row.further_frameworks)
      add("further framework", further.id + " " + further.version.text());
    add("python", row.python_named ? "=" + row.python.text() : "");
    add("cuda", row.without_cuda ? "none" : row.cuda.text());

    for (const auto& [part, version] : row.preferred) add("prefer", part + " " + version.text());
    add("cudnn", row.without_cudnn ? "none" : row.cudnn.text());
    add("python_path", join(row.python_path, "\n"));
    add("driver", row.driver.text());
    add("gpu", join(row.gpu.texts(), "\n"));
    add("source", name_of(row.source));
    add("components", join(row.components, "\n"));
    add("toolchain", row.toolchain ? "true" : "");
    add("jit", row.allow_jit ? "allow" : "");
    add("forward_compat", row.allow_forward_compat ? "allow" : "");
    add_addresses("pip", redact(join(row.pip, "\n")));
    add("conda", redact(join(row.conda, "\n")));
    for (const auto& [key, value] : later_package_keys(row)) add_addresses(key, value);
    for (const auto& [name, value] : row.env) add("env", fmt::format("{}={}", name, value));
  }
  std::vector<Step> steps = manifest.steps;
  std::ranges::sort(steps, {}, &Step::name);
  for (const Step& step : steps) {
    add("step", step.name);
    add("run", step.run);
    for (const std::string& input : step.inputs) add("input", input);
    add("needs", join(step.needs, "\n"));
  }
  return sha256_of(text);
}

}  // namespace envforge::manifest
