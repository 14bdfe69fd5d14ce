#include "os/windows/spawn.h"

#include <fmt/format.h>

#include "os/conventions.h"

namespace envforge::win32 {
namespace {

std::string line_for_cmd(const std::string& line) {
  return fmt::format("cmd.exe {} \"{}\"", options_of_cmd, line);
}

/// cmd.exe reads the arguments of a batch file, and no quoting keeps it from acting on these characters.
std::string batch_command(const fs::path& program, Strings argv) {
  argv.at(0) = native_text(program);
  for (std::string& word : argv) {
    if (word.find_first_of("%\"\r\n") != std::string::npos)
      throw bad_input(fmt::format("`{}` cannot be passed to the batch file {} as it is", printable(word),
                                  program.filename().string()),
                      "leave out percent signs, double quotes and line breaks, or run the program that the "
                      "batch file starts");
    word = '"' + word + '"';
  }
  return line_for_cmd(join(argv, " "));
}

std::wstring environment_block(const Environ& given) {
  // Without SYSTEMROOT, a program can neither connect nor get random numbers.
  Environ env{{"SYSTEMROOT", value_of(current_environ(), "SYSTEMROOT")}};
  for (const auto& [name, value] : given) env[upper(name)] = value;
  std::string block;
  for (const auto& [name, value] : env) block += name + "=" + value + '\0';
  return wide(block + '\0');
}

File make_job(bool lets_children_leave) {
  File job = own(::CreateJobObjectW(nullptr, nullptr), "a job");
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | (lets_children_leave ? JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK : 0);
  if (job.descriptor() < 0 || ::SetInformationJobObject(handle_of(job), JobObjectExtendedLimitInformation,
                                                        &limits, sizeof limits) == 0)
    throw last_failure("create", "a job object");
  return job;
}

BOOL WINAPI ignore_interrupt(DWORD /*event*/) {
  return TRUE;
}

}  // namespace

Started spawn(const Spawn& request) {
  const bool is_batch = request.program.extension() == ".bat" || request.program.extension() == ".cmd";
  Strings quoted;
  for (const std::string& word : request.argv)
    quoted.push_back(windows_argument(quoted.empty() ? native_text(word) : word));
  if (request.argv.size() == 3 && request.argv[1] == options_of_cmd) quoted = {line_for_cmd(request.argv[2])};
  std::wstring line = wide(is_batch ? batch_command(request.program, request.argv) : join(quoted, " "));
  const std::wstring program = wide(native_text(
      is_batch ? value_of(current_environ(), "SYSTEMROOT") + "/System32/cmd.exe" : request.program.string()));
  const std::wstring folder = wide(native_text(request.folder));
  std::wstring variables = environment_block(request.env);

  Started started{{}, make_job(request.is_users)};
  HANDLE job = handle_of(started.job);
  std::array<HANDLE, 3> streams = request.streams;
  for (HANDLE stream : streams) ::SetHandleInformation(stream, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  SIZE_T size = 0;
  ::InitializeProcThreadAttributeList(nullptr, 2, 0, &size);
  std::vector<char> attributes(size);
  STARTUPINFOEXW startup{};
  startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
  ::InitializeProcThreadAttributeList(startup.lpAttributeList, 2, 0, &size);
  // The process is born in its job, so there is no moment at which our death would leave it behind.
  constexpr DWORD_PTR job_list = 0x2000d;
  ::UpdateProcThreadAttribute(startup.lpAttributeList, 0, job_list, &job, sizeof job, nullptr, nullptr);
  // Other threads start helpers too, and one that held another's pipe would keep it from closing.
  if (!request.is_users)
    ::UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, streams.data(),
                                sizeof streams, nullptr, nullptr);
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  startup.StartupInfo.hStdInput = streams[0];
  startup.StartupInfo.hStdOutput = streams[1];
  startup.StartupInfo.hStdError = streams[2];

  const DWORD flags = CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT |
                      (request.is_users ? CREATE_DEFAULT_ERROR_MODE : CREATE_NEW_PROCESS_GROUP);
  PROCESS_INFORMATION created{};
  if (::CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, flags, variables.data(),
                       folder.empty() ? nullptr : folder.c_str(), &startup.StartupInfo, &created) == 0) {
    started.error = last_error();
  } else {
    ::CloseHandle(created.hThread);
    started.process = own(created.hProcess, request.program);
    started.pid = created.dwProcessId;
  }
  ::DeleteProcThreadAttributeList(startup.lpAttributeList);
  return started;
}

std::optional<DWORD> wait_for_exit(const File& process, DWORD milliseconds) {
  if (::WaitForSingleObject(handle_of(process), milliseconds) == WAIT_TIMEOUT) return std::nullopt;
  DWORD status = 1;
  ::GetExitCodeProcess(handle_of(process), &status);
  return status;
}

void leave_interrupts_to_child() {
  ::SetConsoleCtrlHandler(ignore_interrupt, TRUE);
}

}  // namespace envforge::win32
