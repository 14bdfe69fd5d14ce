#include "audit/parts.h"

#include "binary/cuda_libraries.h"
#include "plan/gpu_packages.h"

namespace envforge::audit {
namespace {

/// One wheel may also hold builds for the GPUs of other makers.
bool is_for_other_hardware(const Binary& binary) {
  static const Strings libraries{"libamdhip", "libhip",      "libroc",  "libhsa",
                                 "libMIOpen", "libmigraphx", "libsycl", "libze_"};
  return std::ranges::any_of(binary.missing,
                             [](const std::string& name) { return starts_with_any(name, libraries); });
}

Strings missing_within_package(const Binary& binary) {
  Strings missing;
  for (const Binary* each : closure_of(binary)) {
    for (const std::string& name : each->missing) {
      if (each->owner == binary.owner && !has(missing, name)) missing.push_back(name);
    }
  }
  return missing;
}

std::uint64_t code_size(const Binary& binary) {
  return binary.code ? binary.headers.sections.at(binary::fatbin_section).size : 0;
}

void choose_parts(const std::set<unsigned>& runtimes, unsigned machine, const RunsCuda& runs_cuda,
                  PackageParts& package) {
  std::map<std::string, std::vector<Part>> builds;
  for (const Binary* each : package.all) {
    if (each->headers.state != binary::Headers::State::intact || each->headers.machine != machine ||
        is_for_other_hardware(*each) || binary::is_nvidia_library(each->name()) != package.is_from_nvidia)
      continue;
    std::string name = each->path;
    std::erase_if(name, is_digit);
    builds[name].push_back({each, missing_within_package(*each)});
  }
  std::uint64_t most_code = 0;
  for (const auto& entry : builds) {
    package.parts.push_back(std::ranges::max(entry.second, {}, [&](const Part& part) {
      const unsigned cuda = part.binary->cuda;
      return std::tuple(part.missing.empty(), runtimes.contains(cuda), cuda != 0 && runs_cuda(cuda), cuda,
                        part.binary->path);
    }));
    most_code = std::max(most_code, code_size(*package.parts.back().binary));
  }
  for (Part& part : package.parts)
    part.has_most_code = most_code > 0 && code_size(*part.binary) * 2 >= most_code;
}

unsigned cuda_of(const PackageParts& package) {
  unsigned cuda = 0;
  std::pair<bool, bool> best;
  for (const Part& part : package.parts) {
    const std::pair weight{part.has_most_code, part.missing.empty()};
    if (part.binary->cuda == 0 || (cuda != 0 && std::pair(weight, part.binary->cuda) < std::pair(best, cuda)))
      continue;
    cuda = part.binary->cuda;
    best = weight;
  }
  const unsigned named = plan::cuda_major_in(package.distribution->name);
  // Most of NVIDIA's own libraries do not show their CUDA.
  return package.parts.empty() || named == 0 || (cuda != 0 && !package.is_from_nvidia) ? cuda : named;
}

}  // namespace

std::vector<PackageParts> sort_into_parts(const std::vector<Distribution>& distributions,
                                          const Binaries& binaries, unsigned machine,
                                          const RunsCuda& runs_cuda) {
  std::vector<PackageParts> packages;
  packages.reserve(distributions.size());
  for (const Distribution& distribution : distributions) packages.push_back({&distribution});
  for (const Binary& each : binaries.all())
    packages.at(static_cast<std::size_t>(each.owner - distributions.data())).all.push_back(&each);
  for (PackageParts& package : packages) {
    const auto is_nvidias = [](const Binary* each) { return binary::is_nvidia_library(each->name()); };
    const auto is_module = [](const Binary* each) { return each->is_python_module(); };
    package.is_from_nvidia =
        std::ranges::any_of(package.all, is_nvidias) && std::ranges::none_of(package.all, is_module) &&
        starts_with_any(package.distribution->name, {"nvidia", "cuda", "cudnn", "cutensor", "lib", "nccl"});
    choose_parts(binaries.runtimes(), machine, runs_cuda, package);
    package.cuda = cuda_of(package);
  }
  return packages;
}

}  // namespace envforge::audit
