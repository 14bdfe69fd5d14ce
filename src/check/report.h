#pragma once

#include <chrono>

#include "host/nvml.h"
#include "model/finding.h"
#include "os/files.h"

namespace envforge::check {

/// `not_tested` means that no GPU was tested, and `unchecked` that no check has run at all.
enum class Verdict { passed, failed, not_tested, unchecked };
enum class FaultOwner { environment, host };

std::optional<Verdict> parse_verdict(std::string_view name);
std::string_view name_of(Verdict verdict);

/// Findings, sorted by who is at fault. Rebuilding can fix an environment, but it never fixes a host.
struct Faults {
  Findings environment;
  Findings host;

  [[nodiscard]] bool any_error() const { return has_error(environment) || has_error(host); }
  void add(const Faults& more);
};

/// What one library file has for the GPUs that were asked about.
struct CodeReading {
  fs::path library;
  GpuCode code;
  std::vector<std::pair<host::Gpu, Support>> gpus;
};

struct DeviceRun {
  host::Device device;
  bool passed = false;
  std::vector<std::pair<std::string, double>> operations;  ///< each with its relative error
  std::vector<double> losses;
  double images_per_second = 0;
  double startup_seconds = 0;
  std::uint64_t allocated = 0;
};

struct ModelRun {
  std::string name;
  bool passed = false;
  std::string device;  ///< gpu or cpu, as the framework says; empty if it failed
  double first_loss = 0;
  double last_loss = 0;
};

struct FrameworkRun {
  std::string name;
  std::string title;
  std::string version;
  unsigned gpus = 0;
  std::vector<ModelRun> models;
};

struct PackageRun {
  std::string name;
  std::string version;
  bool passed = false;
  std::string device;      ///< where its operation ran: gpu or cpu; empty if it was only imported
  bool needs_gpu = false;  ///< it could not even be imported, because there is no GPU
};

/// One module, or one name in it, that the project's code needs.
struct ImportRun {
  std::string module;
  std::string file;
  unsigned line = 0;
  std::string package;  ///< empty if none is known to have it
  bool passed = false;
};

struct ToolchainRun {
  bool linked = false;
  GpuCode code;       ///< what the program holds
  unsigned gpus = 0;  ///< how many it ran on
};

/// The results that a check takes from an earlier generation, because nothing that they depend on has
/// changed. If the stack has CUDA, its libraries are always among them.
struct CarriedOver {
  unsigned generation = 0;
  Verdict gpu = Verdict::not_tested;
  bool audit = false;  ///< only the packages that have changed were audited
  Strings frameworks{};
  Strings packages{};
  std::string earlier_report{};  ///< as JSON
  bool has_cuda = true;
  bool is_from_base = false;  ///< `generation` is one of the base of a layer
};

/// One part of the deep check, on one GPU or on a pair. It has no GPU if none could be tested.
struct PartRun {
  std::string part;
  std::vector<host::Device> gpus;
  Verdict verdict = Verdict::not_tested;
  std::string note{};  ///< why it was not tested, or what it left out
  std::map<std::string, double> figures{};
  bool is_shared = false;  ///< other programs were using the GPU, so its speed says little
};

struct Report {
  Verdict gpu = Verdict::not_tested;
  Strings libraries;
  Version forward_compat;  ///< the release of NVIDIA's package that the programs ran through; usually empty
  std::vector<std::pair<std::string, std::string>> versions;
  std::vector<CodeReading> code;
  std::vector<DeviceRun> devices;
  std::vector<FrameworkRun> frameworks;
  std::vector<PackageRun> packages;
  std::optional<ToolchainRun> toolchain;
  std::optional<CarriedOver> carried_over;
  std::vector<PartRun> deep;
  std::optional<std::vector<ImportRun>> project_imports;  ///< absent if the code was not tried
  std::chrono::seconds timeout{};                         ///< that each child process had
  /// For each framework and package whose test has run to its end, the top-level modules that it has looked
  /// for.
  std::map<std::string, Strings> imports;
  Faults faults;

  void add_trial(const Report& trial) {
    project_imports = trial.project_imports;
    faults.add(trial.faults);
  }
  [[nodiscard]] bool ok() const { return !faults.any_error(); }
  /// Absent if the check passed. If both are at fault it is the environment, which has then not been cleared.
  [[nodiscard]] std::optional<FaultOwner> fault() const;
  /// Gives environment, host or hardware.
  [[nodiscard]] std::string_view owner_of(const Finding& finding) const;
  /// Returns all the findings, with the errors first.
  [[nodiscard]] Findings findings() const;
};

}  // namespace envforge::check
