#include "trial/verdict.h"

#include "generation/contents.h"
#include "generation/footprints.h"

namespace envforge::trial {

namespace {

using code::Use;

Finding describe(const Lack& lack, const code::Tables& tables) {
  const auto& [use, failure, owner, removal] = lack;
  // A name in a function that is never called may never have existed.
  const bool is_sure = use.when == code::When::at_start || removal != nullptr;
  Finding finding{Cause::python_package, is_sure ? Severity::error : Severity::warning, use.sentence(),
                  fmt::format("change that line, or take {} out of `code` if you do not need it", use.file)};
  const bool is_direct = code::is_part_of(use.name, failure.lacking);
  const Strings packages = tables.packages_with(failure.lacking);
  if (use.kind == Use::Kind::source) {
    finding.message = use.file + ":" + failure.error;
    if (removal != nullptr)
      finding.fix = fmt::format(
          "it needs {}, which `envforge create` takes unless `python` in the manifest, a pin or the GPU "
          "rules it out",
          removal->needs.text());
  } else if (failure.lacking.empty()) {
    finding.message += ", which fails: " + failure.error;
    finding.fix =
        "`envforge doctor` may know this error; `envforge add 'NAME==VERSION'` takes another release";
  } else if (use.kind == Use::Kind::own_module) {
    finding.message += fmt::format(", which is in ./{}, where Python does not look", use.folder);
    finding.fix =
        fmt::format("add ./{} to `python_path` in the manifest, and run `envforge create`", use.folder);
  } else if (use.kind == Use::Kind::built) {
    finding.message += ", which has not been built";
    finding.fix =
        fmt::format("run `envforge add {}`", use.folder.empty() ? "-e ." : typed_path("./" + use.folder));
  } else if (use.kind == Use::Kind::absent) {
    finding.message += ", which the project does not have";
    finding.fix =
        "if it is in a git submodule, run `git submodule update --init --recursive`; otherwise see how the "
        "README makes it";
  } else if (const std::string why = tables.why_not_installable(use.name); !why.empty()) {
    finding.message += ", " + why;
  } else if (owner == nullptr) {
    finding.message += is_direct ? ", which no installed package has"
                                 : fmt::format(", which needs the missing module {}", failure.lacking);
    finding.fix = !packages.empty()
                      ? fmt::format("run `envforge add {}`",
                                    removal != nullptr ? shell_quote(removal->needs.text()) : packages[0])
                      : fmt::format(
                            "envforge does not know which package has it, and a package of the same name on "
                            "PyPI may be something else. Give `envforge add` the name or the URL from the "
                            "README; or fetch the project's git submodules; or take a script that you do not "
                            "need, such as {}, out of `code`",
                            use.file);
  } else {
    finding.message = is_direct ? fmt::format("{} uses {}, which {} {} does not have", use.place(),
                                              failure.lacking, owner->name, owner->version)
                                : fmt::format("{}, which needs {}; {} {} does not have that", use.sentence(),
                                              failure.lacking, owner->name, owner->version);
    if (!is_direct)
      finding.fix =
          "those two packages do not go together; `envforge add 'NAME==VERSION'` takes another release of "
          "either";
    if (removal != nullptr)
      finding.fix = fmt::format(
          "it needs {}, which `envforge create` takes unless a pin or the GPU rules it out; {}",
          removal->needs.text(),
          removal->port.empty() ? "then change the pins, or the code that uses it" : removal->port);
  }
  return finding;
}

}  // namespace

InstalledModules::InstalledModules(const Generation& stack, const code::Tables& tables) : tables_(tables) {
  for (const InstalledPackage& package : installed_packages(stack)) packages_[package.name] = package;
  packages_["python"] = {"python", stack.entry().choice.stack.python.text(), ""};
  for (const auto& [folder, footprint] : footprints_in(stack)) {
    for (const std::string& module : footprint.modules)
      by_module_.emplace(module, manifest::package_name(folder.substr(0, folder.find('-'))));
  }
}

const InstalledPackage* InstalledModules::find(const std::string& package) const {
  return packages_.contains(package) ? &packages_.at(package) : nullptr;
}

const InstalledPackage* InstalledModules::owner_of(const std::string& name) const {
  if (tables_.is_standard(name)) return find("python");
  const Strings known = tables_.packages_with(name);
  for (const std::string& package : known) {
    if (find(package) != nullptr) return find(package);
  }
  // Several packages share a namespace such as google.
  const bool is_in_namespace = !known.empty() && tables_.packages_with(code::top_level(name)).empty();
  return is_in_namespace ? nullptr : find(value_of(by_module_, code::top_level(name)));
}

std::vector<Lack> lacks_in(const code::ProjectCode& code, const Answers& answers,
                           const InstalledModules& installed, const code::Tables& tables) {
  std::vector<Use> uses = code.uses;
  std::ranges::stable_sort(uses, {}, &Use::when);
  std::vector<Lack> lacks;
  std::set<std::string> causes;
  for (const Use& use : uses) {
    const std::optional<Failure> answer =
        use.kind == Use::Kind::program ? std::nullopt : answers.at(key_of(use));
    if (!answer) continue;
    Lack lack{use, *answer};
    std::string& lacking = lack.failure.lacking;
    // Python names only the first part that it lacks, such as google for google.protobuf.
    if (code::is_part_of(use.name, lacking) && tables.packages_with(lacking).empty() &&
        !tables.packages_with(use.name).empty())
      lacking = use.name;
    if (!causes
             .insert(lacking.empty() ? (use.kind == Use::Kind::source ? use.file : "") + answer->error
                                     : lacking)
             .second)
      continue;
    lack.owner = lacking.empty() ? nullptr : installed.owner_of(lacking);
    lack.removal = tables.removal_of(code::is_part_of(use.name, lacking) ? use.name : lacking);
    if (const InstalledPackage* now =
            lack.removal != nullptr ? installed.find(lack.removal->needs.name) : nullptr;
        now != nullptr && lack.removal->needs.spec().admits(Version::leading(now->version)))
      lack.removal = nullptr;
    lacks.push_back(std::move(lack));
  }
  return lacks;
}

bool needs_driver(const Failure& failure) {
  return std::ranges::any_of(Strings{"libcuda.so", "libnvidia-ml.so", "no NVIDIA driver", "0 active drivers"},
                             [&](const std::string& words) { return contains(failure.error, words); });
}

check::Report report_on(const code::ProjectCode& code, const Answers& answers,
                        const InstalledModules& installed, const code::Tables& tables, bool has_gpu) {
  check::Report report;
  std::vector<check::ImportRun>& runs = report.project_imports.emplace();
  const auto add_run = [&](const Use& use, const std::string& module, bool passed) {
    const InstalledPackage* owner = installed.owner_of(use.name);
    const Strings known = tables.packages_with(use.name);
    const auto same = std::ranges::find(runs, module, &check::ImportRun::module);
    const check::ImportRun run{module, use.file, use.line,
                               owner != nullptr ? owner->name : (known.empty() ? "" : known[0]), passed};
    if (same == runs.end())
      runs.push_back(run);
    else if (same->passed && !passed)
      *same = run;
  };
  for (const Use& use : code.uses) {
    if (use.kind == Use::Kind::program || use.kind == Use::Kind::name || use.kind == Use::Kind::source ||
        use.when != code::When::at_start)
      continue;
    const std::optional<Failure>& failure = answers.at(key_of(use));
    const bool passed = !failure || (!has_gpu && needs_driver(*failure));
    if (!passed || !tables.is_standard(use.name)) add_run(use, use.module, passed);
  }
  Findings& findings = report.faults.environment;
  for (const Lack& lack : lacks_in(code, answers, installed, tables)) {
    if (!has_gpu && needs_driver(lack.failure)) {
      findings.push_back({Cause::harmless, Severity::info,
                          lack.use.sentence() + ", which cannot be tried without a GPU and its driver",
                          "run `envforge check` on a machine with a GPU"});
      continue;
    }
    findings.push_back(describe(lack, tables));
    if (findings.back().severity == Severity::error &&
        (lack.use.kind == Use::Kind::name || lack.use.when != code::When::at_start))
      add_run(lack.use, lack.use.name, false);
  }
  for (const code::ChangedCall& row : tables.changed_calls) {
    Strings places;
    for (const auto& [use, changed] : code.changed_calls) {
      if (changed == &row && !has(places, use.place())) places.push_back(use.place());
    }
    const InstalledPackage* package = installed.find(row.since.name);
    if (!places.empty() && package != nullptr && row.since.spec().admits(Version::leading(package->version)))
      findings.push_back({Cause::python_package, Severity::warning,
                          fmt::format("{}: in {} {}, {} {}", join(places, ", "), package->name,
                                      package->version, row.call, row.says),
                          row.fix});
  }
  for (const auto& [file, fault] : code.faults)
    findings.push_back(
        {Cause::python_package, Severity::error, fault,
         fmt::format("change that line, or take {} out of `code` if you do not need it", file)});
  for (const std::string& file : code.unread) {
    const auto is_refused = [&](const Use& use) {
      return use.kind == Use::Kind::source && file.starts_with(use.file + ":") && answers.at(key_of(use));
    };
    if (std::ranges::none_of(code.uses, is_refused))
      findings.push_back({Cause::python_package, Severity::warning,
                          file + ", so not all of its imports were tried",
                          "correct the file or `code`; or run it once, to see that it starts"});
  }
  return report;
}

}  // namespace envforge::trial
