#include "check/diagnose.h"

#include <fmt/format.h>

#include "check/statuses.h"
#include "host/detect.h"
#include "logs/verdict.h"
#include "smoke/protocol.h"

namespace envforge::check {

namespace {

Faults one(FaultOwner owner, Finding finding) {
  Faults faults;
  (owner == FaultOwner::host ? faults.host : faults.environment).push_back(std::move(finding));
  return faults;
}

Faults by_rule(const StatusRule& rule, const std::string& message, const Installation& installation) {
  return one(rule.owner, {rule.cause, Severity::error, message,
                          rule.fix.empty() ? installation.repair : std::string(rule.fix)});
}

/// Frameworks describe a status in prose. A mere guess is left out, since it might blame the wrong side.
std::optional<Faults> by_log_rules(const std::string& text, const std::string& message,
                                   const Installation& installation) {
  const auto explained = logs::explain_error(
      text, plan::builtin_matrix(),
      {.commands = installation.name.empty() ? PackageCommands()
                                             : PackageCommands{Installer::envforge, {}, installation.name}});
  if (!explained || !explained->is_clear) return std::nullopt;
  const Finding& found = explained->finding;
  const bool is_repairable =
      !explained->blames_host && (found.cause == Cause::missing_library ||
                                  found.cause == Cause::wrong_library || found.cause == Cause::toolchain);
  return one(explained->blames_host ? FaultOwner::host : FaultOwner::environment,
             {found.cause, Severity::error, message + "\n" + split(found.message, '\n')[0],
              is_repairable && installation.name.empty() ? installation.repair : found.fix});
}

Faults by_text(const std::string& text, const std::string& log, const std::string& message,
               const Finding& otherwise, const Installation& installation) {
  if (const StatusRule* rule = rule_for_status_in(text)) return by_rule(*rule, message, installation);
  if (auto faults = by_log_rules(log + "\n\n" + text + "\n", message, installation)) return *faults;
  // With no GPU, a sound framework logs that too.
  const StatusRule* logged = rule_for_status_in(last_lines(log, 4));
  if (logged != nullptr && logged->cause != Cause::gpu_hidden) return by_rule(*logged, message, installation);
  return one(FaultOwner::environment, {otherwise.cause, Severity::error, message, otherwise.fix});
}

Finding unexplained_crash(const Installation& installation) {
  return {Cause::crash, Severity::error, "",
          fmt::format("{}; if no file is damaged, look for Xid lines in `dmesg`", installation.repair)};
}

std::string tail_of(const std::string& log) {
  const std::string tail = last_lines(log, 4);
  return tail.empty() ? "" : "\nIts last output:\n" + tail;
}

std::string holders(const host::Device& device) {
  Strings names;
  for (const host::GpuProcess& p : device.processes)
    names.push_back(fmt::format("{} (pid {}{})", p.name.empty() ? "a process" : p.name, p.pid,
                                p.bytes == 0 ? "" : ", " + format_bytes(p.bytes)));
  return fmt::format("; {} of {} is free{}{}", format_bytes(device.free_memory), format_bytes(device.memory),
                     names.empty() ? "" : ", and memory is held by ", join(names, ", "));
}

}  // namespace

Faults diagnose(const std::string& what, const Complaint& complaint, const Installation& installation) {
  // Our own names for failures are for the rules; the libraries' are worth showing.
  const bool is_ours = lower(complaint.name) == complaint.name;
  const std::string message = fmt::format("{}: {}{}{}", what, complaint.detail,
                                          is_ours ? "" : " (" + complaint.name + ")", tail_of(complaint.log));
  if (const StatusRule* rule = rule_for_own_failure(complaint.name))
    return by_rule(*rule, message, installation);
  const Finding of_package{
      Cause::python_package, Severity::error, "",
      "`envforge verify` shows packages that differ from the lock; pin the one at fault under `pip`"};
  return by_text(complaint.name + " " + complaint.detail, complaint.log, message,
                 complaint.name == "exception" ? of_package : unexplained_crash(installation), installation);
}

Finding needs_driver(const std::string& what) {
  return {Cause::harmless, Severity::info,
          what + " was not tested: it needs the driver's " + host::driver_library + ", which is not here",
          "run `envforge check` on a machine with a GPU"};
}

Faults diagnose_ending(const std::string& who, const Transcript& transcript,
                       const Installation& installation) {
  if (transcript.finished()) return {};
  const std::string step = transcript.all("step").empty() ? "starting" : transcript.last("step")[0];
  const ProcessResult& finished = transcript.result();
  if (const Strings failure = transcript.last("failure"); !failure[0].empty())
    return diagnose(fmt::format("{} failed in the step \"{}\"", who, step),
                    {failure[0], failure[1], finished.err}, installation);

  const std::string message =
      fmt::format("{} {} in the step \"{}\"{}", who,
                  finished.timed_out ? "hung and timed out" : "crashed with " + finished.exit_description(),
                  step, tail_of(finished.err));
  if (transcript.last("step")[1] == smoke::host_step_mark)
    return one(FaultOwner::host,
               {Cause::driver_broken, Severity::error, message, "look for Xid lines in `dmesg`, and reboot"});
  if (finished.timed_out && installation.expects_ptx)
    return one(FaultOwner::environment, {Cause::ptx_jit, Severity::error, message,
                                         "the driver was probably still compiling PTX. What it has compiled "
                                         "is kept, so run this again, or raise --timeout"});
  if (finished.timed_out)
    return one(FaultOwner::environment,
               {Cause::timeout, Severity::error, message,
                "if the disk is slow, raise --timeout; otherwise look for Xid lines in `dmesg`"});
  // envforge sends this signal only after a time-out.
  constexpr int killed = 9;
  if (finished.signal == killed)
    return one(FaultOwner::host, {Cause::host_resources, Severity::error, message,
                                  "the system or the scheduler killed it, most likely because RAM ran out: "
                                  "see `dmesg | grep -i oom`, or give the job more memory"});
  return by_text("", finished.err, message, unexplained_crash(installation), installation);
}

Faults diagnose_ending(const std::string& who, const Transcript& transcript, const Installation& installation,
                       const host::Device& device) {
  Faults faults = diagnose_ending(who, transcript, installation);
  if (device.memory == 0) return faults;
  // On a full GPU the libraries often say only that they could not start.
  const Strings failure = transcript.last("failure");
  if (device.free_memory < 600'000'000 &&
      (failure[0].ends_with("NOT_INITIALIZED") || contains(failure[0], "INTERNAL_ERROR")))
    faults = by_rule(*rule_for_own_failure("outofmemory"),
                     fmt::format("{} probably ran out of memory: {} ({})", who, failure[1], failure[0]),
                     installation);
  for (Finding& finding : faults.host) {
    if (finding.cause == Cause::out_of_memory) finding.message += holders(device);
  }
  return faults;
}

}  // namespace envforge::check
