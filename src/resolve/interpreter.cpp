#include "resolve/interpreter.h"

#include <fmt/format.h>

#include "manifest/requirement.h"
#include "resolve/earlier.h"

namespace envforge {

namespace {

Strings specs_for(const manifest::Request& request, const Version& python) {
  std::string bounds;
  // The plan names a series; bounds inside it, as in ">=3.10.4", are the solver's to keep.
  for (const VersionSpec::Clause& clause : request.python.clauses()) {
    if (clause.version.size() > 2 && clause.op != VersionSpec::Op::equal)
      bounds += "," + VersionSpec::text_of(clause);
  }
  Strings specs{python_spec(python, bounds)};
  // An extension needs the C++ runtime of the compiler that built it, which may be newer than the system's.
  if (request.toolchain) specs.emplace_back("libstdcxx-ng");
  append(specs, request.conda);
  return specs;
}

/// Frees the pins that micromamba's explanation names, and sees what it then takes.
std::vector<PinMove> find_moves(Solver& solver, manifest::Request request, const Version& python,
                                const Platform& platform, const Strings& blamed) {
  Strings freed;
  for (std::string& spec : request.conda) {
    const std::string name = manifest::conda_name(spec);
    if (name == manifest::without_channel(spec) || !has(blamed, name)) continue;
    spec.resize(spec.size() - manifest::without_channel(spec).size() + name.size());
    freed.push_back(name);
  }
  if (freed.empty() && python.size() > 2) freed.emplace_back("python");
  std::vector<PinMove> moves;
  if (freed.empty()) return moves;
  const CondaAnswer answer = solver.solve_conda(
      specs_for(request, has(freed, "python") ? python.first(2) : python), platform, Channels::of(request));
  for (const CondaRecord& record : answer.records.value_or(std::vector<CondaRecord>())) {
    if (has(freed, record.package.name))
      moves.push_back({PinMove::Kind::conda, record.package.name, record.package.version,
                       "conda has no such build that goes with the rest"});
  }
  return moves;
}

}  // namespace

Result<std::vector<CondaRecord>> solve_interpreter(Solver& solver, const manifest::Request& request,
                                                   const Version& python, const Platform& platform,
                                                   const Strings& more, bool relax, const Packages& earlier) {
  Strings specs = specs_for(request, python);
  append(specs, more);
  const CondaAnswer answer = solve_keeping(earlier, specs, [&](Strings pins) {
    pins.insert(pins.begin(), specs.begin(), specs.end());
    return solver.solve_conda(pins, platform, Channels::of(request));
  });
  if (answer.lacks_index) return refusal_of(answer);
  if (!answer.records) {
    Refusal refusal = no_solution(answer.why,
                                  "correct the names and versions under `conda` and `python`; if a "
                                  "package is on another channel, add that to `channels`, or write "
                                  "conda-forge::NAME; if it is on PyPI, move it to `pip`");
    if (relax) refusal.moves = find_moves(solver, request, python, platform, answer.blamed);
    return refusal;
  }
  for (const Package& package : answer.packages()) {
    if (has({"cudatoolkit", "cudnn", "libcudnn", "libcublas"}, package.name))
      return does_not_fit(
          fmt::format("the packages under `conda` bring {} {}, a second copy of a planned library",
                      package.name, package.version),
          "choose CUDA with `cuda` and `cudnn`; take such packages from `pip`, or ask conda for their CPU "
          "builds");
  }
  return *answer.records;
}

Packages earlier_interpreter(const Conditions& conditions, const Version& python) {
  const lock::Entry* previous = conditions.previous;
  const bool is_for_it = previous != nullptr && previous->platform.is_same_kind(conditions.platform()) &&
                         previous->choice.stack.python == python;
  return is_for_it ? previous->interpreter : Packages();
}

Result<std::vector<CondaRecord>> interpreter_for(Solver& solver, const plan::Matrix& matrix,
                                                 const Conditions& conditions, const Version& python) {
  const Packages earlier = earlier_interpreter(conditions, python);
  if (!earlier.empty() && conditions.interpreter != Interpreter::is_to_be_raised &&
      conditions.platform().can_run(conditions.previous->platform) &&
      (conditions.interpreter == Interpreter::is_right ||
       has_same_interpreter(*conditions.previous, matrix.facts(), conditions.request)))
    return records_of(earlier);
  return solve_interpreter(solver, conditions.request, python, conditions.platform(), {}, conditions.relax,
                           earlier);
}

std::vector<CondaRecord> records_of(const Packages& locked) {
  std::vector<CondaRecord> records;
  for (const Package& package : locked) {
    const std::string file = package.file_name();
    const bool is_for_python = file.substr(file.rfind('-') + 1).starts_with("py") ||
                               contains(file.substr(file.rfind('-') + 1), "py3");
    records.push_back({package, is_for_python ? Strings{"python"} : Strings()});
  }
  return records;
}

Stop refuse_framework_from_conda(const Package& package, const Stack& stack, const Libraries& libraries) {
  for (const Library& library : libraries.all()) {
    if (stack.find(library.id) == nullptr ||
        (!has(library.packages, package.name) && !has(library.conda_packages, package.name)))
      continue;
    return does_not_fit(fmt::format("the packages under `conda` bring {} {}, a second copy of the planned {}",
                                    package.name, package.version, library.title),
                        "move the packages that need it from `conda` to `pip`");
  }
  return {};
}

std::map<std::string, Package> python_packages_in(const std::vector<CondaRecord>& records) {
  std::map<std::string, Package> packages;
  // conda adds pip and what pip needs to every Python. The environment has its own copies of those.
  for (const CondaRecord& record : records) {
    if (has(record.depends, "python") &&
        !has({"pip", "setuptools", "wheel", "packaging"}, record.package.name))
      packages.emplace(manifest::package_name(record.package.name), record.package);
  }
  return packages;
}

}  // namespace envforge
