#include "check/diagnose.h"

#include <fmt/format.h>

#include "smoke/protocol.h"

namespace envforge::check {
namespace {

struct Rule {
  std::string_view signs;  ///< any of these words, in text reduced to lower-case letters
  Cause cause;
  FaultOwner owner;
  std::string_view fix;  ///< empty for the installation's own advice on repairs
};

constexpr std::string_view other_stack =
    "run `envforge plan` on this machine for a stack that fits, then `envforge regenerate`";

// Names, not numbers: CUDA 10.0 and cuDNN 9 each number their errors differently. The first match wins.
constexpr std::array<Rule, 14> rules{{
    {"wrongresult", Cause::wrong_result, FaultOwner::environment,
     "do not train with this stack on this GPU; if `envforge plan` finds no fault with it, test the GPU "
     "itself"},
    {"memoryallocation outofmemory allocfailed allocationfailed resourceexhausted", Cause::out_of_memory,
     FaultOwner::host, "stop the other programs on this GPU, or choose another with CUDA_VISIBLE_DEVICES"},
    {"nokernelimage nobinaryforgpu archmismatch invaliddevicefunction notarget invalidptx",
     Cause::gpu_unsupported, FaultOwner::environment, other_stack},
    {"stublibrary", Cause::wrong_library, FaultOwner::host,
     "the toolkit's stub libcuda was loaded in place of the driver: take `stubs` off LD_LIBRARY_PATH"},
    {"insufficientdriver unsupportedptx callrequiresnewerdriver", Cause::driver_too_old, FaultOwner::host,
     "update the driver, or run `envforge regenerate` for a stack that fits it"},
    {"systemnotready", Cause::driver_broken, FaultOwner::host,
     "start the fabric manager (systemctl start nvidia-fabricmanager), in the driver's own version"},
    {"systemdrivermismatch", Cause::driver_broken, FaultOwner::host,
     "libcuda and the kernel module differ: reboot, or take a stray libcuda off the library path"},
    {"compatnotsupported", Cause::driver_broken, FaultOwner::host,
     "a forward-compatibility libcuda is loaded, which this GPU cannot use: take cuda/compat off the library "
     "path"},
    {"devicesunavailable deviceunavailable", Cause::gpu_hidden, FaultOwner::host,
     "the GPU is in exclusive or prohibited compute mode: see `nvidia-smi -q -d COMPUTE`, or use another"},
    {"errorunknown initializationerror jitcompilernotfound eccuncorrectable", Cause::driver_broken,
     FaultOwner::host,
     "reload the module (rmmod nvidia_uvm; modprobe nvidia_uvm) or reboot; this is common after a suspend"},
    {"nosymbol undefinedsymbol versionmismatch", Cause::wrong_library, FaultOwner::environment, ""},
    {"cannotload cannotopenshared couldnotload sublibrary builtinoperationfailure", Cause::missing_library,
     FaultOwner::environment, ""},
    {"libdevice ptxas nvrtcerror", Cause::toolchain, FaultOwner::environment, ""},
    {"exception", Cause::python_package, FaultOwner::environment,
     "`envforge verify` shows packages that differ from the lock; pin the one at fault under `pip`"},
}};

Faults one(FaultOwner owner, Finding finding) {
  Faults faults;
  (owner == FaultOwner::host ? faults.host : faults.environment).push_back(std::move(finding));
  return faults;
}

const Rule* rule_for(std::string_view text) {
  std::string letters = lower(text);
  std::erase_if(letters, [](char c) { return !is_letter(c); });
  const auto* rule = std::ranges::find_if(rules, [&](const Rule& each) {
    return std::ranges::any_of(words(each.signs),
                               [&](const std::string& sign) { return contains(letters, sign); });
  });
  return rule == rules.end() ? nullptr : rule;
}

Faults by_rule(const Rule* rule, const std::string& message, const std::string& repair) {
  if (rule == nullptr)
    return one(FaultOwner::environment,
               {Cause::crash, Severity::error, message,
                fmt::format("{}; if no file is damaged, look for Xid lines in `dmesg`", repair)});
  return one(rule->owner,
             {rule->cause, Severity::error, message, rule->fix.empty() ? repair : std::string(rule->fix)});
}

}  // namespace

Faults diagnose(const std::string& what, const std::string& name, const std::string& detail,
                const std::string& repair) {
  // Our own names for failures are for the rules; the libraries' are worth showing.
  const bool ours = lower(name) == name;
  return by_rule(rule_for(name + " " + detail),
                 fmt::format("{}: {}{}", what, detail, ours ? "" : " (" + name + ")"), repair);
}

Faults out_of_memory(const std::string& message) {
  return by_rule(&*std::ranges::find(rules, Cause::out_of_memory, &Rule::cause), message, "");
}

Finding needs_driver(const std::string& what) {
  return {Cause::harmless, Severity::info,
          what + " was not tested: it links the driver's libcuda.so.1, which is not here",
          "run `envforge check` on a machine with a GPU"};
}

Faults diagnose_ending(const std::string& who, const Transcript& transcript, const std::string& repair) {
  if (transcript.finished()) return {};
  const std::string step = transcript.all("step").empty() ? "starting" : transcript.last("step")[0];
  if (const Strings failure = transcript.last("failure"); !failure[0].empty()) {
    return diagnose(fmt::format("{} failed in the step \"{}\"", who, step), failure[0], failure[1], repair);
  }
  const ProcessResult& finished = transcript.result();
  const std::string said = last_lines(finished.err, 4);
  const std::string message =
      fmt::format("{} {} in the step \"{}\"{}{}", who,
                  finished.timed_out ? "hung and timed out" : "crashed with " + finished.exit_description(),
                  step, said.empty() ? "" : ":\n", said);
  if (transcript.last("step")[1] == smoke::host_step_mark)
    return one(FaultOwner::host,
               {Cause::driver_broken, Severity::error, message, "look for Xid lines in `dmesg`, and reboot"});
  if (finished.timed_out) {
    return one(FaultOwner::environment,
               {Cause::timeout, Severity::error, message,
                "if the driver is compiling PTX or the disk is slow, raise --timeout; "
                "otherwise look for Xid lines in `dmesg`"});
  }
  return by_rule(rule_for(said), message, repair);
}

}  // namespace envforge::check
