#pragma once

#include "home/home.h"
#include "model/platform.h"
#include "sources/locations.h"
#include "sources/unavailable.h"

namespace envforge::sources {

/// Runs micromamba and uv with the site's proxies, credentials and channel settings, but with all that
/// they write kept under ENVFORGE_HOME. They come from PATH, or else are fetched once.
class Clients {
 public:
  Clients(Home home, Environ env, Locations locations, Reporter& reporter);

  /// `work` is a scratch folder. Packages that micromamba downloads land in work/pkgs.
  [[nodiscard]] ProcessResult micromamba(const Platform& platform, Strings arguments, const fs::path& work,
                                         const Environ& extra = {}, std::function<void()> on_tick = {}) const;
  [[nodiscard]] ProcessResult uv(Strings arguments, const fs::path& work, const Environ& extra = {},
                                 std::function<void()> on_tick = {}) const;
  /// Runs the pip of a locked interpreter.
  [[nodiscard]] ProcessResult pip(const fs::path& python, Strings arguments, const fs::path& work,
                                  const Environ& extra = {}, std::function<void()> on_tick = {}) const;
  /// Returns micromamba or uv as one file that another machine can run. The one on PATH may be a script.
  [[nodiscard]] fs::path portable_tool(const std::string& name) const;

  /// The arguments for conda-forge, on the mirror if there is one, and then for the manifest's channels.
  [[nodiscard]] Strings channel_arguments(const Strings& further = {}) const;
  /// The name or the URL by which micromamba knows one of the manifest's channels.
  [[nodiscard]] std::string channel_address(const std::string& written) const;
  /// Whether envforge's own downloader gets the file, and not micromamba or uv. A mirror may lack the files
  /// of the manifest's own indexes and channels, and those then come from there.
  [[nodiscard]] bool downloads_itself(const Package& package) const;

  [[nodiscard]] std::string variable(const std::string& name) const { return value_of(env_, name); }
  [[nodiscard]] const Home& home() const { return home_; }
  [[nodiscard]] const Locations& locations() const { return locations_; }
  [[nodiscard]] Reporter& reporter() const { return reporter_; }
  [[nodiscard]] fetch::Downloader downloader() const {
    return {locations_.network, home_.cache() / "downloads", reporter_};
  }

 private:
  [[nodiscard]] ProcessResult run_shown(Command command) const;
  [[nodiscard]] fs::path tool(const std::string& name) const;
  [[nodiscard]] fs::path private_tool(const std::string& name) const;
  [[nodiscard]] std::string download_tool(const std::string& name, const fs::path& work) const;
  [[nodiscard]] std::string download_uv(const fs::path& work) const;
  [[nodiscard]] Environ base_environ(const fs::path& work) const;

  Home home_;
  Environ env_;
  Locations locations_;
  Reporter& reporter_;
  FileLock cache_in_use_;
};

/// The name of micromamba's or uv's program in a mirror's tools/ folder.
std::string tool_file_name(const std::string& tool);

/// Returns the last lines that micromamba, uv or pip printed, with credentials removed.
std::string error_output(const ProcessResult& finished);

}  // namespace envforge::sources
