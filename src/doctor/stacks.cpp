#include "doctor/stacks.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include <span>

#include "os/path.h"
#include "util/yaml_tables.h"

namespace envforge::doctor {

namespace {

constexpr std::size_t most_windows = 200;
constexpr std::size_t most_flame_frames = 50'000;

void merge_early_windows(std::vector<Window>& windows) {
  if (windows.size() < most_windows) return;
  std::vector<Window> merged;
  for (std::size_t i = 0; i < windows.size(); ++i) {
    if (i % 2 == 0 || i >= most_windows * 3 / 4) {
      merged.push_back(std::move(windows[i]));
      continue;
    }
    merged.back().to = windows[i].to;
    merged.back().ticks += windows[i].ticks;
    merged.back().workers += windows[i].workers;
    for (const auto& [activity, count] : windows[i].samples) merged.back().samples[activity] += count;
  }
  windows = std::move(merged);
}

}  // namespace

struct StackReader::State {
  /// A frame, with the names of the patterns that match it.
  struct Frame {
    Place place;
    unsigned pid = 0;  ///< py-spy also gives each process as a frame
    std::set<std::string> marks{};
    std::set<std::size_t> cures{};
  };
  using Stack = std::vector<const Frame*>;

  std::string folder;
  std::vector<std::pair<std::string, std::unique_ptr<RE2>>> marks{};
  Strings waits{};
  std::map<std::size_t, std::unique_ptr<RE2>> cures{};
  std::size_t flame_frames = 0;

  [[nodiscard]] Frame read_frame(const nlohmann::json& json) const {
    const auto text = [&](const char* key) {
      return json.contains(key) && json[key].is_string() ? json[key].get<std::string>() : "";
    };
    Frame frame{
        {text("file"),
         json.contains("line") && json["line"].is_number_unsigned() ? json["line"].get<unsigned>() : 0,
         text("name")}};
    Place& place = frame.place;
    if (place.file.empty()) {
      RE2::PartialMatch(place.function, R"(^process (\d+))", &frame.pid);
      return frame;
    }
    // From Python 3.11 on, py-spy puts the class before a method.
    place.function.erase(0, place.function.rfind('.') + 1);
    if (!place.file.starts_with('<'))
      place.file = (fs::path(folder) / place.file).lexically_normal().string();
    const std::string written = place.file + ":" + place.function;
    for (const auto& [name, pattern] : marks) {
      if (RE2::PartialMatch(written, *pattern)) frame.marks.insert(name);
    }
    for (const auto& [row, pattern] : cures) {
      if (RE2::PartialMatch(written, *pattern)) frame.cures.insert(row);
    }
    return frame;
  }

  static bool has_mark(std::span<const Frame* const> frames, const std::string& mark) {
    return std::ranges::any_of(frames, [&](const Frame* each) { return each->marks.contains(mark); });
  }

  /// Python also names the code that it generates "<string>", as it does the program of `python -c`.
  static bool is_own(const Frame& frame, const Frame& outermost) {
    // A frame that changed while it was read has no line.
    return frame.place.line > 0 && !frame.marks.contains("not_own") &&
           (frame.place.file != "<string>" || outermost.place.file == "<string>");
  }

  /// Takes from `stack` the frames that are not the thread's own.
  Activity read_activity(Stack& stack) const {
    Activity activity;
    for (const Frame* frame : stack) activity.pid = frame->pid != 0 ? frame->pid : activity.pid;
    // Libraries start their helpers with `python -c` and one line.
    const bool is_child = std::ranges::count_if(stack, [](const Frame* each) { return each->pid != 0; }) > 1;
    std::erase_if(stack, [&](const Frame* each) {
      return each->place.file.empty() ||
             (is_child && each->place.file == "<string>" && each->place.line <= 1);
    });
    if (stack.empty()) return activity;
    activity.is_forked = has_mark(stack, "forked");
    const auto start = std::find_if(stack.rbegin(), stack.rend(), [&](const Frame* each) {
      return each->marks.contains("new_process") && (is_child || !each->marks.contains("forked"));
    });
    const bool is_main = start != stack.rend() || stack[0]->marks.contains("main_thread");
    if (start != stack.rend()) stack.erase(stack.begin(), std::prev(start.base()));
    const bool is_thread = stack[0]->marks.contains("thread");
    if (has_mark(stack, "worker") || (!is_main && !is_thread)) {
      activity.role = Activity::Role::feeder;
    } else if (is_thread) {
      activity.role = Activity::Role::thread;
    }
    if (activity.role != Activity::Role::main) activity.pid = 0;
    activity.is_in_pipeline = has_mark(stack, "pipeline");
    activity.is_importing = has_mark(stack, "importing");
    activity.is_spawned_rank = has_mark(stack, "spawned_rank");
    for (const Frame* frame : stack) activity.cures.insert(frame->cures.begin(), frame->cures.end());
    const auto own = std::find_if(stack.rbegin(), stack.rend(),
                                  [&](const Frame* each) { return is_own(*each, *stack[0]); });
    if (own == stack.rend()) return activity;
    activity.place = (*own)->place;
    if (const auto outer = std::next(own); outer != stack.rend() && (*outer)->place == activity.place)
      activity.place = (*outer)->place;
    const std::span<const Frame* const> inside(own.base(), stack.end());
    const auto wait =
        std::ranges::find_if(waits, [&](const std::string& each) { return has_mark(inside, each); });
    if (wait != waits.end()) activity.wait = *wait;
    return activity;
  }

  /// A page may be passed on, so it gets no path of the user's.
  [[nodiscard]] std::string flame_name(const Place& place) const {
    const std::size_t packages = place.file.rfind("-packages/");
    const std::string file = packages != std::string::npos
                                 ? place.file.substr(packages + std::string_view("-packages/").size())
                                 : fs::path(place.file).filename().string();
    return fmt::format("{} ({}:{})", place.function, file, place.line);
  }

  void add_to_flame(const Stack& stack, const Activity& activity, double count, Flame& root) {
    std::vector<std::pair<std::string, bool>> path{
        {activity.role == Activity::Role::main ? "main threads" : "workers and other threads", false}};
    for (const Frame* frame : stack) {
      const bool is_import = frame->marks.contains("importing");
      path.emplace_back(is_import ? "importing modules" : flame_name(frame->place),
                        !is_import && is_own(*frame, *stack[0]));
      if (is_import) break;
    }
    Flame* flame = &root;
    flame->samples += count;
    for (const auto& [name, own] : path) {
      const auto known = std::ranges::find(flame->called, name, &Flame::name);
      if (known == flame->called.end() && ++flame_frames > most_flame_frames) return;
      flame = known != flame->called.end() ? &*known : &flame->called.emplace_back(Flame{name, own});
      flame->samples += count;
    }
  }
};

StackReader::StackReader(std::string folder) : state_(std::make_unique<State>(State{std::move(folder)})) {
  const yaml::Node table = yaml::builtin("manifests/watch/stacks.yaml");
  for (const char* name : {"not_own", "main_thread", "new_process", "forked", "thread", "worker", "importing",
                           "spawned_rank", "pipeline"})
    state_->marks.emplace_back(name, std::make_unique<RE2>(table.required(name).text()));
  for (const yaml::Node& wait : table["waits"].entries()) {
    state_->marks.emplace_back(wait.key, std::make_unique<RE2>(wait.text()));
    state_->waits.push_back(wait.key);
  }
  const auto rows = table["cures"].items();
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (const std::string& frames = rows[row].get()["frames"].text(); !frames.empty())
      state_->cures[row] = std::make_unique<RE2>(frames);
  }
}

StackReader::~StackReader() = default;

bool StackReader::add(std::string_view profile, double from, double to, Stacks& stacks) try {
  const nlohmann::json json = nlohmann::json::parse(profile);
  std::vector<State::Frame> frames;
  for (const nlohmann::json& frame : json.at("shared").at("frames"))
    frames.push_back(state_->read_frame(frame));
  Window window{from, to, 0, 0, {}};
  for (const nlohmann::json& thread : json.at("profiles")) {
    std::map<std::vector<std::size_t>, double> counts;
    for (const nlohmann::json& sample : thread.at("samples"))
      ++counts[sample.get<std::vector<std::size_t>>()];
    window.ticks = std::max(window.ticks, static_cast<double>(thread.at("samples").size()));
    for (const auto& [numbers, count] : counts) {
      State::Stack stack;
      for (const std::size_t number : numbers) stack.push_back(&frames.at(number));
      const Activity activity = state_->read_activity(stack);
      if (State::has_mark(stack, "worker")) window.workers += count;
      if (stack.empty() || (activity.place.file.empty() && activity.role != Activity::Role::main &&
                            !State::has_mark(stack, "worker")))
        continue;
      state_->add_to_flame(stack, activity, count, stacks.flame);
      if (!activity.place.file.empty()) window.samples[activity] += count;
    }
  }
  if (window.ticks == 0) return false;
  stacks.windows.push_back(std::move(window));
  merge_early_windows(stacks.windows);
  return true;
} catch (const std::exception&) {
  // py-spy was stopped before it had written all of it.
  return false;
}

}  // namespace envforge::doctor
