#include "os/job.h"

#include "os/system_error.h"
#include "os/windows/spawn.h"

namespace envforge {

Job::Job(const fs::path& program, const Strings& argv, const Environ& env, bool output_to_stderr) {
  win32::Spawn request{program, argv, env};
  if (output_to_stderr) request.streams[1] = request.streams[2];
  win32::leave_interrupts_to_child();
  win32::Started started = win32::spawn(request);
  if (started.error) throw system_failure("run", program.string(), started.error);
  started.job.keep_open_across_exec();
  process_ = std::move(started.process);
  pid_ = static_cast<int>(started.pid);
}

Job::~Job() = default;

std::optional<int> Job::wait_for(std::chrono::milliseconds duration) {
  const std::optional<DWORD> status = win32::wait_for_exit(process_, static_cast<DWORD>(duration.count()));
  return status ? std::optional(static_cast<int>(*status)) : std::nullopt;
}

}  // namespace envforge
