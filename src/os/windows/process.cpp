#include "os/process.h"

#include <fmt/format.h>

#include <csignal>
#include <future>
#include <thread>

#include "os/conventions.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "os/windows/spawn.h"
// It needs windows.h first.
#include <shellapi.h>

namespace envforge {
namespace {

using Clock = std::chrono::steady_clock;

struct Pipe {
  File reader;
  File writer;
};

Pipe make_pipe() {
  HANDLE reader = nullptr;
  HANDLE writer = nullptr;
  if (::CreatePipe(&reader, &writer, nullptr, 1U << 20U) == 0) throw win32::last_failure("create", "a pipe");
  return {win32::own(reader, "a pipe"), win32::own(writer, "a pipe")};
}

/// Adds what is in the pipe now to `text`, and returns whether there was anything.
bool read_waiting(File& pipe, std::string& text) {
  constexpr std::size_t most_kept = std::size_t{64} << 20U;
  DWORD waiting = 0;
  if (::PeekNamedPipe(win32::handle_of(pipe), nullptr, 0, nullptr, &waiting, nullptr) == 0 || waiting == 0)
    return false;
  if (text.size() > most_kept) text.erase(0, most_kept / 2);
  std::string more(waiting, '\0');
  text.append(more, 0, pipe.read(more));
  return true;
}

/// Windows runs only files, so a program in memory is written to one for the time of its run.
class TemporaryProgram {
 public:
  explicit TemporaryProgram(const Command& command) {
    if (command.image.empty()) return;
    folder_ = disk::make_private_folder(temporary_folder(current_environ()), "envforge-");
    disk::write_new(path(), command.image);
  }
  TemporaryProgram(const TemporaryProgram&) = delete;
  TemporaryProgram& operator=(const TemporaryProgram&) = delete;
  ~TemporaryProgram() { disk::try_remove(folder_); }
  [[nodiscard]] fs::path path() const { return folder_ / "envforge-helper.exe"; }

 private:
  fs::path folder_;
};

/// Ends all that a helper has started, and waits for that: until then, its files cannot be renamed or
/// deleted.
class JobEnder {
 public:
  explicit JobEnder(const File& job) : job_(win32::handle_of(job)) {}
  JobEnder(const JobEnder&) = delete;
  JobEnder& operator=(const JobEnder&) = delete;
  ~JobEnder() {
    ::TerminateJobObject(job_, 1);
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts{};
    for (int i = 0; i < 200 &&
                    ::QueryInformationJobObject(job_, JobObjectBasicAccountingInformation, &counts,
                                                sizeof counts, nullptr) != 0 &&
                    counts.ActiveProcesses > 0;
         ++i)
      ::Sleep(10);
  }

 private:
  HANDLE job_;
};

/// A crash is an exit status on Windows. Callers know crashes as signals.
int signal_for(DWORD status) {
  if (status == STATUS_ILLEGAL_INSTRUCTION) return SIGILL;
  if (status == STATUS_STACK_BUFFER_OVERRUN) return SIGABRT;
  return status == STATUS_ACCESS_VIOLATION || status == STATUS_STACK_OVERFLOW ? SIGSEGV : 0;
}

}  // namespace

/// The end of the pipe that a thread writes to. When it is closed, the thread's next write fails, and that
/// ends the thread.
class Child {
 public:
  File output;
};

Environ current_environ() {
  Environ env;
  const std::unique_ptr<wchar_t, decltype(&::FreeEnvironmentStringsW)> block(::GetEnvironmentStringsW(),
                                                                             ::FreeEnvironmentStringsW);
  for (const wchar_t* entry = block.get(); *entry != 0; entry += std::wcslen(entry) + 1) {
    const std::string text = win32::narrow(entry);
    // cmd.exe keeps its notes under names that start with `=`.
    if (const auto equals = text.find('='); equals != 0 && equals != std::string::npos)
      env.emplace(upper(text.substr(0, equals)), text.substr(equals + 1));
  }
  return env;
}

Strings program_arguments(int /*count*/, char** /*arguments*/) {
  int count = 0;
  const std::unique_ptr<wchar_t*, decltype(&::LocalFree)> given(
      ::CommandLineToArgvW(::GetCommandLineW(), &count), ::LocalFree);
  Strings arguments;
  for (int i = 0; i < count; ++i) arguments.push_back(win32::narrow(given.get()[i]));
  return arguments;
}

fs::path own_program() {
  std::wstring name(32768, L'\0');
  name.resize(::GetModuleFileNameW(nullptr, name.data(), static_cast<DWORD>(name.size())));
  return real_path(win32::from_long_path(name));
}

fs::path program_as_called() {
  return own_program();
}

fs::path find_program(const std::string& name, const Environ& env) {
  const Strings runnable{".exe", ".com", ".bat", ".cmd"};
  const Strings endings = has(runnable, lower(fs::path(name).extension().native())) ? Strings{""} : runnable;
  const bool is_path = name.find_first_of("/\\") != std::string::npos;
  for (const std::string& folder : is_path ? Strings{"."} : folders_in(env, "PATH")) {
    for (const std::string& ending : endings) {
      if (const fs::path path = fs::path(replace_all(folder, "\"", "")) / (name + ending); is_file(path))
        return absolute_path(path);
    }
  }
  return is_path ? absolute_path(name) : fs::path();
}

std::string ProcessResult::exit_description() const {
  if (timed_out) return "a time-out";
  const auto code = static_cast<DWORD>(status);
  if (code == STATUS_DLL_NOT_FOUND) return fmt::format("status {:#x} (a DLL is missing)", code);
  return status < 0 ? fmt::format("status {:#x}{}", code, signal != 0 ? " (a crash)" : "")
                    : fmt::format("exit status {}", status);
}

ProcessResult run(const Command& command) {
  const TemporaryProgram image(command);
  Pipe out = make_pipe();
  Pipe err = make_pipe();
  const File nothing = win32::open_shared(null_device, GENERIC_READ);
  const win32::Started child =
      win32::spawn({command.image.empty() ? fs::path(command.argv.at(0)) : image.path(),
                    command.argv,
                    command.env,
                    command.folder,
                    {win32::handle_of(nothing), win32::handle_of(out.writer), win32::handle_of(err.writer)},
                    false});
  ProcessResult finished;
  if (child.error) {
    finished.status = 127;
    finished.err = fmt::format("cannot execute {}: {}\n", command.argv.at(0), child.error.message());
    return finished;
  }
  const JobEnder ender(child.job);
  const auto collect = [&] {
    const bool has_output = read_waiting(out.reader, finished.out);
    return read_waiting(err.reader, finished.err) || has_output;
  };
  const auto start = Clock::now();
  std::optional<DWORD> status;
  for (auto ticked = start; !status && !finished.timed_out;
       status = win32::wait_for_exit(child.process, collect() ? 0 : 10)) {
    throw_if_interrupted();
    finished.timed_out = command.timeout.count() > 0 && Clock::now() - start > command.timeout;
    if (command.on_tick && Clock::now() - ticked > std::chrono::milliseconds(100)) {
      command.on_tick();
      ticked = Clock::now();
    }
  }
  collect();
  finished.status = static_cast<int>(status.value_or(0));
  finished.signal = signal_for(status.value_or(0));
  // Windows programs end their lines with two characters.
  finished.out = replace_all(finished.out, "\r\n", "\n");
  finished.err = replace_all(finished.err, "\r\n", "\n");
  return finished;
}

ProcessResult run_forked(const std::function<std::string()>& work, std::chrono::seconds timeout,
                         const std::function<void()>& on_tick) {
  std::packaged_task<std::string()> task(work);
  std::future<std::string> answer = task.get_future();
  std::thread(std::move(task)).detach();
  ProcessResult finished;
  const auto end = Clock::now() + timeout;
  while (!finished.timed_out &&
         answer.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
    finished.timed_out = Clock::now() > end;
    if (on_tick) on_tick();
  }
  try {
    if (!finished.timed_out) finished.out = answer.get();
  } catch (const std::exception&) {
    finished.status = 1;
  }
  return finished;
}

BackgroundProcess::BackgroundProcess(const std::function<void(File& output)>& work) {
  Pipe pipe = make_pipe();
  running_ = std::make_unique<Child>(Child{std::move(pipe.reader)});
  // The task keeps the exception of the last write from ending the program.
  std::thread(std::packaged_task<void()>([work, output = std::move(pipe.writer)]() mutable {
    work(output);
  })).detach();
}

BackgroundProcess::~BackgroundProcess() = default;

std::string BackgroundProcess::drain(std::chrono::milliseconds patience) {
  std::string text;
  for (const auto end = Clock::now() + patience; !read_waiting(running_->output, text) && Clock::now() < end;)
    ::Sleep(5);
  return text;
}

std::error_code exec(const fs::path& program, const Strings& argv, const Environ& env) {
  allow_interrupts();
  std::fflush(nullptr);
  win32::leave_interrupts_to_child();
  const win32::Started child = win32::spawn({program, argv, env});
  if (child.error) return child.error;
  ::ExitProcess(win32::wait_for_exit(child.process, INFINITE).value_or(1));
}

}  // namespace envforge
