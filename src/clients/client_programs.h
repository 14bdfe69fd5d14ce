// Finds a micromamba, a uv or a py-spy that is new enough, and fetches private copies where there are none.
#pragma once

#include <mutex>

#include "model/platform.h"
#include "os/process.h"

namespace envforge {

class Clients;

/// Each program is looked for once. Any thread may ask.
class ClientPrograms {
 public:
  /// The first on PATH that starts and is new enough, or else the private copy.
  fs::path find(const std::string& name, const Clients& clients);
  /// From now on find() gives a uv that knows the markers of Windows. It may renew the private copy for that.
  void require_uv_for_windows(const Clients& clients, const fs::path& python);

 private:
  std::recursive_mutex mutex_;  ///< fetching uv needs micromamba
  std::map<std::string, fs::path> found_;
};

/// Returns micromamba or uv as one file that another machine can run. The one on PATH may be a script, a
/// version manager's stand-in, or a build that needs its distribution's libraries.
fs::path portable_program(const std::string& name, const Platform& platform, const Clients& clients);
/// The name of micromamba's or uv's program in a mirror's tools/ folder.
std::string tool_file_name(const std::string& tool, const Platform& platform);

}  // namespace envforge
