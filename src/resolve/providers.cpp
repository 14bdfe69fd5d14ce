#include "resolve/providers.h"

#include <fmt/format.h>

#include "clients/nvidia_index.h"

namespace envforge {
namespace {

/// conda's C runtime is left out: NVIDIA builds for the system's, and a second one would break other
/// programs.
bool is_cuda_package(const std::string& name) {
  const bool nvidia = name.starts_with("cuda") || name.starts_with("libcu") || name.starts_with("libnv") ||
                      name == "libnpp" || name == "cudnn" || name == "nccl";
  return nvidia && !has({"cuda-version", "libcurl", "libcups"}, name);
}

/// `roots` and what they depend on, as far as `wanted` says.
Result<Packages> closure(const CondaAnswer& answer, Strings roots,
                         const std::function<bool(const std::string&)>& wanted) {
  if (!answer.records) return refusal_of(answer);
  const std::vector<CondaRecord>& records = *answer.records;
  Packages packages;
  while (!roots.empty()) {
    const std::string name = roots.back();
    roots.pop_back();
    const auto record =
        std::ranges::find_if(records, [&](const CondaRecord& r) { return r.package.name == name; });
    if (record == records.end() || !wanted(name) ||
        std::ranges::find(packages, record->package) != packages.end())
      continue;
    packages.push_back(record->package);
    roots.insert(roots.end(), record->depends.begin(), record->depends.end());
  }
  return packages;
}

Result<NvidiaIndex> read_index(Solver& solver, const std::string& product, const Strings& paths,
                               const Platform& platform) {
  std::string missing;
  for (const std::string& path : paths) {
    const std::string location = solver.locations().nvidia_location(path);
    try {
      return NvidiaIndex{
          fetch::read_all(location, solver.locations().network, solver.reporter(), std::size_t{8} << 20U),
          product, platform, redact(location)};
    } catch (const fetch::NotFound& absent) {
      missing += std::string("\n") + absent.what();
    }
  }
  return not_listed(fmt::format("NVIDIA's index for this {} release was not found:{}", product, missing),
                    "add the index to the mirror, or set the version in the manifest to one that it has");
}

std::string with_cuda_suffix(const std::string& wheel, const Version& cuda) {
  return cuda[0] < 13 ? fmt::format("{}-cu{}", wheel, cuda[0]) : wheel;
}

Strings conda_nvcc_names(const Platform& platform) {
  return {"cuda-nvcc-impl",
          "cuda-nvcc-tools",
          "cuda-cudart-dev",
          "cuda-cudart-static",
          "cuda-driver-dev_" + platform.name(),
          "cuda-cccl_" + platform.name()};
}

/// NVIDIA's names for nvcc and the parts that it needs. The index has renamed one of them.
Result<Packages> nvcc_archives(Result<NvidiaIndex> index, const Version& cuda) {
  if (!index) return index.refusal();
  Packages packages;
  for (const char* name : {"cuda_nvcc", "cuda_crt", "libnvvm", "libnvptxcompiler", "cuda_culibos",
                           "cuda_cccl", "cccl", "cuda_cudart"}) {
    if (const auto package = index->find(name, cuda[0])) packages.push_back(*package);
  }
  if (packages.empty() || packages[0].name != "cuda_nvcc")
    return not_listed(fmt::format("NVIDIA's index for CUDA {} has no cuda_nvcc", cuda.text()),
                      "copy the whole index to the mirror");
  return packages;
}

std::string any_patch(const Version& version) {
  return version.text() + ".*";
}

}  // namespace

Result<Packages> toolkit_from_conda(Solver& solver, const ToolkitNeed& need, const Platform& platform) {
  // Before 12 the toolkit is one package, libdevice included.
  if (need.cuda[0] < 12)
    return closure(solver.solve_conda({"cudatoolkit=" + need.cuda.text()}, platform), {"cudatoolkit"},
                   is_cuda_package);
  Strings names;
  for (const plan::Component* component : need.components) names.push_back(component->conda);
  if (need.ptxas) names.emplace_back("cuda-nvcc-tools");
  names.emplace_back(need.cuda >= Version("12.2") ? "cuda-nvvm-tools" : "cuda-nvcc-tools");
  if (need.toolchain) {
    for (const plan::Component* component : need.components) names.push_back(component->conda + "-dev");
    for (const std::string& name : conda_nvcc_names(platform)) names.push_back(name);
  }
  Strings specs = names;
  specs.push_back("cuda-version=" + need.cuda.first(2).text());
  // This metapackage pins each library to one patch release. It steers the solver and is not installed.
  if (need.cuda.size() > 2) specs.push_back("cuda-libraries=" + need.cuda.text());
  return closure(solver.solve_conda(specs, platform), names, is_cuda_package);
}

Result<Packages> library_from_conda(Solver& solver, const std::string& spec, const Version& cuda,
                                    const Platform& platform) {
  const std::string name = spec.substr(0, spec.find('='));
  // From CUDA 11 on, one build serves the whole major version.
  const std::string toolkit = fmt::format("{}={}", cuda[0] < 12 ? "cudatoolkit" : "cuda-version",
                                          cuda.first(cuda[0] < 11 ? 2 : 1).text());
  return closure(solver.solve_conda({spec, toolkit}, platform), {name},
                 [&](const std::string& other) { return contains(other, name); });
}

Result<Packages> forward_compat_from_conda(Solver& solver, const plan::ForwardCompatRow& release,
                                           const Platform& platform) {
  const std::string name = lock::forward_compat_package;
  return closure(solver.solve_conda({name + "==" + release.driver.text()}, platform), {name},
                 [&](const std::string& other) { return other == name; });
}

Result<Packages> second_cuda_from_conda(Solver& solver, const std::vector<plan::Soname>& libraries,
                                        const Version& cuda, const Platform& platform) {
  if (cuda[0] < 12) return toolkit_from_conda(solver, {cuda, {}}, platform);
  Strings names;
  for (const plan::Soname& library : libraries) names.push_back(library.component->conda);
  Strings specs = names;
  specs.push_back("cuda-version=" + cuda.text());
  return closure(solver.solve_conda(specs, platform), names, is_cuda_package);
}

Result<Packages> toolkit_from_nvidia(Solver& solver, const ToolkitNeed& need, const plan::CudaRow& releases,
                                     const Platform& platform) {
  Result<NvidiaIndex> index = read_index(solver, "cuda", cuda_index_paths(need.cuda, releases), platform);
  if (!index) return index.refusal();
  Strings names;
  for (const plan::Component* component : need.components) names.push_back(component->nvidia);
  if (need.ptxas || need.cuda[0] < 13) names.emplace_back("cuda_nvcc");
  if (need.cuda[0] >= 13) names.emplace_back("libnvvm");
  Packages packages;
  Strings missing;
  for (const std::string& name : names) {
    if (const auto package = index->find(name, need.cuda[0])) {
      packages.push_back(*package);
    } else {
      missing.push_back(name);
    }
  }
  const std::string lack =
      fmt::format("NVIDIA's index for CUDA {} has no {}", need.cuda.text(), join(missing, ", "));
  if (packages.empty()) return not_listed(lack, "copy the whole index to the mirror");
  if (!missing.empty()) solver.warn(lack);
  return packages;
}

Result<Packages> cudnn_from_nvidia(Solver& solver, const Version& cudnn, const Version& cuda,
                                   const Platform& platform) {
  Result<NvidiaIndex> index = read_index(solver, "cudnn", cudnn_index_paths(cudnn), platform);
  if (!index) return index.refusal();
  const auto package = index->find("cudnn", cuda[0]);
  if (!package || !Version::leading(package->version).starts_with(cudnn)) {
    return not_listed(fmt::format("NVIDIA's index has no cuDNN {} for CUDA {}{}", cudnn.text(), cuda[0],
                                  package ? ", only " + package->version : ""),
                      "set `cudnn` to a version that it has");
  }
  return Packages{*package};
}

Result<Packages> nvcc_from_conda(Solver& solver, const Version& cuda, const Platform& platform) {
  Strings specs = conda_nvcc_names(platform);
  specs.push_back("cuda-version=" + cuda.first(2).text());
  // The shared runtime has its provider already.
  return closure(
      solver.solve_conda(specs, platform), conda_nvcc_names(platform), [&](const std::string& name) {
        return is_cuda_package(name) && !has({"cuda-cudart", "cuda-cudart_" + platform.name()}, name);
      });
}

Result<Packages> nvcc_from_nvidia(Solver& solver, const Version& cuda, const plan::CudaRow& releases,
                                  const Platform& platform) {
  return nvcc_archives(read_index(solver, "cuda", cuda_index_paths(cuda, releases), platform), cuda);
}

std::string nvcc_wheels(const Version& cuda) {
  return "cuda-toolkit[nvcc,nvvm,crt,cccl,cudart]==" + any_patch(cuda.first(2));
}

Result<Packages> host_compiler(Solver& solver, const Version& gcc, const Platform& platform) {
  // What it builds then runs on every host of the lock.
  const Strings specs{"gxx_impl_" + platform.name() + "=" + gcc.text(),
                      platform.glibc >= Version("2.28") ? "sysroot_" + platform.name() + "=2.28"
                                                        : "sysroot_" + platform.name() + "=2.17",
                      "libzlib", "libstdcxx-ng"};
  const CondaAnswer answer = solver.solve_conda(specs, platform);
  if (!answer.records) return refusal_of(answer);
  return answer.packages();
}

Strings toolkit_wheels(const ToolkitNeed& need, const plan::CudaRow& releases) {
  Strings extras;
  Strings pinned;
  const auto add = [&](const std::string& name, const std::string& wheel) {
    if (releases.wheels.contains(name) && releases.releases.rbegin()->first.starts_with(need.cuda)) {
      pinned.push_back(fmt::format("{}=={}", wheel, releases.wheels.at(name).text()));
    } else {
      extras.push_back(name);
    }
  };
  for (const plan::Component* component : need.components)
    add(component->name, component_wheel(*component, need.cuda));
  if (need.ptxas || need.cuda[0] < 13) add("nvcc", with_cuda_suffix("nvidia-cuda-nvcc", need.cuda));
  if (need.cuda[0] >= 13) add("nvvm", "nvidia-nvvm");
  // NVIDIA's metapackage pins each library to one release of the toolkit.
  if (!extras.empty())
    pinned.push_back(fmt::format("cuda-toolkit[{}]=={}", join(extras, ","), any_patch(need.cuda)));
  return pinned;
}

std::string cudnn_wheel(const Version& cudnn, const Version& cuda) {
  return fmt::format("nvidia-cudnn-cu{}=={}", cuda[0], any_patch(cudnn));
}

std::string component_wheel(const plan::Component& component, const Version& cuda) {
  return component.separate ? fmt::format("{}-cu{}", component.wheel, cuda[0])
                            : with_cuda_suffix(component.wheel, cuda);
}

bool is_cuda_wheel(const Package& package) {
  const bool family =
      std::ranges::any_of(Strings{"nvidia-cu", "nvidia-nv", "nvidia-nccl", "nvidia-npp"},
                          [&](const std::string& start) { return package.name.starts_with(start); });
  return family && !package.is_direct() &&
         (contains(package.file().path, "-none-" + Platform().wheel_tag()) ||
          contains(package.file().path, "-none-" + Platform::windows().wheel_tag())) &&
         !contains(package.name, "cutlass");
}

std::string without_cuda_suffix(const std::string& wheel_name) {
  const auto at = wheel_name.rfind("-cu");
  return at != std::string::npos && parse_number(wheel_name.substr(at + 3)) ? wheel_name.substr(0, at)
                                                                            : wheel_name;
}

}  // namespace envforge
