#include "build/runner.h"

#include <fmt/format.h>

#include <condition_variable>
#include <mutex>
#include <set>

#include "build/results.h"
#include "home/home.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "os/thread_pool.h"
#include "util/secrets.h"

namespace envforge::build {
namespace {

using manifest::Step;

class Runner {
 public:
  Runner(std::vector<const Step*> waiting, const BuildTarget& target, const StepContext& context,
         Reporter& reporter)
      : waiting_(std::move(waiting)), target_(target), context_(context), reporter_(reporter) {
    for (const Step* step : waiting_) unfinished_.insert(step->name);
  }

  void run() {
    // This thread runs steps too.
    ThreadPool pool(context_.jobs - 1);
    pool.for_each(waiting_.size(), [&](std::size_t /*turn*/) { run_next(pool.stopping()); });
    for (auto& [name, run] : finished_) {
      for (const auto& [path, stamp] : run.changes) {
        if (stamp.empty()) run.state.removed.push_back(path);
      }
      write_state(context_.generation, name, run.state, context_.readers);
    }
  }

 private:
  struct Run {
    StepState state;
    Stamps changes;
  };

  void run_next(const std::atomic<bool>& stop) {
    std::unique_lock lock(mutex_);
    const auto is_ready = [&](const Step* step) {
      return std::ranges::none_of(step->needs,
                                  [&](const std::string& need) { return unfinished_.contains(need); });
    };
    while (std::ranges::none_of(waiting_, is_ready)) {
      if (stop) return;
      progress_.wait_for(lock, std::chrono::milliseconds(50));
    }
    const Step& step = **std::ranges::find_if(waiting_, is_ready);
    std::erase(waiting_, &step);
    const std::set<std::string> unfinished_at_start = unfinished_;
    const Stamps before = stamps_of(context_.generation);
    lock.unlock();

    Run run{present_state(step, context_.project, target_), {}};
    run.state.root = context_.generation;
    execute(step, stop);

    lock.lock();
    const Stamps after = stamps_of(context_.generation);
    run.changes = changes_between(before, after);
    for (const auto& [path, stamp] : run.changes) {
      if (!stamp.empty() && before.contains(path)) run.state.replaced.push_back(path);
    }
    for (auto& [name, other] : finished_) {
      if (unfinished_at_start.contains(name)) assign_shared_files(name, other, run, after);
    }
    keep_results(context_.generation, step.name, run.changes);
    finished_.emplace(step.name, std::move(run));
    unfinished_.erase(step.name);
    progress_.notify_all();
  }

  /// Nothing tells which of two steps that ran side by side wrote a file. One that changed after the earlier
  /// had ended is the later's; else it is the one's whose command names it; else it stays with both.
  void assign_shared_files(const std::string& earlier_name, Run& earlier, Run& later,
                           const Stamps& now) const {
    for (const auto& [path, stamp] : Stamps(earlier.changes)) {
      const std::string file = fs::path(path).filename();
      const bool in_earlier = contains(earlier.state.run, file);
      const bool in_later = contains(later.state.run, file) && later.changes.contains(path);
      const bool changed_since = value_of(now, path) != stamp && !in_earlier;
      if (changed_since || (in_later && !in_earlier)) {
        earlier.changes.erase(path);
        disk::remove(step_folder(context_.generation, earlier_name) / "files" / path);
      } else if (in_earlier && !in_later && value_of(now, path) == stamp) {
        later.changes.erase(path);
      }
    }
  }

  void execute(const Step& step, const std::atomic<bool>& stop) const {
    Task task(reporter_, "Building " + step.name);
    const Scratch work(context_.scratch);
    const fs::path log = step_folder(context_.generation, step.name) / "log";
    disk::write_new_for(context_.readers, log, "");
    Environ env = context_.env;
    env["ENVFORGE_BUILD_DIR"] = work.path() / "build";
    disk::make_folders(env["ENVFORGE_BUILD_DIR"]);
    const auto tick = [&] {
      if (stop) throw Interrupted();
      task.reached(0);
    };
    const char* script =
        R"(exec >"$1" 2>&1; [ -x /bin/bash ] && exec /bin/bash -eo pipefail -c "$2" "$0"; exec /bin/sh -ec "$2" "$0")";
    const ProcessResult finished =
        envforge::run({{"/bin/sh", "-c", script, step.name, log, step.run}, env, context_.project, {}, tick});
    if (finished.ok()) return;
    const fs::path kept = context_.failure_logs / (step.name + ".log");
    std::string tail = finished.err;
    if (present(log)) {
      const File file = File::open(log);
      tail = file.read_at(file.size() - std::min<std::uint64_t>(file.size(), 16384), 16384);
      disk::remove(kept);
      disk::move_file(log, kept);
    }
    throw failure(fmt::format("the build step {} ended with {}, so the environment is as it was:\n{}",
                              step.name, finished.exit_description(), hide_secrets(last_lines(tail, 20))),
                  "its whole log is " + kept.string());
  }

  std::vector<const Step*> waiting_;
  const BuildTarget& target_;
  const StepContext& context_;
  Reporter& reporter_;
  std::mutex mutex_;
  std::condition_variable progress_;
  std::set<std::string> unfinished_;
  std::map<std::string, Run> finished_;
};

}  // namespace

void run_steps(const std::vector<Step>& steps, const std::map<std::string, std::string>& stale,
               const BuildTarget& target, const StepContext& context, Reporter& reporter) {
  // Whatever needs a stale step is stale too, so the others can all come first.
  std::vector<const Step*> waiting;
  for (const Step& step : steps) {
    if (stale.contains(step.name)) {
      waiting.push_back(&step);
    } else {
      carry_results(context.previous, context.generation, step.name, context.readers);
    }
  }
  Runner(std::move(waiting), target, context, reporter).run();
}

}  // namespace envforge::build
