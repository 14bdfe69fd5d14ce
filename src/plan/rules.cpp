#include "plan/rules.h"

#include <fmt/format.h>

namespace envforge::plan {
namespace {

/// A driver given as a bare branch, "580", stands for a current release of it.
bool reaches(const Version& driver, const Version& needed) {
  return driver >= needed.first(driver.size() == 1 ? 1 : needed.size());
}

struct Part {
  std::string label;
  const GpuCode* code;
};

void explain_part(const Part& part, bool library, const Candidate& candidate, const host::Gpu& gpu,
                  const Fit& fit, Findings& findings) {
  const Support support = code_support(*part.code, gpu.capability);
  if (support == Support::native) return;
  const std::string built = fmt::format("its machine code is for {}", arch_list(part.code->sass));
  if (support == Support::none) {
    add_new(findings, {{Cause::gpu_unsupported, Severity::error,
                        fmt::format("{} has no code for {}: {}", part.label, gpu.label(), built), ""}});
    return;
  }
  const bool risky = library && !ptx_is_supported(candidate.stack.cuda, candidate.stack.cudnn);
  const bool refused = library && fit.jit_refused;
  add_new(findings,
          {{Cause::ptx_jit, refused ? Severity::error : Severity::warning,
            fmt::format(
                "{} has only PTX for {}: {}. The driver would compile it at first use, which takes minutes{}",
                part.label, gpu.label(), built, risky ? " and can give wrong results" : ""),
            refused ? "" : "`jit: allow` enlarges the driver's cache, so that the wait comes only once"}});
}

void explain_driver(const Candidate& candidate, const host::Host& host, const Fit& fit, Findings& findings) {
  const std::string cuda = "CUDA " + candidate.stack.cuda.text();
  const Version& own = own_driver(candidate).on(host);
  const Version& floor = candidate.cuda->floor.on(host);
  const std::string has = fmt::format("this host has {}{}", host.driver.text(),
                                      host.wsl2 ? " (Windows numbers, under WSL2)" : "");
  if (fit.driver == Fit::Driver::minor_compatible) {
    findings.push_back({Cause::harmless, Severity::info,
                        fmt::format("{} came with driver {} and {}; it runs through minor-version "
                                    "compatibility, as all its code is native",
                                    cuda, own.text(), has),
                        ""});
  } else if (fit.driver == Fit::Driver::too_old) {
    const bool for_ptx = !floor.empty() && reaches(host.driver, floor);
    const Version& least = floor.empty() || for_ptx ? own : std::min(own, floor);
    findings.push_back({Cause::driver_too_old, Severity::error,
                        fmt::format("{} needs driver {} or later{}, and {}", cuda, least.text(),
                                    for_ptx ? " to compile PTX" : "", has),
                        ""});
  }
  if (fit.driver != Fit::Driver::too_old && cudnn_wants_newer_driver(candidate, host)) {
    const Version& wanted = candidate.cudnn->drivers.at(candidate.stack.cuda[0]);
    findings.push_back({Cause::driver_too_old, Severity::warning,
                        fmt::format("NVIDIA documents cuDNN {} on {} for driver {} or later, and {}",
                                    candidate.stack.cudnn.text(), cuda, wanted.text(), has),
                        "`envforge check` shows whether it works; if not, ask for an older release"});
  }
}

Fit::Driver driver_fit(const Candidate& candidate, const host::Host& host, bool needs_ptx) {
  if (host.driver.empty() || reaches(host.driver, own_driver(candidate).on(host))) return Fit::Driver::enough;
  // Any driver of the toolkit's branch reads its PTX; an older branch runs machine code alone.
  const Version& floor = candidate.cuda->floor.on(host);
  if (floor.empty() || !reaches(host.driver, floor)) return Fit::Driver::too_old;
  if (host.driver >= candidate.cuda->releases.begin()->second.on(host)) return Fit::Driver::enough;
  return needs_ptx ? Fit::Driver::too_old : Fit::Driver::minor_compatible;
}

}  // namespace

int Fit::faults() const {
  return static_cast<int>(libraries == Support::none) + static_cast<int>(framework == Support::none) +
         static_cast<int>(jit_refused) + static_cast<int>(driver == Driver::too_old);
}

bool ptx_is_supported(const Version& cuda, const Version& cudnn) {
  return cuda[0] >= 12 && (cudnn.empty() || cudnn[0] >= 9);
}

const DriverNeed& own_driver(const Candidate& candidate) {
  const auto& releases = candidate.cuda->releases;
  const auto exact = candidate.stack.cuda.size() > 2 ? releases.find(candidate.stack.cuda) : releases.end();
  return exact != releases.end() ? exact->second : releases.rbegin()->second;
}

bool cudnn_wants_newer_driver(const Candidate& candidate, const host::Host& host) {
  if (candidate.cudnn == nullptr || host.driver.empty()) return false;
  const auto wanted = candidate.cudnn->drivers.find(candidate.stack.cuda[0]);
  return wanted != candidate.cudnn->drivers.end() && host.driver < wanted->second;
}

Fit assess(const Candidate& candidate, const host::Host& host, bool allow_jit) {
  Fit fit;
  for (const host::Gpu& gpu : host.gpus) {
    fit.libraries = std::max(fit.libraries, code_support(candidate.cuda->code, gpu.capability));
    if (candidate.cudnn != nullptr)
      fit.libraries = std::max(fit.libraries, code_support(candidate.cudnn->code, gpu.capability));
    if (candidate.framework != nullptr)
      fit.framework = std::max(fit.framework, code_support(candidate.framework->code, gpu.capability));
  }
  fit.jit_refused = fit.libraries == Support::ptx && !allow_jit &&
                    !ptx_is_supported(candidate.stack.cuda, candidate.stack.cudnn);
  fit.driver = driver_fit(candidate, host, fit.libraries == Support::ptx || fit.framework == Support::ptx);
  return fit;
}

Findings explain_fit(const Candidate& candidate, const host::Host& host, bool allow_jit) {
  const Fit fit = assess(candidate, host, allow_jit);
  const Stack& stack = candidate.stack;
  Findings findings;
  for (const host::Gpu& gpu : host.gpus) {
    explain_part({"CUDA " + stack.cuda.text(), &candidate.cuda->code}, true, candidate, gpu, fit, findings);
    if (candidate.cudnn != nullptr)
      explain_part({"cuDNN " + stack.cudnn.text(), &candidate.cudnn->code}, true, candidate, gpu, fit,
                   findings);
    if (candidate.framework != nullptr)
      explain_part({stack.framework_label(), &candidate.framework->code}, false, candidate, gpu, fit,
                   findings);
  }
  explain_driver(candidate, host, fit, findings);
  return findings;
}

Findings host_errors(const Matrix& matrix, const manifest::Request& request, const host::Host& host) {
  Findings findings;
  if (host.driver.empty()) return findings;
  if (!request.driver.overlaps(host.driver)) {
    findings.push_back(
        {host.driver < request.driver.lowest() ? Cause::driver_too_old : Cause::version_conflict,
         Severity::error,
         fmt::format("the manifest asks for driver {}, and this host has {}", request.driver.text(),
                     host.driver.text()),
         ""});
  }
  for (const host::Gpu& gpu : host.gpus) {
    const host::GpuFamily* family = matrix.gpus.family(gpu.capability);
    if (family == nullptr) continue;
    if (host.driver[0] < family->first_driver) {
      add_new(findings, {{Cause::driver_too_old, Severity::error,
                          fmt::format("{} needs driver {} or later, and this host has {}", gpu.label(),
                                      family->first_driver, host.driver.text()),
                          ""}});
    }
    // A branch's numbers run on past its name: 470 reached 475 on Windows.
    if (family->last_driver != 0 && host.driver[0] >= family->last_driver + 10) {
      add_new(findings,
              {{Cause::gpu_unsupported, Severity::error,
                fmt::format("driver {} does not support {}: {} GPUs end with branch {}", host.driver.text(),
                            gpu.label(), family->architecture, family->last_driver),
                ""}});
    }
  }
  return findings;
}

}  // namespace envforge::plan
