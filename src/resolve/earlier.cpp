#include "resolve/earlier.h"

#include "manifest/package_keys.h"
#include "resolve/interpreter.h"
#include "resolve/providers.h"

namespace envforge {

bool has_same_cuda(const lock::Entry& earlier, const plan::Matrix& matrix, const manifest::Request& request,
                   const plan::Candidate& candidate, bool prefer_wheels) {
  const Stack& before = earlier.choice.stack;
  const Stack& stack = candidate.stack;
  if (before.cuda != stack.cuda || before.cudnn != stack.cudnn || before.own_wheels != stack.own_wheels ||
      earlier.toolchain.empty() == request.toolchain ||
      earlier.sources.contains("ptxas") != std::ranges::any_of(candidate.libraries, &plan::LibraryRow::xla))
    return false;

  const std::string source = value_of(earlier.sources, "cuda");
  const bool names_cudnn_wheel = std::ranges::any_of(request.pip, [](const std::string& item) {
    return manifest::package_name(item).starts_with("nvidia-cudnn-cu");
  });
  if ((prefer_wheels && source != "wheels") ||
      (names_cudnn_wheel && value_of(earlier.sources, "cudnn") != "wheels"))
    return false;
  for (const char* part : {"cuda", "cudnn"}) {
    if (request.source != manifest::Source::automatic && earlier.sources.contains(part) &&
        earlier.sources.at(part) != name_of(request.source))
      return false;
  }

  return std::ranges::all_of(matrix.components, [&](const plan::Component& part) {
    const bool is_asked_for = has(request.components, part.name);
    const bool is_wanted =
        part.separate ? is_asked_for : stack.cuda >= part.since && (part.by_default || is_asked_for);
    // Wheels are solved again in any case.
    const bool is_wheel =
        source == "wheels" || std::ranges::any_of(earlier.cuda, [&](const Package& package) {
          return package.is_python() && without_cuda_suffix(package.name) == part.wheel;
        });
    return is_wheel || is_wanted == has(earlier.components, part.name);
  });
}

bool has_same_interpreter(const lock::Entry& earlier, const plan::PackageFacts& facts,
                          const manifest::Request& request) {
  const Packages& packages = earlier.interpreter;
  const auto python = std::ranges::find(packages, "python", &Package::name);
  if (!std::ranges::equal(earlier.conda, request.conda, {}, {}, redact) || python == packages.end() ||
      !request.python.admits(Version::leading(python->version)) ||
      (request.toolchain && earlier.toolchain.empty()))
    return false;
  const Strings channels = manifest::all_channels(request);
  return std::ranges::all_of(packages, [&](const Package& package) {
    // Format 1 does not say what its `conda` list was.
    if (request.conda.empty()) return has(facts.interpreter_packages, package.name);
    // A channel that has been added may have a package that came from conda-forge.
    return channels.empty() && !package.is_from(Registry::channel);
  });
}

Packages versions_to_keep(const lock::Entry& earlier) {
  Packages packages = earlier.python;
  std::ranges::copy_if(earlier.cuda, std::back_inserter(packages), &Package::is_python);
  for (const auto& [name, package] : python_packages_in(records_of(earlier.interpreter))) {
    if (Version::parse(package.version)) packages.push_back({name, package.version, {}});
  }
  return packages;
}

CondaAnswer solve_keeping(const Packages& earlier, const Strings& asked,
                          const std::function<CondaAnswer(const Strings&)>& solve) {
  CondaAnswer newest = solve({});
  if (!newest.records) return newest;
  Strings pins;
  bool moves = false;
  for (const CondaRecord& record : *newest.records) {
    const auto before = std::ranges::find(earlier, record.package.name, &Package::name);
    if (before == earlier.end()) continue;
    pins.push_back(exact_spec(*before));
    moves = moves || *before != record.package;
  }
  // Each round lets go of the pins that micromamba blames, beginning with those that contradict a spec.
  for (int round = 0; moves && round < 4 && !pins.empty(); ++round) {
    CondaAnswer answer = solve(pins);
    if (answer.records) return answer;
    const auto is_blamed = [&](const std::string& pin) {
      return has(answer.blamed, manifest::conda_name(pin));
    };
    const auto is_contradicted = [&](const std::string& pin) {
      return is_blamed(pin) &&
             std::ranges::find(asked, manifest::conda_name(pin), manifest::conda_name) != asked.end();
    };
    if (std::erase_if(pins, is_contradicted) == 0 && std::erase_if(pins, is_blamed) == 0) break;
  }
  return newest;
}

}  // namespace envforge
