#include "os/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "os/interrupt.h"
#include "os/linux/child_guard.h"
#include "os/system_error.h"

namespace envforge {
namespace {

using Clock = std::chrono::steady_clock;

/// The null-terminated array that exec takes. Built before fork, after which allocating is unsafe.
class CStrings {
 public:
  explicit CStrings(Strings strings) : strings_(std::move(strings)) {
    for (std::string& text : strings_) pointers_.push_back(text.data());
    pointers_.push_back(nullptr);
  }
  [[nodiscard]] char* const* get() const { return pointers_.data(); }

 private:
  Strings strings_;
  std::vector<char*> pointers_;
};

Strings assignments(const Environ& env) {
  Strings result;
  for (const auto& [name, value] : env) result.push_back(fmt::format("{}={}", name, value));
  return result;
}

struct Pipe {
  File reader;
  File writer;
};

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw system_failure("create", "a pipe", errno);
  return {File(ends[0], "a pipe"), File(ends[1], "a pipe")};
}

}  // namespace

class Child {
 public:
  /// A child that may start others of its own needs a guard.
  explicit Child(const std::function<void()>& body, bool is_guarded = false) : is_guarded_(is_guarded) {
    const pid_t parent = ::getpid();
    Pipe out = make_pipe();
    Pipe err = make_pipe();
    pid_ = ::fork();
    if (pid_ < 0) throw system_failure("start", "a process", errno);
    if (pid_ == 0) {
      ::setpgid(0, 0);
      ::prctl(PR_SET_PDEATHSIG, SIGKILL);
      const rlimit no_core{0, 0};
      ::setrlimit(RLIMIT_CORE, &no_core);
      if (is_guarded) fork_behind_guard(parent);
      sigset_t none;
      sigemptyset(&none);
      ::sigprocmask(SIG_SETMASK, &none, nullptr);
      ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), 0);
      ::dup2(out.writer.descriptor(), 1);
      ::dup2(err.writer.descriptor(), 2);
      body();
      ::_exit(127);
    }
    ::setpgid(pid_, pid_);
    streams_ = {std::move(out.reader), std::move(err.reader)};
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    if (ended_) return;
    ::kill(-pid_, is_guarded_ ? SIGTERM : SIGKILL);
    // A process stuck in the driver ignores even SIGKILL, so the wait is bounded.
    for (int i = 0; i < 200 && ::waitpid(pid_, nullptr, WNOHANG) == 0; ++i) ::poll(nullptr, 0, 10);
  }

  ProcessResult wait(std::chrono::seconds timeout, const std::function<void()>& on_tick) {
    ProcessResult finished;
    const auto start = Clock::now();
    auto ticked = start;
    int status = 0;
    while (!(ended_ = ::waitpid(pid_, &status, WNOHANG) != 0)) {
      throw_if_interrupted();
      collect(finished, streams_[0].descriptor() < 0 && streams_[1].descriptor() < 0 ? 1 : 50);
      const auto now = Clock::now();
      if (timeout.count() > 0 && now - start > timeout) {
        finished.timed_out = true;
        return finished;
      }
      if (on_tick && now - ticked > std::chrono::milliseconds(100)) {
        on_tick();
        ticked = now;
      }
    }
    while (collect(finished, 0)) throw_if_interrupted();
    if (WIFSIGNALED(status)) finished.signal = WTERMSIG(status);
    if (WIFEXITED(status)) finished.status = WEXITSTATUS(status);
    return finished;
  }

  [[nodiscard]] bool is_open() const { return streams_[0].descriptor() >= 0; }

  bool collect(ProcessResult& finished, int milliseconds) {
    constexpr std::size_t most_kept = std::size_t{64} << 20U;
    std::array<pollfd, 2> waits{
        {{streams_[0].descriptor(), POLLIN, 0}, {streams_[1].descriptor(), POLLIN, 0}}};
    if (::poll(waits.data(), waits.size(), milliseconds) <= 0) return false;
    std::array<char, 16384> buffer{};
    for (std::size_t i = 0; i < waits.size(); ++i) {
      if (waits.at(i).revents == 0) continue;
      std::string& text = i == 0 ? finished.out : finished.err;
      const std::size_t count = streams_.at(i).read(buffer);
      if (count == 0) streams_.at(i) = File();
      if (text.size() > most_kept) text.erase(0, most_kept / 2);
      text.append(buffer.data(), count);
    }
    return true;
  }

 private:
  bool is_guarded_;
  pid_t pid_ = -1;
  bool ended_ = false;
  std::array<File, 2> streams_;
};

namespace {

File in_memory(std::string_view image) {
  File file(::memfd_create("envforge-helper", MFD_CLOEXEC), "a helper program in memory");
  if (file.descriptor() < 0) throw system_failure("create", "a helper program in memory", errno);
  file.write(image);
  return file;
}

}  // namespace

Environ current_environ() {
  Environ env;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto equals = text.find('=');
    if (equals != std::string_view::npos) env.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return env;
}

Strings program_arguments(int count, char** arguments) {
  return {arguments, arguments + count};
}

fs::path own_program() {
  return link_target("/proc/self/exe");
}

fs::path program_as_called() {
  const auto* called =
      reinterpret_cast<const char*>(::getauxval(AT_EXECFN));  // NOLINT(performance-no-int-to-ptr)
  return called != nullptr ? fs::absolute(called) : own_program();
}

fs::path find_program(const std::string& name, const Environ& env) {
  if (contains(name, "/")) return fs::absolute(name);
  for (const std::string& folder : words(value_of(env, "PATH"), ":")) {
    const fs::path path = fs::path(folder) / name;
    std::error_code ignored;
    if (::access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path, ignored)) return fs::absolute(path);
  }
  return {};
}

std::string ProcessResult::exit_description() const {
  if (timed_out) return "a time-out";
  if (signal != 0) return fmt::format("signal {} ({})", signal, ::strsignal(signal));
  return fmt::format("exit status {}", status);
}

ProcessResult run(const Command& command) {
  const CStrings argv(command.argv);
  const CStrings env(assignments(command.env));
  const File image = command.image.empty() ? File() : in_memory(command.image);
  const std::string complaint = "cannot execute " + command.argv.at(0) + "\n";
  Child child(
      [&] {
        if (command.folder.empty() || ::chdir(command.folder.c_str()) == 0) {
          if (command.image.empty()) {
            ::execve(argv.get()[0], argv.get(), env.get());
          } else {
            // An emulator that the kernel starts for the program has to open it again.
            ::fcntl(image.descriptor(), F_SETFD, 0);
            ::fexecve(image.descriptor(), argv.get(), env.get());
          }
        }
        std::ignore = ::write(2, complaint.data(), complaint.size());
      },
      true);
  return child.wait(command.timeout, command.on_tick);
}

ProcessResult run_forked(const std::function<std::string()>& work, std::chrono::seconds timeout,
                         const std::function<void()>& on_tick) {
  Child child([&] {
    try {
      File(1, "a pipe").write(work());
      ::_exit(0);
    } catch (...) {
      // Unwinding would run the parent's clean-up in this copy.
      ::_exit(1);
    }
  });
  return child.wait(timeout, on_tick);
}

BackgroundProcess::BackgroundProcess(const std::function<void(File& output)>& work)
    : running_(std::make_unique<Child>([&] {
        try {
          File output(1, "a pipe");
          work(output);
          ::_exit(0);
        } catch (...) {
          ::_exit(1);
        }
      })) {}

BackgroundProcess::~BackgroundProcess() = default;

std::string BackgroundProcess::drain(std::chrono::milliseconds patience) {
  ProcessResult finished;
  while (running_->collect(finished, finished.out.empty() ? static_cast<int>(patience.count()) : 0) &&
         running_->is_open()) {
  }
  return finished.out;
}

std::error_code exec(const fs::path& program, const Strings& argv, const Environ& env) {
  allow_interrupts();
  // The "p" form hands a script with no #! line to the shell, as shells do.
  ::execvpe(program.c_str(), CStrings(argv).get(), CStrings(assignments(env)).get());
  return {errno, std::generic_category()};
}

}  // namespace envforge
