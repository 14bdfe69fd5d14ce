// The version tables. manifests/matrix/ holds the data and docs/tables.md describes it.
#pragma once

#include <future>
#include <map>
#include <mutex>
#include <set>

#include "host/gpu_catalog.h"
#include "manifest/manifest.h"
#include "model/finding.h"
#include "plan/gpu_packages.h"
#include "plan/package_facts.h"

namespace envforge::plan {

/// The lowest driver version. NVIDIA numbers the driver for Windows differently, and WSL2 uses that one.
struct DriverNeed {
  Version for_linux;
  Version for_windows;
  [[nodiscard]] const Version& on(const host::Host& host) const {
    return host.wsl2 || host.platform.is_windows() ? for_windows : for_linux;
  }
};

/// A known fault of a release that shows only on some hosts or in some stacks.
struct Problem {
  enum class Effect { warn, refuse_without_jit, refuse };

  VersionSpec gpus;
  bool needs_several_gpus = false;
  VersionSpec cuda;
  VersionSpec cudnn;
  Effect effect = Effect::warn;
  Cause cause = Cause::gpu_unsupported;
  std::string says;
  std::string fix;
};

struct CudaRow {
  Version version;  ///< major.minor
  std::map<Version, DriverNeed> releases;
  DriverNeed floor;  ///< for minor-version compatibility; empty before CUDA 11
  GpuCode code;
  Strings from;
  std::string source;
  std::map<std::string, Version>
      wheels{};   ///< component versions of its last release, where NVIDIA's metapackage has them wrong
  Version gcc{};  ///< a GCC version that its nvcc accepts; empty if no source has that nvcc
  std::vector<Problem> problems{};
  bool is_preferred = false;  ///< the platform prefers wheels, and this release has them
};

struct CudnnRow {
  Version version;
  std::vector<Version> cuda;
  std::map<unsigned, Version> drivers;  ///< by CUDA major: the driver that NVIDIA documents for that build
  std::string caution;
  GpuCode code;
  Strings from;
  std::string source;
  std::string conda_need{};  ///< a package from conda-forge that it needs on this platform
};

/// One build of some releases of a library.
struct LibraryRow {
  /// Whether it brings CUDA as wheels, and whether it pins their versions.
  enum class Wheels { none, fixed, open };

  std::string name;
  std::vector<Version> releases;
  std::string build;
  bool on_pypi = true;
  std::string package;
  Strings with_wheels;  ///< pip requirements when it brings its own CUDA
  Strings bare;         ///< pip requirements when CUDA comes from elsewhere; empty if that is impossible
  Wheels wheels = Wheels::none;
  VersionSpec python;
  Version tested_cuda;
  Version tested_cudnn;
  VersionSpec cuda;
  VersionSpec cudnn;
  GpuCode code;
  DriverNeed
      ptx_driver;  ///< for the PTX of its partly native GPUs; empty if any driver of its CUDA reads that
  std::vector<Problem> problems;
  Capability newest_gpu = 0;  ///< the last that its own run-time compiler knows; zero if that sets no limit
  Strings pins;
  Strings source_only;
  bool xla = false;
  std::string source;
  std::string cpu_requirement;  ///< replaces that of the library
};

/// One release of NVIDIA's forward-compatibility package. It holds the libcuda of a newer driver.
struct ForwardCompatRow {
  Version version;
  Version driver;               ///< the one that it stands in for
  std::set<unsigned> branches;  ///< the older drivers that it works with
  VersionSpec gpus;
  Version glibc;
};

struct Component {
  std::string name;
  bool by_default = false;
  bool separate = false;  ///< released apart from the toolkit
  Version since;
  Strings libraries;
  std::string conda;
  std::string nvidia;
  std::string wheel;
  std::map<unsigned, unsigned> numbers{};  ///< in its libraries' names, by CUDA major, where the two differ
};

constexpr const char* compile_under_wsl2 = "use envforge under WSL2, where it brings its own compiler";

/// Why a platform lacks some builds of a library, and what to do about it.
struct MissingBuilds {
  std::string reason;
  std::string instead;
};

/// The tables for one platform. Rows are sorted by version. Candidates point to them, so a matrix must live
/// longer than its plans.
class Matrix {
 public:
  std::vector<CudaRow> cuda;
  std::vector<CudnnRow> cudnn;
  std::vector<Component> components;
  std::vector<ForwardCompatRow> forward_compat;
  std::vector<Version> pythons;
  host::GpuCatalog gpus;
  Libraries libraries;
  bool prefers_wheels = false;
  std::string lacks_compiler;  ///< why the platform has no toolchain; empty if it has one
  Strings lacking_components;

  [[nodiscard]] const Platform& platform() const { return platform_; }
  /// The tables for another platform, which live as long as these do.
  [[nodiscard]] const Matrix& for_platform(const Platform& platform) const;
  /// Returns null if this platform has all the library's usual builds.
  [[nodiscard]] const MissingBuilds* missing_builds(const std::string& library) const;
  /// The library's rows for the default platform, which has every release.
  [[nodiscard]] const std::vector<LibraryRow>& usual_rows_of(const std::string& library) const;

  /// Adds the rows of a matrix file. A row for a known version replaces the old one.
  void add(std::string_view bytes, const std::string& file);
  [[nodiscard]] const std::vector<LibraryRow>& rows_of(const std::string& library) const;
  /// The builds of the same releases for `cuda: none`. Those with the build `cpu` come first. If they are on
  /// the library's own index, PyPI's builds follow them, with no `build`.
  [[nodiscard]] const std::vector<LibraryRow>& cpu_rows_of(const std::string& library) const;
  [[nodiscard]] const PackageFamilies& gpu_packages() const { return gpu_packages_.get(); }
  [[nodiscard]] manifest::Vocabulary vocabulary() const;
  [[nodiscard]] Version newest(const std::string& name) const;
  [[nodiscard]] const PackageFacts& facts() const { return facts_.get(); }
  /// A copy that has only the builds that are on PyPI.
  [[nodiscard]] Matrix without_index_builds() const;

 private:
  friend Matrix builtin_matrix();
  void add(const yaml::Node& root);
  /// Also takes the keys that only a site's file has.
  void add_with_packages(const yaml::Node& root);
  void derive_cpu_rows();
  /// Turns the default platform's tables into those of the platform that `root` describes.
  void adapt(const yaml::Node& root);

  struct OtherPlatforms {
    std::mutex mutex;
    std::map<std::string, std::shared_ptr<const Matrix>> by_name;
  };

  Platform platform_;
  std::vector<yaml::Node> site_files_;
  bool has_index_builds_ = true;
  std::shared_ptr<OtherPlatforms> others_ = std::make_shared<OtherPlatforms>();
  std::map<std::string, MissingBuilds> missing_;
  std::map<std::string, std::shared_future<std::vector<LibraryRow>>> usual_rows_;
  /// The rows from which a library's CPU builds are derived, where they are not its GPU builds.
  std::map<std::string, std::vector<LibraryRow>> cpu_sources_;

  /// By library. A library's rows are read when they are first needed, since most commands need few or none.
  std::map<std::string, std::shared_future<std::vector<LibraryRow>>> library_rows_;
  std::map<std::string, std::shared_future<std::vector<LibraryRow>>> cpu_rows_;
  std::shared_future<PackageFamilies> gpu_packages_;
  std::shared_future<PackageFacts> facts_ = std::async(std::launch::deferred, builtin_package_facts);
};

Matrix builtin_matrix();

/// Whether a row's `from` list has `source`, for all CUDA versions or for this major one.
bool offers(const Strings& from, std::string_view source, unsigned cuda_major);

}  // namespace envforge::plan
