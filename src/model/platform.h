// The only place that spells out operating systems and processors. Each source has its own names for them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "util/version.h"

namespace envforge {

/// What a machine runs, or what a set of packages was built for. The default is Linux on x86-64.
struct Platform {
  enum class System { gnu_linux, windows };
  enum class Processor { x86_64, aarch64 };

  System system = System::gnu_linux;
  Processor processor = Processor::x86_64;
  /// A machine's glibc, or the oldest one that the packages run on. It is empty on Windows.
  Version glibc{"2.28"};

  /// The system and processor that this program was compiled for. Its glibc is the default.
  static Platform of_this_program();
  /// Reads a name that name() gives.
  static std::optional<Platform> parse(std::string_view name);
  static std::vector<std::string> names();
  /// Reads a processor's name as `uname -m`, Debian or Docker writes it.
  static std::optional<Processor> parse_processor(std::string_view name);
  /// The processor of NVIDIA's own machines, such as the GH200.
  static constexpr Processor arm = Processor::aarch64;
  /// The names that host files take, for an error message.
  static std::string processor_names();

  /// Windows on x86-64, which is the only Windows that has CUDA.
  static Platform windows() { return {System::windows, Processor::x86_64, {}}; }
  [[nodiscard]] bool is_windows() const { return system == System::windows; }

  /// Such as linux-64. Locks use this name, and so do the folders of a conda channel.
  [[nodiscard]] std::string name() const;
  /// Such as x86_64.
  [[nodiscard]] std::string processor_name() const;
  /// The same as container images name it.
  [[nodiscard]] std::string processor_in_images() const { return processor == arm ? "arm64" : "amd64"; }
  /// Empty for the default platform, and otherwise a dash and the name. So the names of that one's files stay
  /// as they were.
  [[nodiscard]] std::string suffix() const { return is_same_kind(Platform()) ? "" : "-" + name(); }
  /// The size of the largest memory pages that kernels for it use.
  [[nodiscard]] unsigned largest_page() const { return processor == Processor::aarch64 ? 65536 : 4096; }
  /// The number for the processor in the header of an ELF or PE file.
  [[nodiscard]] unsigned binary_machine() const {
    return is_windows() ? 0x8664 : (processor == Processor::x86_64 ? 62 : 183);
  }
  /// The value of uv's --python-platform, which decides the wheel tags that are accepted.
  [[nodiscard]] std::string uv_name() const;
  /// What the names of its wheels have after the Python tags, up to the processor.
  [[nodiscard]] std::string wheel_tag() const { return is_windows() ? "win_" : "manylinux"; }
  /// The key in NVIDIA's index files, such as linux-x86_64.
  [[nodiscard]] std::string nvidia_name() const;
  /// The folder under targets/ in a CUDA toolkit, such as x86_64-linux.
  [[nodiscard]] std::string cuda_target() const;
  /// The folder under /usr/lib on Debian and Ubuntu, such as x86_64-linux-gnu.
  [[nodiscard]] std::string system_library_folder() const;
  /// What the names of conda-forge's compiler programs start with.
  [[nodiscard]] std::string conda_compiler_prefix() const;

  /// The values that the markers of Python requirements test, such as sys_platform.
  [[nodiscard]] std::map<std::string, std::string> marker_variables() const;

  /// Whether the system and the processor are the same. glibc may differ.
  [[nodiscard]] bool is_same_kind(const Platform& other) const {
    return system == other.system && processor == other.processor;
  }
  /// Whether this program, and so this machine, is of the same kind.
  [[nodiscard]] bool is_native() const { return is_same_kind(of_this_program()); }
  [[nodiscard]] bool can_run(const Platform& packages) const {
    return is_same_kind(packages) && packages.glibc <= glibc;
  }
  bool operator==(const Platform&) const = default;
};

}  // namespace envforge
