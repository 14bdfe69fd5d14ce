#include "install/coverage.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "check/report_json.h"
#include "os/disk.h"
#include "util/hash.h"

namespace envforge {

namespace {

constexpr unsigned coverage_format = 1;

fs::path coverage_path(const Generation& generation) {
  return generation.records() / "coverage.json";
}

/// A file that cannot be used costs only the time of a whole check.
std::optional<Coverage> read_coverage(const Generation& generation, check::Verdict verdict) {
  try {
    const check::Json json = check::Json::parse(try_read_file(coverage_path(generation)).value_or(""));
    if (json.at("format") != coverage_format || json.at("gpu").get<std::string>() != name_of(verdict))
      return std::nullopt;
    Coverage coverage{json.at("base"), {}};
    for (const auto& each : json.at("imports").items())
      coverage.imports[each.key()] = words(each.value().get<std::string>());
    for (const auto& each : json.at("packages").items()) {
      const check::Json& package = each.value();
      coverage.packages[each.key()] = {package.at("contents"), package.at("modules"),
                                       package.at("plugin_for"), package.at("has_libraries")};
    }
    return coverage;
  } catch (const check::Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace

Coverage coverage_of(const Generation& generation, const Recipe& recipe, const host::Host& host,
                     const host::Machine& machine) {
  const lock::Entry& entry = recipe.entry;
  std::string text =
      fmt::format("{} {} {} {} {} {} {} {}\n{}\n{}\n{} {}\n", ENVFORGE_VERSION, content_id(entry.cuda),
                  content_id(entry.interpreter), content_id(entry.toolchain), fmt::join(entry.gpus, ","),
                  recipe.request().allow_jit, recipe.wsl2, entry.choice.stack.summary(), host.kind(),
                  machine.host.summary(), machine.devices.size(), machine.findings.size());
  for (const auto& [name, value] : recipe.request().env) text += fmt::format("{}={}\n", name, value);
  // A build step may have changed anything.
  if (!recipe.manifest.steps.empty()) text += generation.root().string();
  return {sha256_of(text), footprints_in(generation)};
}

std::optional<SmallCheck> plan_small_check(const Generation& earlier, Coverage& now,
                                           const check::Installation& installation) {
  const check::Verdict verdict = check::stored_verdict(earlier.check_path());
  const std::optional<Coverage> before = read_coverage(earlier, verdict);
  if (!before || before->base != now.base) return std::nullopt;

  SmallCheck small{{earlier.number(), verdict, true, {}, {}, read_file(earlier.check_path())}, {}};
  small.carried_over.has_cuda = !installation.stack || !installation.stack->cuda.empty();
  Strings touched;
  Strings touched_modules;
  for (const auto& [these, those] :
       {std::pair{&before->packages, &std::as_const(now).packages}, {&now.packages, &before->packages}}) {
    for (const auto& [name, footprint] : *these) {
      if (those->contains(name) && those->at(name) == footprint) continue;
      append(touched_modules, footprint.modules);
      append(touched, footprint.modules);
      append(touched, footprint.plugin_for);
      // Libraries load each other across packages.
      if (footprint.has_libraries) small.carried_over.audit = false;
      if (these == &now.packages) small.to_audit.push_back(name);
    }
  }
  // Two packages with one module may own the same files, which only a whole audit shows.
  for (const auto& [name, footprint] : now.packages) {
    if (!has(small.to_audit, name) &&
        std::ranges::find_first_of(footprint.modules, touched_modules) != footprint.modules.end())
      small.carried_over.audit = false;
  }
  const auto carry = [&](const std::string& subject, Strings& carried) {
    const auto imports = before->imports.find(subject);
    if (imports == before->imports.end() || has(touched, "*") ||
        std::ranges::find_first_of(touched, imports->second) != touched.end())
      return;
    now.imports.insert(*imports);
    carried.push_back(subject);
  };
  for (const Library& library : installation.frameworks) carry(library.id, small.carried_over.frameworks);
  for (const check::KnownPackage& package : installation.packages)
    carry(package.name, small.carried_over.packages);
  return small;
}

void save_coverage(const Generation& generation, Coverage coverage, const check::Report& report) {
  coverage.imports.insert(report.imports.begin(), report.imports.end());
  check::Json json{{"format", coverage_format},
                   {"gpu", name_of(report.gpu)},
                   {"base", coverage.base},
                   {"imports", check::Json::object()},
                   {"packages", check::Json::object()}};
  for (const auto& [subject, modules] : coverage.imports) json["imports"][subject] = join(modules, " ");
  for (const auto& [name, footprint] : coverage.packages)
    json["packages"][name] = {{"contents", footprint.contents},
                              {"modules", footprint.modules},
                              {"plugin_for", footprint.plugin_for},
                              {"has_libraries", footprint.has_libraries}};
  // A generation that is still being built gets synced as a whole.
  const std::string text = check::format_json(json);
  generation.is_complete() ? disk::replace_file(coverage_path(generation), text)
                           : disk::write_new(coverage_path(generation), text);
}

}  // namespace envforge
