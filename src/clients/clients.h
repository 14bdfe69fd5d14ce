#pragma once

#include "clients/client_programs.h"
#include "clients/locations.h"
#include "clients/search_order.h"
#include "home/home.h"
#include "model/platform.h"
#include "util/error.h"

namespace envforge {

/// An installed stack that a build script can run in.
struct BuildEnvironment {
  fs::path python;
  Environ env;
};

/// Runs micromamba, uv and pip with the site's addresses and credentials, and with none of its other
/// settings. All that they write is kept under ENVFORGE_HOME.
class Clients {
 public:
  Clients(Home home, Environ env, Locations locations, Reporter& reporter);
  /// The same clients, which ask only the site's main index for Python packages.
  [[nodiscard]] Clients without_extra_indexes() const;

  /// `work` is a scratch folder. Packages that micromamba downloads land in work/pkgs. If `work` has a
  /// channels.yaml, micromamba reads that too.
  [[nodiscard]] ProcessResult micromamba(const Platform& platform, Strings arguments, const fs::path& work,
                                         const Environ& extra = {}, std::function<void()> on_tick = {}) const;
  /// The same with a given micromamba, which may be an old one. It must be told to link nothing, as it would
  /// run a package's scripts.
  [[nodiscard]] ProcessResult install_with(const fs::path& program, const Platform& platform,
                                           Strings arguments, const fs::path& work, const Environ& extra,
                                           std::function<void()> on_tick) const;
  /// If `work` has a uv.toml, uv reads that too.
  [[nodiscard]] ProcessResult uv(Strings arguments, const fs::path& work, const SearchOrder& order = {},
                                 const Environ& extra = {}, std::function<void()> on_tick = {}) const;
  /// Runs the pip of a locked interpreter. pip takes the highest version from any place, so give it several
  /// only together with hashes.
  [[nodiscard]] ProcessResult pip(const fs::path& python, Strings arguments, const fs::path& work,
                                  const SearchOrder& order = {}, const Environ& extra = {},
                                  std::function<void()> on_tick = {}) const;
  [[nodiscard]] fs::path program(const std::string& name) const { return programs_->find(name, *this); }

  void require_uv_for_windows(const fs::path& python) const {
    programs_->require_uv_for_windows(*this, python);
  }
  /// The name or the URL by which micromamba knows conda-forge, or one of the manifest's channels.
  [[nodiscard]] std::string channel_address(const std::string& written) const;
  /// The URLs at which a channel's files are, in the order to try them.
  [[nodiscard]] Strings channel_urls(const std::string& written) const;
  /// Whether envforge's own downloader gets the file, and not micromamba or uv. A mirror may lack the files
  /// of the manifest's own indexes and channels, and those then come from there.
  [[nodiscard]] bool downloads_itself(const Package& package) const;

  [[nodiscard]] std::string variable(const std::string& name) const { return value_of(env_, name); }
  [[nodiscard]] const Environ& variables() const { return env_; }
  [[nodiscard]] const Home& home() const { return home_; }
  /// A mirror in a folder needs no network.
  [[nodiscard]] bool is_uv_offline() const {
    return locations_.network.offline && (locations_.mirror.empty() || fetch::is_url(locations_.mirror));
  }
  [[nodiscard]] const Locations& locations() const { return locations_; }
  [[nodiscard]] Reporter& reporter() const { return reporter_; }
  [[nodiscard]] fetch::Downloader downloader() const {
    return {locations_.network, home_.cache() / "downloads", reporter_};
  }

 private:
  [[nodiscard]] ProcessResult run_shown(Command command) const;
  void require_readable_settings() const;
  [[nodiscard]] Environ base_environ(const fs::path& work) const;

  Home home_;
  Environ env_;
  Locations locations_;
  Reporter& reporter_;
  std::shared_ptr<FileLock> cache_in_use_;
  std::shared_ptr<ClientPrograms> programs_ = std::make_shared<ClientPrograms>();
};

/// Returns the last lines that micromamba, uv or pip printed, with credentials removed.
std::string error_output(const ProcessResult& finished);
/// The same for a micromamba that was given --json, which puts its log into its answer.
std::string conda_error(const ProcessResult& finished);

}  // namespace envforge
