#include "audit/advice.h"

#include <fmt/format.h>

#include "binary/cuda_libraries.h"
#include "plan/gpu_requirements.h"
#include "plan/rules.h"

namespace envforge::audit {

Fix run_this(const std::string& command) {
  return {"run `" + command + "`", true};
}

Finding with_fix(Cause cause, Severity severity, std::string message, const Fix& fix, Strings libraries) {
  return {cause, severity, std::move(message), fix.text, {}, {}, {}, std::move(libraries), fix.is_command};
}

Advice::Advice(const plan::Matrix& matrix, const std::vector<PackageParts>& packages, const host::Host& host,
               PackageCommands commands)
    : matrix_(matrix), host_(host), commands_(std::move(commands)) {
  std::map<unsigned, Version> runtimes;
  for (const PackageParts& package : packages) {
    const Version version = Version::leading(package.distribution->version);
    for (const Library& library : matrix.libraries.all()) {
      const std::string& name = package.distribution->name;
      const bool is_library = has(library.packages, name) || has(library.conda_packages, name);
      if (is_library && installed_.find(library.id) == nullptr)
        installed_.libraries.push_back({library.id, library.title, version});
      if (cuda_ == 0 && (is_library || starts_with_any(name, library.plugins))) cuda_ = package.cuda;
    }
    for (const Binary* each : package.all) {
      const std::string stem = binary::library_stem(each->name());
      if (package.is_from_nvidia && stem == "libcudart" && version[0] == each->cuda)
        runtimes[each->cuda] = version.first(2);
      const std::string name = binary::linux_name(each->name());
      if (stem == "libcudnn")
        installed_.cudnn = Version::leading(name.substr(name.find(".so") + 3).erase(0, 1));
    }
  }
  has_gpu_framework_ = cuda_ != 0;
  if (cuda_ == 0 && !runtimes.empty()) cuda_ = runtimes.begin()->first;
  if (cuda_ != 0)
    installed_.cuda = runtimes.contains(cuda_) ? runtimes.at(cuda_) : Version(std::to_string(cuda_));
}

bool Advice::suits_host(const Stack& stack) const {
  return plan::assess(
             plan::look_up(matrix_, {.libraries = {}, .python = {}, .cuda = stack.cuda, .cudnn = {}}), host_,
             true)
             .faults() == 0;
}

Fix Advice::other_build(const PackageParts& package) const {
  const std::string& name = package.distribution->name;
  const char* const whole_stack =
      commands_.installer == Installer::envforge
          ? "`envforge plan` with the same --gpu and --driver names a stack that fits"
          : "`envforge init` with the same --gpu and --driver writes a manifest with a stack that fits";
  Stack stack = installed_;
  for (auto row = matrix_.cuda.rbegin();
       row != matrix_.cuda.rend() && (stack.cuda.empty() || !suits_host(stack)); ++row)
    stack.cuda = row->version;
  if (stack.cuda != installed_.cuda && has_gpu_framework_) return {whole_stack};
  // With no cuDNN installed, a package's need for one does not rule it out.
  const plan::PackageFamily* family = matrix_.gpu_packages().find(name);
  auto need = family == nullptr ? std::nullopt : plan::gpu_requirement_for(matrix_, {family->name});
  if (need && suits_host(stack)) {
    need->family.on_library_index = false;
    for (plan::PackageBuild& build : need->family.builds) {
      if (stack.cudnn.empty()) build.cudnn = {};
    }
    std::erase_if(need->family.builds, [&](const plan::PackageBuild& build) {
      return std::ranges::any_of(host_.gpus, [&](const host::Gpu& gpu) {
        return !build.gpus.admits(Version(capability_text(gpu.capability)));
      });
    });
    const plan::Candidate candidate = plan::look_up(matrix_, stack);
    const auto builds = need->builds_for(candidate);
    const bool is_installed = !builds.empty() && builds[0].package == name &&
                              std::ranges::any_of(builds, [&](const plan::PackageBuild& build) {
                                return build.holds(Version::leading(package.distribution->version));
                              });
    if (!builds.empty() && !is_installed) {
      manifest::Requirement wanted = need->requirement_for(candidate);
      for (const plan::Companion& companion : matrix_.facts().companions) {
        const StackLibrary* library = stack.find(companion.library);
        if (companion.name == name && library != nullptr &&
            companion.by_library_release.contains(library->version))
          wanted.versions = "==" + companion.by_library_release.at(library->version).text();
      }
      if (commands_.installer == Installer::envforge)
        return {fmt::format("put `{}` under `pip` in place of {}, and run `envforge create`", wanted.text(),
                            name)};
      return run_this(wanted.name == name ? commands_.install({wanted.text()})
                                          : commands_.replace({name}, wanted.text()));
    }
  }
  if (matrix_.libraries.has_package(name) || package.is_from_nvidia ||
      (!installed_.cuda.empty() && stack.cuda != installed_.cuda))
    return {whole_stack};
  if (package.cuda == stack.cuda[0])
    return {fmt::format("take another release of {}, or build it from source for this machine", name)};
  return {fmt::format("take a build of {} for CUDA {}, or build it from source", name, stack.cuda[0])};
}

const plan::Component* Advice::component_with(const std::string& library) const {
  const std::string stem = binary::library_stem(library);
  const auto found = std::ranges::find_if(matrix_.components, [&](const plan::Component& component) {
    return has(component.libraries, stem) || (component.name == "npp" && stem.starts_with("libnpp")) ||
           stem == "lib" + component.name + "Lt";
  });
  // cuSPARSELt is a product of its own.
  return found == matrix_.components.end() || stem == "libcusparseLt" ? nullptr : &*found;
}

Fix Advice::add_library(const std::string& name, unsigned cuda) const {
  const plan::Component* component = component_with(name);
  const bool is_cudnn = binary::linux_name(name).starts_with("libcudnn");
  const std::string cudnn_major = name.substr(name.rfind('.') + 1);
  if (component == nullptr && !is_cudnn) return {"install the NVIDIA package that has " + name};
  if (commands_.installer == Installer::envforge)
    return {is_cudnn ? fmt::format("set `cudnn: {}`, and run `envforge create`", cudnn_major)
                     : fmt::format(
                           "add {} to `components`, or run `envforge create` without --locked, which adds it "
                           "to the lock",
                           component->name)};
  if (commands_.installer == Installer::conda)
    return run_this(commands_.conda_install({is_cudnn ? "cudnn=" + cudnn_major : component->conda}));
  const std::string suffix =
      cuda != 0 && (cuda < 13 || is_cudnn || component->separate) ? fmt::format("-cu{}", cuda) : "";
  return run_this(commands_.install(
      {is_cudnn ? fmt::format("nvidia-cudnn{}=={}.*", suffix, cudnn_major) : component->wheel + suffix}));
}

Fix Advice::rebuild(const PackageParts& package, const std::string& against) const {
  const std::string& name = package.distribution->name;
  if (matrix_.gpu_packages().find(name) != nullptr && !matrix_.gpu_packages().find(name)->is_extension)
    return other_build(package);
  if (commands_.installer == Installer::envforge)
    return {fmt::format("take a build of {} for {}, or give its source under `pip` to have it built", name,
                        against)};
  return {fmt::format("take a build of {} for {}, or build it again: `{}`", name, against,
                      commands_.rebuild(name))};
}

Fix Advice::reinstall(const Distribution& distribution) const {
  if (distribution.is_conda && commands_.installer != Installer::envforge)
    return run_this(commands_.conda_install(
        {"--force-reinstall", "--no-deps", distribution.name + "=" + distribution.version}));
  return run_this(commands_.reinstall(distribution.name + "==" + distribution.version));
}

}  // namespace envforge::audit
