// Turns samples of Python's stacks into what the job was doing. It reads no file and starts no process.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <tuple>
#include <vector>

#include "util/text.h"

namespace envforge::doctor {

/// A line of the user's own code.
struct Place {
  std::string file;
  unsigned line = 0;
  std::string function;

  /// A comprehension or a lambda has a function of its own, and is on the same line all the same.
  auto operator<=>(const Place& other) const {
    return std::tie(file, line) <=> std::tie(other.file, other.line);
  }
  bool operator==(const Place& other) const { return file == other.file && line == other.line; }
};

/// What one kind of thread was doing.
struct Activity {
  enum class Role {
    main,    ///< the main thread of a process that is no worker
    feeder,  ///< a worker, or a thread that a library has started to call the user's code
    thread,  ///< any other
  };

  Role role = Role::main;
  unsigned pid = 0;             ///< zero unless it is a main thread
  Place place;                  ///< the innermost of the user's own; its file is empty if there is none
  std::string wait;             ///< a key under `waits` in manifests/watch/stacks.yaml, or empty
  std::set<std::size_t> cures;  ///< the rows there whose `frames` match
  bool is_forked = false;
  bool is_importing = false;
  bool is_in_pipeline = false;  ///< a framework calls it for data, on a thread of the training process
  bool is_spawned_rank = false;

  auto operator<=>(const Activity&) const = default;
};

/// The samples of some seconds.
struct Window {
  double from = 0;
  double to = 0;
  double ticks = 0;    ///< how often each thread was sampled
  double workers = 0;  ///< the samples of worker processes and threads, busy or not
  std::map<Activity, double> samples;
};

/// A frame of the flame graph, with those that it has called.
struct Flame {
  std::string name;
  bool is_own = false;
  double samples = 0;
  std::vector<Flame> called{};
};

struct Stacks {
  std::vector<Window> windows;  ///< early ones are merged, so that a job of days takes little memory
  Flame flame;
  std::map<unsigned, std::string> ranks;  ///< by process, as its launcher has numbered it
  bool reads_network_files = false;       ///< many small ones
  std::string why_missing;                ///< it is empty unless nothing could be sampled
};

class StackReader {
 public:
  /// A relative path in a stack starts at `folder`.
  explicit StackReader(std::string folder);
  ~StackReader();

  /// Adds a file of py-spy's, in the format of speedscope. Returns false if it holds no sample.
  bool add(std::string_view profile, double from, double to, Stacks& stacks);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace envforge::doctor
