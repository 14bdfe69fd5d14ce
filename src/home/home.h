#pragma once

#include "home/scratch.h"
#include "os/process.h"

namespace envforge {

/// The folders under ENVFORGE_HOME. Nothing is made until something is written.
class Home {
 public:
  explicit Home(const Environ& env);

  [[nodiscard]] const fs::path& root() const { return root_; }
  /// Whether it exists, and this user cannot write there.
  [[nodiscard]] bool is_read_only() const;
  [[nodiscard]] fs::path envs() const { return root_ / "envs"; }
  [[nodiscard]] fs::path generations() const { return root_ / "generations"; }
  [[nodiscard]] fs::path store() const { return root_ / "store" / "v1"; }
  /// The `store()` of an administrator's home, which this user only reads. It is empty if none is configured.
  [[nodiscard]] const fs::path& shared_store() const { return shared_store_; }
  [[nodiscard]] bool is_shared_store() const { return shared_store_ == store(); }
  /// The folder to give to `module use`.
  [[nodiscard]] fs::path modules() const { return root_ / "modules"; }
  [[nodiscard]] fs::path tools() const { return root_ / "tools"; }
  /// Whatever is here can be fetched again.
  [[nodiscard]] fs::path cache() const { return root_ / "cache" / "v1"; }
  [[nodiscard]] fs::path scratch() const { return root_ / "store" / "tmp"; }
  /// A scratch folder for a command that must work on a read-only or full home too.
  [[nodiscard]] Scratch scratch_anywhere() const { return {scratch(), temporary_}; }
  [[nodiscard]] fs::path consents() const { return root_ / "consents" / "v1"; }
  /// The manifests and build inputs that came in bundles.
  [[nodiscard]] fs::path projects() const { return root_ / "projects"; }
  /// The manifests that `run` writes for scripts and for --with.
  [[nodiscard]] fs::path ad_hoc() const { return root_ / "ad-hoc" / "v1"; }
  [[nodiscard]] fs::path logs() const { return root_ / "logs"; }
  [[nodiscard]] fs::path rescued() const { return root_ / "rescued"; }
  [[nodiscard]] fs::path locks() const { return root_ / "locks"; }
  [[nodiscard]] fs::path lock(const std::string& name) const { return locks() / name; }

 private:
  fs::path root_;
  fs::path shared_store_;
  fs::path temporary_;
};

/// Refuses a folder that PATH and LD_LIBRARY_PATH could not name.
void require_searchable(const fs::path& folder, std::string_view what);

}  // namespace envforge
