#include "audit/host_fit.h"

#include <fmt/format.h>

#include "binary/cuda_libraries.h"
#include "plan/forward_compat.h"
#include "plan/rules.h"

namespace envforge::audit {
namespace {

/// Of NVIDIA's libraries, these have code for every GPU that their release supports. The others hold subsets.
bool shows_supported_gpus(const Part& part) {
  return starts_with_any(binary::linux_name(part.binary->name()), {"libcublas.so", "libcudnn_ops"});
}

void judge_system(const PackageParts& package, const host::Host& host, const Advice& advice,
                  Findings& findings) {
  const auto is_foreign = [&](const Binary* each) {
    return each->headers.machine != 0 && each->headers.machine != host.platform.binary_machine();
  };
  if (!package.all.empty() && std::ranges::all_of(package.all, is_foreign))
    findings.push_back(
        {Cause::wrong_library, Severity::error,
         fmt::format("{} was built for a different {}, not for {}", package.label(),
                     package.all[0]->headers.is_pe == host.platform.is_windows() ? "processor" : "system",
                     package.all[0]->headers.is_pe == host.platform.is_windows()
                         ? host.platform.processor_name()
                         : host.platform.name()),
         fmt::format("take its build for {}. On such a machine, {}", host.platform.name(),
                     advice.reinstall(*package.distribution).text)});
  const auto needs_small_pages = [&](const Part& part) {
    return part.binary->headers.largest_page >= 4096 &&
           part.binary->headers.largest_page < host.platform.largest_page();
  };
  if (const auto part = std::ranges::find_if(package.parts, needs_small_pages); part != package.parts.end())
    findings.push_back(
        {Cause::wrong_library, Severity::warning,
         fmt::format("{} of {} may not load on a kernel with 64 KiB pages, which Grace machines often have",
                     part->binary->name(), package.label()),
         "if `getconf PAGESIZE` gives 65536 there, take a newer release of it, or build it from source on "
         "that host"});
  Version glibc;
  bool all_need_more = true;
  bool main_part_needs_more = false;
  for (const Part& part : package.parts) {
    const bool needs_more = part.binary->headers.glibc > host.platform.glibc;
    glibc = std::max(glibc, part.binary->headers.glibc);
    all_need_more = all_need_more && needs_more;
    main_part_needs_more = main_part_needs_more || (needs_more && part.has_most_code);
  }
  if (glibc > host.platform.glibc)
    findings.push_back({Cause::version_conflict,
                        all_need_more || main_part_needs_more ? Severity::error : Severity::warning,
                        fmt::format("{} needs glibc {}, and this host has {}", package.label(), glibc.text(),
                                    host.platform.glibc.text()),
                        "take an older release of it, or build it from source on that host"});
}

/// The first release of a CUDA, which asks least of the driver and supports the oldest GPUs.
plan::Candidate first_release(const plan::Matrix& matrix, const Version& cuda) {
  Stack stack;
  stack.cuda = cuda.size() > 1 ? cuda : Version(cuda.text() + ".0");
  return plan::look_up(matrix, stack);
}

bool supports(const plan::Matrix& matrix, unsigned cuda, const host::Gpu& gpu) {
  return gpu.capability >=
         first_release(matrix, Version(std::to_string(cuda))).cuda->code.sass.at(0).capability;
}

/// PTX needs the driver that came with its CUDA. Machine code also runs on the earlier ones of that major
/// version.
Version least_driver(const plan::Matrix& matrix, const Version& cuda, const host::Host& host,
                     bool needs_ptx) {
  const plan::CudaRow& row = *first_release(matrix, cuda).cuda;
  const Version& own = row.releases.begin()->second.on(host);
  return row.floor.on(host).empty() || needs_ptx ? own : std::min(own, row.floor.on(host));
}

void judge_driver(const plan::Matrix& matrix, const PackageParts& package, const host::Host& host,
                  const Version& ptx_cuda, const Advice& advice, Findings& findings) {
  const Version cuda = ptx_cuda.empty() ? Version(std::to_string(package.cuda)) : ptx_cuda;
  const Version least = least_driver(matrix, cuda, host, !ptx_cuda.empty());
  if (host.driver.empty() || plan::reaches(host.driver, least)) return;
  const plan::ForwardCompatRow* forward = plan::forward_compat_for(matrix, host);
  const bool could_use_package = forward != nullptr && forward->driver >= least;
  findings.push_back(
      {Cause::driver_too_old, Severity::error,
       fmt::format("{} {} CUDA {}, which needs driver {} or later, and this host has {}", package.label(),
                   ptx_cuda.empty() ? "was built for" : "needs PTX on this GPU, from", cuda.text(),
                   least.text(), host.driver.text()),
       advice.other_build(package).text + "; or update the driver" +
           (could_use_package ? "; or use NVIDIA's forward-compatibility package, which `envforge create` "
                                "does with `forward_compat: allow`"
                              : "")});
}

}  // namespace

bool runs_cuda(const plan::Matrix& matrix, const host::Host& host, unsigned cuda) {
  const Version least = least_driver(matrix, Version(std::to_string(cuda)), host, false);
  return (host.driver.empty() || plan::reaches(host.driver, least)) &&
         std::ranges::all_of(host.gpus, [&](const host::Gpu& gpu) { return supports(matrix, cuda, gpu); });
}

GpuCode code_of(const PackageParts& package) {
  std::vector<const Part*> telling;
  for (const Part& part : package.parts) {
    if (part.binary->code) telling.push_back(&part);
  }
  const auto keep_if_any = [&](const std::function<bool(const Part*)>& wanted) {
    if (std::ranges::any_of(telling, wanted)) std::erase_if(telling, std::not_fn(wanted));
  };
  const auto size_of = [](const Part* part) {
    return part->binary->headers.sections.at(binary::fatbin_section).size;
  };
  if (package.is_from_nvidia) keep_if_any([](const Part* part) { return shows_supported_gpus(*part); });
  // A part for one or two GPUs has faster kernels for those. A small part may come from another project, with
  // other GPUs.
  keep_if_any([](const Part* part) { return part->binary->code->code().sass.size() > 2; });
  const bool has_general_part = !telling.empty() && telling[0]->binary->code->code().sass.size() > 2;
  const std::uint64_t largest = has_general_part ? size_of(std::ranges::max(telling, {}, size_of)) : 0;
  keep_if_any([&](const Part* part) { return size_of(part) * 2 >= largest; });

  std::set<Arch> sass;
  std::set<Arch> ptx;
  std::set<Arch> partly_native;
  for (const Part* part : telling) {
    const GpuCode code = part->binary->code->code();
    sass.insert(code.sass.begin(), code.sass.end());
    ptx.insert(code.ptx.begin(), code.ptx.end());
    for (const Arch& arch : code.sass) {
      if (code_support(part->binary->generated.code(), arch.capability) == Support::ptx)
        partly_native.insert(arch);
    }
  }
  std::erase_if(sass, [&](const Arch& arch) { return partly_native.contains(arch); });
  return {{sass.begin(), sass.end()}, {ptx.begin(), ptx.end()}, {partly_native.begin(), partly_native.end()}};
}

void judge_host_fit(const plan::Matrix& matrix, const PackageParts& package, const host::Host& host,
                    const Advice& advice, Findings& findings) {
  judge_system(package, host, advice, findings);
  if (package.is_from_nvidia && std::ranges::none_of(package.parts, shows_supported_gpus)) return;
  const GpuCode code = code_of(package);
  const bool has_code = !code.sass.empty() || !code.ptx.empty();
  Version ptx_cuda;
  for (const host::Gpu& gpu : host.gpus) {
    const Support support = has_code ? code_support(code, gpu.capability) : Support::native;
    const std::string has = code.sass.empty()
                                ? "it has no machine code"
                                : "its machine code is for compute capability " + describe_native(code);
    if (support == Support::none) {
      add_new(findings, {with_fix(Cause::gpu_unsupported, Severity::error,
                                  fmt::format("{} has no code for {}: {}", package.label(), gpu.label(), has),
                                  advice.other_build(package))});
    } else if (package.cuda != 0 && !supports(matrix, package.cuda, gpu)) {
      add_new(findings, {with_fix(Cause::gpu_unsupported, Severity::error,
                                  fmt::format("{} was built for CUDA {}, which does not support {}",
                                              package.label(), package.cuda, gpu.label()),
                                  advice.other_build(package))});
    } else if (support == Support::partly_native) {
      Version needed;
      for (const Part& part : package.parts) needed = std::max(needed, part.binary->generated.ptx_cuda);
      // Any driver that runs a CUDA reads the PTX of its first release.
      const bool needs_newer_driver = needed > Version(fmt::format("{}.0", package.cuda));
      if (needs_newer_driver) ptx_cuda = std::max(ptx_cuda, needed);
      add_new(
          findings,
          {{needs_newer_driver ? Cause::ptx_jit : Cause::harmless,
            needs_newer_driver ? Severity::warning : Severity::info,
            fmt::format(
                "many small kernels of {} are only PTX for {}, and the driver compiles each at its first use",
                package.label(), gpu.label()),
            needs_newer_driver
                ? fmt::format("run it only on a driver that has CUDA {} or later", needed.text())
                : ""}});
    } else if (support == Support::ptx) {
      add_new(findings, {{Cause::ptx_jit, Severity::warning,
                          fmt::format("{} has only PTX for {}, which the driver compiles at first use: {}",
                                      package.label(), gpu.label(), has),
                          "if the start is too slow, " + advice.other_build(package).text}});
      for (const Part& part : package.parts) {
        if (part.has_most_code && part.binary->code)
          ptx_cuda = std::max(ptx_cuda, part.binary->code->ptx_cuda);
      }
    }
  }
  if (package.cuda != 0) judge_driver(matrix, package, host, ptx_cuda, advice, findings);
}

}  // namespace envforge::audit
