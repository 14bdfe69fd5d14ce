#include "plan/rules.h"

#include <fmt/format.h>

#include "host/detect.h"
#include "plan/forward_compat.h"

namespace envforge::plan {
namespace {

/// CUDA, cuDNN or a library, and the GPUs that it was compiled for.
struct Part {
  std::string label;
  const GpuCode* code;
  bool is_from_nvidia;
};

void explain_part(const Part& part, const Stack& stack, const host::Gpu& gpu, const Fit& fit, Detail detail,
                  Findings& findings) {
  const Support support = code_support(*part.code, gpu.capability);
  if (support <= Support::partly_native) return;
  std::string message = fmt::format("{} has {} for {}", part.label,
                                    support == Support::none ? "no code" : "only PTX", gpu.label());
  const std::string brief =
      support == Support::none ? message : fmt::format("{} is too old for {}", part.label, gpu.label());
  if (detail == Detail::full)
    message += ": its machine code is for compute capability " + describe_native(*part.code);
  if (support == Support::none) {
    add_new(findings, {{Cause::gpu_unsupported, Severity::error, message, "", {}, brief}});
    return;
  }
  const bool risky = part.is_from_nvidia && !ptx_is_supported(stack.cuda, stack.cudnn);
  const bool refused = part.is_from_nvidia && fit.jit_refused;
  if (detail == Detail::full)
    message += fmt::format(". The driver would compile it at first use, which takes minutes{}",
                           risky ? " and can give wrong results" : "");
  add_new(findings,
          {{Cause::ptx_jit,
            refused ? Severity::error : Severity::warning,
            message,
            refused ? "" : "`jit: allow` enlarges the driver's cache, so that the wait comes only once",
            {},
            brief}});
}

/// Whether the build has machine code that runs on the GPU, but fails to compile further kernels for it.
bool cannot_compile_for(const LibraryRow& row, const host::Gpu& gpu) {
  return row.newest_gpu != 0 && gpu.capability > row.newest_gpu &&
         code_support(row.code, gpu.capability) != Support::none;
}

bool reads_ptx_of(const LibraryRow& row, const host::Host& host) {
  return host.driver.empty() || row.ptx_driver.on(host).empty() ||
         reaches(host.driver, row.ptx_driver.on(host));
}

Finding explain_partly_native(const LibraryRow& row, const std::string& label, const host::Host& host,
                              const host::Gpu& gpu) {
  const std::string has = fmt::format("many small kernels of {} are only PTX for {}", label, gpu.label());
  const Version& needed = row.ptx_driver.on(host);
  if (needed.empty())
    return {Cause::harmless, Severity::info, has + "; the driver compiles each at its first use", ""};
  if (!reads_ptx_of(row, host))
    return {Cause::driver_too_old, Severity::error,
            fmt::format("{}. That PTX needs driver {} or later, and this host has {}", has, needed.text(),
                        host.driver.text()),
            ""};
  return {Cause::ptx_jit, Severity::warning, has + "; the driver compiles each at its first use",
          fmt::format("run it only on driver {} or later", needed.text())};
}

/// Calls `visit(problem, gpu, library, is_refused)` for each known problem that the stack has on this host.
/// `library` is null for a problem of CUDA itself.
template <class Visit>
void for_each_problem(const Candidate& candidate, const host::Host& host, bool allow_jit,
                      const Visit& visit) {
  const Stack& stack = candidate.stack;
  const auto look_through = [&](const std::vector<Problem>& problems, const StackLibrary* library) {
    for (const Problem& problem : problems) {
      if (!problem.cuda.admits(stack.cuda) || !problem.cudnn.admits(stack.cudnn) ||
          (problem.needs_several_gpus && host.gpus.size() < 2))
        continue;
      const auto gpu = std::ranges::find_if(host.gpus, [&](const host::Gpu& each) {
        return problem.gpus.admits(Version(capability_text(each.capability)));
      });
      if (gpu == host.gpus.end()) continue;
      visit(problem, *gpu, library,
            problem.effect == Problem::Effect::refuse ||
                (problem.effect == Problem::Effect::refuse_without_jit && !allow_jit));
    }
  };
  look_through(candidate.cuda->problems, nullptr);
  for (std::size_t i = 0; i < candidate.libraries.size(); ++i) {
    if (candidate.libraries[i] != nullptr)
      look_through(candidate.libraries[i]->problems, &stack.libraries.at(i));
  }
}

bool supports(const PlannedPackage& package, const host::Gpu& gpu) {
  return package.gpus.admits(Version(capability_text(gpu.capability)));
}

/// A GPU that is given only by its compute capability may be any model with that capability.
bool is_selected(const host::GpuCatalog& catalog, const manifest::GpuSelection& wanted,
                 const host::Gpu& gpu) {
  const host::GpuFamily* family = catalog.family(gpu.capability);
  const auto has_name = [&](const std::string& name) {
    if (family != nullptr && lower(family->architecture) == name) return true;
    const std::optional<host::Gpu> model = catalog.find(name);
    return model && model->capability == gpu.capability &&
           (gpu.name.empty() || catalog.find(gpu.name).value_or(gpu).name == model->name);
  };
  const auto is_in = [&](const VersionSpec& range) {
    return range.admits(Version(capability_text(gpu.capability)));
  };
  return wanted.any() || std::ranges::any_of(wanted.names, has_name) ||
         std::ranges::any_of(wanted.capabilities, is_in);
}

void explain_driver(const Candidate& candidate, const host::Host& host, const Fit& fit, bool is_of_package,
                    Findings& findings) {
  const std::string cuda = "CUDA " + candidate.stack.cuda.text();
  const Version& own = own_driver(candidate).on(host);
  const Version& floor = candidate.cuda->floor.on(host);
  const std::string has =
      fmt::format("{} {}{}", is_of_package ? "the forward-compatibility package has" : "this host has",
                  host.driver.text(), host.wsl2 ? " (Windows numbers, under WSL2)" : "");
  if (fit.driver == Fit::Driver::minor_compatible) {
    findings.push_back({Cause::harmless, Severity::info,
                        fmt::format("{} was released with driver {}, and {}. That is fine here "
                                    "(minor-version compatibility), because {}",
                                    cuda, own.text(), has,
                                    fit.libraries == Support::native ? "it has machine code for the GPU"
                                                                     : "its own libraries need no PTX"),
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
    // The makers of a framework that brings this cuDNN support the older driver, and the user has nothing to
    // change.
    const bool is_brought = candidate.stack.own_wheels && candidate.framework() != nullptr &&
                            candidate.framework()->wheels == LibraryRow::Wheels::fixed;
    findings.push_back(
        {Cause::driver_too_old, is_brought ? Severity::info : Severity::warning,
         fmt::format("for cuDNN {} on {}, NVIDIA asks for driver {} or later, and {}{}",
                     candidate.stack.cudnn.text(), cuda, wanted.text(), has,
                     is_brought ? ". The framework itself uses this cuDNN with older drivers too" : ""),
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

bool reaches(const Version& driver, const Version& needed) {
  return driver >= needed.first(driver.size() == 1 ? 1 : needed.size());
}

int Fit::faults() const {
  return static_cast<int>(cuda == Support::none) + static_cast<int>(libraries == Support::none) +
         static_cast<int>(jit_refused) + static_cast<int>(gpu_is_too_new) +
         static_cast<int>(package_lacks_gpu) + static_cast<int>(is_known_to_fail) +
         static_cast<int>(driver_cannot_read_ptx) + static_cast<int>(driver == Driver::too_old);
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

namespace {

/// It takes the host's driver as it is given.
Fit assess_with_driver(const Candidate& candidate, const host::Host& host, bool allow_jit) {
  Fit fit;
  if (candidate.stack.cuda.empty()) return fit;
  for (const host::Gpu& gpu : host.gpus) {
    for (const PlannedPackage& package : candidate.packages) {
      if (!supports(package, gpu)) fit.package_lacks_gpu = true;
    }
    fit.cuda = std::max(fit.cuda, code_support(candidate.cuda->code, gpu.capability));
    if (candidate.cudnn != nullptr)
      fit.cuda = std::max(fit.cuda, code_support(candidate.cudnn->code, gpu.capability));
    for (const LibraryRow* row : candidate.libraries) {
      if (row == nullptr) continue;
      const Support support = code_support(row->code, gpu.capability);
      fit.libraries = std::max(fit.libraries, support);
      if (support == Support::partly_native && !reads_ptx_of(*row, host)) fit.driver_cannot_read_ptx = true;
      if (!allow_jit && cannot_compile_for(*row, gpu)) fit.gpu_is_too_new = true;
    }
  }
  for_each_problem(candidate, host, allow_jit,
                   [&](const Problem&, const host::Gpu&, const StackLibrary*, bool is_refused) {
                     (is_refused ? fit.is_known_to_fail : fit.has_known_problem) = true;
                   });
  fit.jit_refused = fit.cuda == Support::ptx && !allow_jit &&
                    !ptx_is_supported(candidate.stack.cuda, candidate.stack.cudnn);
  fit.driver = driver_fit(candidate, host, fit.cuda == Support::ptx || fit.libraries == Support::ptx);
  return fit;
}

/// Says that the package is used, or why it cannot be where it is needed.
void explain_forward_compat(const Candidate& candidate, const host::Host& host, Findings& findings) {
  if (candidate.stack.forward_compat.empty() || !needs_newer_driver(candidate, host)) return;
  const std::string package = "NVIDIA's forward-compatibility package";
  if (uses_forward_compat(candidate, host)) {
    findings.insert(findings.begin(),
                    {Cause::harmless, Severity::info,
                     fmt::format("driver {} is too old for this stack, so {} {} stands in for driver {} here",
                                 host.driver.text(), package, candidate.stack.forward_compat.text(),
                                 candidate.forward_compat->driver.text()),
                     ""});
    return;
  }
  findings.push_back(
      {Cause::driver_too_old, Severity::error,
       fmt::format("{} cannot help here: {}", package,
                   candidate.forward_compat == nullptr
                       ? "the tables do not have its release " + candidate.stack.forward_compat.text()
                       : obstacle_to(*candidate.forward_compat, *candidate.catalog, host)),
       ""});
}

}  // namespace

bool needs_newer_driver(const Candidate& candidate, const host::Host& host) {
  const Fit fit = assess_with_driver(candidate, host, true);
  return fit.driver == Fit::Driver::too_old || fit.driver_cannot_read_ptx;
}

Fit assess(const Candidate& candidate, const host::Host& host, bool allow_jit) {
  return uses_forward_compat(candidate, host)
             ? assess_with_driver(candidate, as_seen_by(candidate, host), allow_jit)
             : assess_with_driver(candidate, host, allow_jit);
}

Findings known_problems(const Candidate& candidate, const host::Host& host, bool allow_jit) {
  const Stack& stack = candidate.stack;
  if (stack.cuda.empty()) return {};
  Findings findings;
  for (const host::Gpu& gpu : host.gpus) {
    for (std::size_t i = 0; i < candidate.libraries.size(); ++i) {
      const LibraryRow* row = candidate.libraries[i];
      if (row == nullptr || !cannot_compile_for(*row, gpu)) continue;
      add_new(findings,
              {{Cause::gpu_unsupported, allow_jit ? Severity::warning : Severity::error,
                fmt::format("{} is older than {}, so every operation that it compiles at run time fails",
                            stack.libraries.at(i).label(), gpu.label()),
                ""}});
    }
  }
  for_each_problem(
      candidate, host, allow_jit,
      [&](const Problem& problem, const host::Gpu& gpu, const StackLibrary* library, bool is_refused) {
        add_new(
            findings,
            {{problem.cause, is_refused ? Severity::error : Severity::warning,
              fmt::format("{} on {}: {}", library != nullptr ? library->label() : "CUDA " + stack.cuda.text(),
                          problem.needs_several_gpus ? "several GPUs" : gpu.label(), problem.says),
              problem.fix}});
      });
  return findings;
}

Findings explain_fit(const Candidate& candidate, const host::Host& real_host, bool allow_jit, Detail detail) {
  const host::Host host = as_seen_by(candidate, real_host);
  const Fit fit = assess_with_driver(candidate, host, allow_jit);
  const Stack& stack = candidate.stack;
  if (stack.cuda.empty()) return {};
  std::vector<Part> parts{{"CUDA " + stack.cuda.text(), &candidate.cuda->code, true}};
  if (candidate.cudnn != nullptr)
    parts.push_back({"cuDNN " + stack.cudnn.text(), &candidate.cudnn->code, true});
  for (std::size_t i = 0; i < candidate.libraries.size(); ++i) {
    if (const LibraryRow* row = candidate.libraries[i])
      parts.push_back({stack.libraries.at(i).label(), &row->code, false});
  }
  Findings findings;
  for (const host::Gpu& gpu : host.gpus) {
    for (const PlannedPackage& package : candidate.packages) {
      if (!supports(package, gpu))
        add_new(findings, {{Cause::gpu_unsupported, Severity::error,
                            fmt::format("{} needs compute capability {}, so it does not run on {}",
                                        package.name, package.gpus.text(), gpu.label()),
                            ""}});
    }
    for (const Part& part : parts) explain_part(part, stack, gpu, fit, detail, findings);
    for (std::size_t i = 0; i < candidate.libraries.size(); ++i) {
      const LibraryRow* row = candidate.libraries[i];
      if (row != nullptr && code_support(row->code, gpu.capability) == Support::partly_native)
        add_new(findings, {explain_partly_native(*row, stack.libraries.at(i).label(), host, gpu)});
    }
  }
  add_new(findings, known_problems(candidate, host, allow_jit));
  explain_driver(candidate, host, fit, uses_forward_compat(candidate, real_host), findings);
  explain_forward_compat(candidate, real_host, findings);
  return findings;
}

std::set<Version> turning_points_of(const Candidate& candidate, const host::Host& host) {
  std::set<Version> points;
  // A short version would stand for a current release of its branch.
  const auto add = [&](const Version& driver) {
    points.emplace(fmt::format("{}.{}.{}", driver[0], driver[1], driver[2]));
  };
  add({});
  if (candidate.stack.cuda.empty()) return points;
  add(candidate.cuda->floor.on(host));
  for (const auto& release : candidate.cuda->releases) add(release.second.on(host));
  if (candidate.cudnn != nullptr) {
    for (const auto& wanted : candidate.cudnn->drivers) add(wanted.second);
  }
  for (const LibraryRow* library : candidate.libraries) {
    if (library != nullptr) add(library->ptx_driver.on(host));
  }
  for (const unsigned branch :
       candidate.forward_compat == nullptr ? std::set<unsigned>() : candidate.forward_compat->branches) {
    add(Version(std::to_string(branch)));
    add(Version(std::to_string(branch + 1)));
  }
  return points;
}

Findings host_errors(const Matrix& matrix, const manifest::Request& request, const host::Host& host) {
  Findings findings;
  for (const host::Gpu& gpu : host.gpus) {
    const host::GpuFamily* family = matrix.gpus.family(gpu.capability);
    if (family != nullptr && family->is_jetson && !request.without_cuda)
      return {{Cause::gpu_unsupported, Severity::error,
               fmt::format("this host has {}, and {}", gpu.label(), host::jetson_is_unsupported),
               host::jetson_advice}};
    if (!is_selected(matrix.gpus, request.gpu, gpu))
      add_new(findings, {{Cause::gpu_unsupported, Severity::error,
                          fmt::format("the manifest asks for GPU {}, and this host has {}",
                                      join_with_or(request.gpu.texts()), gpu.label()),
                          ""}});
  }
  if (host.driver.empty()) return findings;
  if (!request.driver.overlaps(host.driver)) {
    findings.push_back(
        {host.driver < request.driver.lowest() ? Cause::driver_too_old : Cause::version_conflict,
         Severity::error,
         fmt::format("the manifest asks for driver {}, and this host has {}", request.driver.text(),
                     host.driver.text()),
         ""});
  }
  if (request.without_cuda) return findings;
  for (const host::Gpu& gpu : host.gpus) {
    const host::GpuFamily* family = matrix.gpus.family(gpu.capability);
    if (family == nullptr) continue;
    if (host.driver[0] < family->first_driver) {
      add_new(findings, {{Cause::driver_too_old, Severity::error,
                          fmt::format("{} needs driver {} or later, and this host has {}", gpu.label(),
                                      family->first_driver, host.driver.text()),
                          ""}});
    }
    if (family->last_driver != 0 && host.driver[0] >= family->last_driver + numbers_in_branch) {
      add_new(findings,
              {{Cause::gpu_unsupported, Severity::error,
                fmt::format("driver {} does not support {}: the last driver for {} GPUs is {}",
                            host.driver.text(), gpu.label(), family->architecture, family->last_driver),
                ""}});
    }
  }
  return findings;
}

}  // namespace envforge::plan
