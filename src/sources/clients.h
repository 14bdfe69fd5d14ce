#pragma once

#include "base/home.h"
#include "sources/origin.h"

namespace envforge::sources {

/// Runs micromamba and uv with the site's proxies, credentials and channel settings, but with all that
/// they write kept under ENVFORGE_HOME. They come from PATH, or else are fetched once.
class Clients {
 public:
  Clients(Home home, Environ env, Origin origin, Reporter& reporter);

  /// `work` is a scratch folder. Packages that micromamba downloads land in work/pkgs.
  [[nodiscard]] Outcome micromamba(Strings arguments, const fs::path& work, const Environ& extra = {},
                                   std::function<void()> on_tick = {}) const;
  [[nodiscard]] Outcome uv(Strings arguments, const fs::path& work, const Environ& extra = {},
                           std::function<void()> on_tick = {}) const;
  /// The pip of a locked interpreter.
  [[nodiscard]] Outcome pip(const fs::path& python, Strings arguments, const fs::path& work,
                            const Environ& extra = {}, std::function<void()> on_tick = {}) const;
  /// micromamba or uv as one file that another machine can run: what is on PATH may be a script.
  [[nodiscard]] fs::path portable_tool(const std::string& name) const;

  /// The channel arguments for conda-forge, on the mirror if there is one.
  [[nodiscard]] Strings channel() const;

  [[nodiscard]] const Home& home() const { return home_; }
  [[nodiscard]] const Origin& origin() const { return origin_; }
  [[nodiscard]] Reporter& reporter() const { return reporter_; }
  [[nodiscard]] fetch::Downloader downloader() const {
    return {origin_.network, home_.cache() / "downloads", reporter_};
  }

 private:
  [[nodiscard]] fs::path tool(const std::string& name) const;
  [[nodiscard]] fs::path private_tool(const std::string& name) const;
  [[nodiscard]] std::string download_tool(const std::string& name, const fs::path& work) const;
  [[nodiscard]] std::string download_uv(const fs::path& work) const;
  [[nodiscard]] Environ base_environ(const fs::path& work) const;

  Home home_;
  Environ env_;
  Origin origin_;
  Reporter& reporter_;
  FileLock cache_in_use_;
};

/// The end of what a client printed, with credentials removed.
std::string complaint_of(const Outcome& outcome);

}  // namespace envforge::sources
