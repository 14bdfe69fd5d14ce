#include "sources/interpreter.h"

#include <fmt/format.h>

#include <algorithm>

#include "manifest/requirement.h"
#include "sources/earlier.h"
#include "sources/unavailable.h"

namespace envforge::sources {

namespace {

Strings specs_for(const manifest::Request& request, const Version& python) {
  std::string spec = "python " + python.text() + ".*";
  // The plan names a series; bounds inside it, as in ">=3.10.4", are the solver's to keep.
  for (const VersionSpec::Clause& clause : request.python.clauses()) {
    if (clause.version.size() > 2 && clause.op != VersionSpec::Op::equal)
      spec += "," + VersionSpec::text_of(clause);
  }
  // Not PyPy, nor the free-threaded build, for which frameworks have no wheels.
  Strings specs{spec +
                (python >= Version("3.13") ? fmt::format(" *_cp{}{}", python[0], python[1]) : " *_cpython")};
  // An extension needs the C++ runtime of the compiler that built it, which may be newer than the system's.
  if (request.toolchain) specs.emplace_back("libstdcxx-ng");
  append(specs, request.conda);
  return specs;
}

void refuse_second_cuda(const std::vector<CondaRecord>& records) {
  for (const CondaRecord& record : records) {
    if (!has({"cudatoolkit", "cudnn", "libcudnn", "libcublas"}, record.package.name)) continue;
    throw Error(ErrorKind::no_stack,
                fmt::format("the packages under `conda` bring {} {}, a second copy of a planned library",
                            record.package.name, record.package.version),
                "choose CUDA with `cuda` and `cudnn`; take such packages from `pip`, or ask conda for their "
                "CPU builds");
  }
}

/// Frees the pins that micromamba's explanation names, and sees what it then takes.
std::vector<PinMove> find_moves(const Clients& clients, manifest::Request request, const Version& python,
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
  for (const CondaRecord& record :
       solve_conda(clients, specs_for(request, has(freed, "python") ? python.first(2) : python), platform,
                   Channels::of(request))) {
    if (has(freed, record.package.name))
      moves.push_back({true, record.package.name, record.package.version,
                       "conda has no such build that goes with the rest"});
  }
  return moves;
}

}  // namespace

std::vector<CondaRecord> solve_interpreter(const Clients& clients, const manifest::Request& request,
                                           const Version& python, const Platform& platform,
                                           const Strings& more, bool relax, const Packages& earlier) {
  Strings specs = specs_for(request, python);
  append(specs, more);
  std::vector<CondaRecord> records;
  try {
    records = solve_keeping(earlier, specs, [&](Strings pins) {
      pins.insert(pins.begin(), specs.begin(), specs.end());
      return solve_conda(clients, pins, platform, Channels::of(request));
    });
  } catch (const CondaConflict& conflict) {
    Unavailable error(
        Unavailable::Reason::no_solution, conflict.what(),
        "correct the names and versions under `conda` and `python`, or add --relax to move the versions; if "
        "a "
        "package is on another channel, add that to `channels`, or write conda-forge::NAME; if it is on "
        "PyPI, move it to `pip`");
    if (relax) error.moves = find_moves(clients, request, python, platform, conflict.words);
    throw Unavailable(error);
  }
  refuse_second_cuda(records);
  return records;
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

}  // namespace envforge::sources
