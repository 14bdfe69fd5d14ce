#include "build/consent.h"

#include <fmt/format.h>

#include "manifest/harmless.h"
#include "os/disk.h"
#include "plan/candidate.h"
#include "util/hash.h"
#include "util/secrets.h"

namespace envforge::build {

namespace {

/// A stranger must not be able to hide a command by dressing it as a password.
std::string with_secrets_hidden(const std::string& text) {
  const auto shell_marks = [](const std::string& each) {
    return std::ranges::count_if(each, [](char c) { return contains("$`;|&<>()\\ \t\n", {&c, 1}); });
  };
  const std::string hidden = hide_secrets(text);
  return shell_marks(replace_all(hidden, secret_mark, "")) == shell_marks(text) ? hidden : text;
}

/// The tables, and not the manifest, say what the keys under `settings` stand for.
bool is_setting(const std::string& name, const std::string& value, const Libraries& libraries) {
  return std::ranges::any_of(libraries.all(), [&](const Library& library) {
    const Library::Variables& own = library.variables;
    return std::ranges::any_of(
        std::array{&own.memory_growth, &own.no_memory_growth, &own.async_allocator},
        [&](const StringMap* list) { return list->contains(name) && list->at(name) == value; });
  });
}

}  // namespace

std::string CodeToApprove::description() const {
  const std::string indented =
      replace_all(with_secrets_hidden(std::string(trim(kind == Kind::variable ? name + "=" + text : text))),
                  "\n", "\n    ");
  switch (kind) {
    case Kind::step: return fmt::format("the build step {}, in {}:\n    {}", name, folder, indented);
    case Kind::variable:
      return "setting a variable, since some variables load code or redirect your data: " + indented;
    case Kind::build_switch: return fmt::format("a switch for the build of {}: {}", redact(name), indented);
    case Kind::module_folder:
      return "the modules in " + text + ", which Python would then find from anywhere";
    case Kind::activation: return fmt::format("the activation script {} of {}", text, name);
    case Kind::replacement: return fmt::format("{} would take the place of {}", name, text);
    case Kind::source_package:
      return fmt::format("the build script of {}, which has no wheel (SHA-256 {})", name, text);
    case Kind::resolving:
      return "the build script of any package without a wheel among these and their dependencies: " + text;
    case Kind::build_script:
      return "the build script of " + indented + (contains(text, "/") ? "" : ", which has no wheel");
  }
  return {};
}

std::string CodeToApprove::hash_text() const {
  const std::string lines = replace_all(trim(text), "\n", "\n    ");
  switch (kind) {
    case Kind::module_folder: return "the modules in " + text;
    case Kind::build_switch: return "the switch for " + redact(name) + ": " + text;
    case Kind::activation: return "the activation scripts of " + name + ": " + text;
    // The folder is part of the text, because `make` in one folder is not `make` in another.
    case Kind::step: return "the build step " + name + ", in " + folder + ":\n    " + lines;
    case Kind::variable: return "a variable that can load code: " + name + "=" + lines;
    case Kind::source_package:
      return "the build script of " + name + ", which has no wheel (SHA-256 " + text + ")";
    case Kind::resolving:
      return "the build scripts of whatever has no wheel among these, and what they need: " + text;
    case Kind::build_script: return "the build script of " + text;
    case Kind::replacement: return name + " in the place of " + text;
  }
  return {};
}

fs::path Consent::record_of(const CodeToApprove& code) const {
  return folder_ / sha256_of(code.hash_text());
}

bool Consent::is_remembered(const CodeToApprove& code) const {
  return try_read_file(record_of(code)) == code.hash_text();
}

void Consent::require(std::vector<CodeToApprove> code) const {
  std::erase_if(code, [&](const CodeToApprove& each) { return is_remembered(each); });
  if (code.empty()) return;
  Strings descriptions;
  for (const CodeToApprove& each : code) descriptions.push_back(each.description());
  if (!given_ && !ask_(descriptions))
    throw bad_input(
        "this needs your consent:\n" + join(descriptions, "\n"),
        "read it, and if you trust it add --allow-build; envforge remembers that for this exact text");
  remember(code);
}

void Consent::remember(const std::vector<CodeToApprove>& code) const {
  for (const CodeToApprove& each : code) {
    disk::make_folders(folder_);
    if (!is_remembered(each)) disk::replace_file(record_of(each), each.hash_text(), 0600);
  }
}

std::vector<CodeToApprove> code_in_manifest(const manifest::Manifest& manifest, std::size_t row,
                                            const fs::path& project, const Libraries& libraries) {
  std::vector<CodeToApprove> code;
  for (const manifest::Step& step : manifest.steps)
    code.push_back({CodeToApprove::Kind::step, step.name, step.run, project.string()});
  for (const std::string& folder : manifest.rows.at(row).python_path)
    code.push_back({CodeToApprove::Kind::module_folder, "", real_path(project / folder)});
  for (const auto& [name, value] : manifest.rows.at(row).env) {
    if (!manifest::is_harmless_variable(name, value) && !is_setting(name, value, libraries))
      code.push_back({CodeToApprove::Kind::variable, name, value});
  }
  for (const auto& [package, switches] : manifest.rows.at(row).build_switches) {
    for (const std::string& each : switches) {
      const std::string name = each.substr(0, each.find('='));
      const std::string value = each.substr(name.size() + 1);
      if (!manifest::is_harmless_variable(name, value))
        code.push_back({CodeToApprove::Kind::build_switch, package, each});
    }
  }
  return code;
}

std::vector<CodeToApprove> code_in_source_packages(const lock::Entry& entry, const plan::Matrix& matrix,
                                                   const fs::path& project, const IsPublic& is_public) {
  const Strings trusted = plan::look_up(matrix, entry.choice.stack, entry.platform).trusted_source_packages();
  std::vector<CodeToApprove> code;
  for (const Package& package : entry.python) {
    if (!package.is_source() || (has(trusted, package.name) && is_public(package))) continue;
    const auto* local = std::get_if<LocalPath>(&package.origin);
    if (!package.is_direct()) {
      code.push_back({CodeToApprove::Kind::source_package, package.file().path, package.file().sha256});
    } else {
      code.push_back({CodeToApprove::Kind::build_script, "",
                      local != nullptr ? real_path(project / local->path).string() : package.requirement()});
    }
  }
  return code;
}

CodeToApprove code_for_resolving(const manifest::Request& request) {
  return {CodeToApprove::Kind::resolving, "", join(request.pip, ", ")};
}

}  // namespace envforge::build
