#include "resolve/cpu_notes.h"

#include <fmt/format.h>

#include "manifest/location.h"
#include "manifest/switches.h"
#include "resolve/providers.h"

namespace envforge {

namespace {

void name_idle_switches(Solver& solver, const manifest::Request& request, const Packages& packages) {
  for (const auto& each : request.build_switches) {
    const auto package = std::ranges::find_if(
        packages, [&](const Package& other) { return manifest::is_name_or_place_of(other, each.first); });
    if (package == packages.end())
      solver.warn(
          fmt::format("`build_switches` names {}, which is not installed; write the package as `pip` has it",
                      redact(each.first)));
    else if (!package->is_source())
      solver.note(fmt::format("{} comes as a wheel, so its `build_switches` are not used", package->name));
  }
}

void name_idle_cuda(Solver& solver, const plan::Matrix& matrix, const Packages& packages,
                    const std::map<std::string, plan::WheelContents>& wheels) {
  std::string others;
  for (const Package& package : packages) {
    if (is_cuda_wheel(package) || package.name == "cuda-toolkit") continue;
    if (matrix.gpu_packages().find(package.name) != nullptr || matrix.libraries.has_package(package.name) ||
        plan::cuda_major_in(package.name) != 0 || contains(package.name, "cuda") || package.name == "numba" ||
        (wheels.contains(package.name) && wheels.at(package.name).uses_gpu()))
      return;
    for (const plan::PackageFamily& family : matrix.gpu_packages().all()) {
      if (family.cpu == package.name)
        others += fmt::format(". {} is the build for the CPU; `{}` is the one for the GPU", package.name,
                              family.name);
    }
  }
  solver.warn(
      "none of these packages has GPU code that envforge can see, so they are likely to run on the CPU "
      "alone" +
      others +
      ". If one has a build for CUDA under another name or on another index, ask for that; otherwise `cuda: "
      "none` saves the download");
}

}  // namespace

void name_what_stays_on_cpu(Solver& solver, const plan::Matrix& matrix, const Conditions& conditions,
                            const PipProblem& problem, const Packages& packages,
                            const std::map<std::string, plan::WheelContents>& wheels) {
  const manifest::Request& request = conditions.request;
  const plan::Candidate candidate = plan::look_up(matrix, conditions.choice.stack);
  if (request.pip.empty()) return;
  name_idle_switches(solver, request, packages);
  if (candidate.stack.cuda.empty()) return;
  for (const Package& package : packages) {
    const bool is_asked_for =
        std::ranges::count(problem.wanted, package.name, &manifest::Requirement::name) > 0;
    const auto wheel = wheels.find(package.name);
    if (is_asked_for && wheel != wheels.end() && !wheel->second.framework.empty() &&
        !wheel->second.uses_gpu())
      solver.warn(fmt::format(
          "the wheel of {} {} is compiled against the framework, but has no GPU code. If its authors have a "
          "build for CUDA, it is on an index of their own, or has to be built from source",
          package.name, package.version));
    if (is_asked_for && package.is_source() && !can_have_toolchain(candidate) &&
        !has(problem.not_isolated, package.name) &&
        manifest::asks_for_cuda(request, package, matrix.facts().optional_cuda).value_or(true) &&
        solver.read_source(problem, package).has_cuda_code)
      solver.warn(
          fmt::format("{} has CUDA code, but no source has the nvcc of CUDA {}, so it is built without it. "
                      "Ask for CUDA 11.4 or later",
                      package.name, candidate.stack.cuda.text()));
  }
  // A manifest that names CUDA itself may be meant for the user's own code.
  if (candidate.stack.libraries.empty() && !request.cuda_named && !request.toolchain &&
      conditions.previous == nullptr)
    name_idle_cuda(solver, matrix, packages, wheels);
}

}  // namespace envforge
