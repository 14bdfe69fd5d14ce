#include "model/platform.h"

#include <fmt/format.h>

#include <array>
#include <stdexcept>

#include "util/text.h"

namespace envforge {

namespace {

using Processor = Platform::Processor;
using System = Platform::System;

struct PlatformNames {
  System system;
  Processor processor;
  const char* conda;
  const char* nvidia;
  const char* cuda_target;
};

// NVIDIA calls Arm servers "sbsa". Its "linux-aarch64" means Jetson boards.
constexpr std::array<PlatformNames, 3> platform_names{{
    {System::gnu_linux, Processor::x86_64, "linux-64", "linux-x86_64", "x86_64-linux"},
    {System::gnu_linux, Processor::aarch64, "linux-aarch64", "linux-sbsa", "sbsa-linux"},
    {System::windows, Processor::x86_64, "win-64", "windows-x86_64", "x64"},
}};

const PlatformNames& names_of(const Platform& platform) {
  for (const PlatformNames& names : platform_names) {
    if (names.system == platform.system && names.processor == platform.processor) return names;
  }
  throw std::logic_error("there is no such platform");
}

}  // namespace

Platform Platform::of_this_program() {
#if defined(_WIN64)
  return windows();
#elif defined(__aarch64__)
  return {System::gnu_linux, Processor::aarch64};
#elif defined(__x86_64__)
  return {};
#else
#error "CUDA does not exist for this processor"
#endif
}

std::optional<Platform> Platform::parse(std::string_view name) {
  for (const PlatformNames& names : platform_names) {
    if (name == names.conda)
      return Platform{names.system, names.processor,
                      names.system == System::windows ? Version() : Platform().glibc};
  }
  return std::nullopt;
}

std::vector<std::string> Platform::names() {
  Strings all;
  for (const PlatformNames& each : platform_names) all.emplace_back(each.conda);
  return all;
}

std::optional<Processor> Platform::parse_processor(std::string_view name) {
  if (has({"x86_64", "x86-64", "amd64", "x64"}, lower(name))) return Processor::x86_64;
  if (has({"aarch64", "arm64"}, lower(name))) return Processor::aarch64;
  return std::nullopt;
}

std::string Platform::processor_names() {
  return "x86_64 or aarch64";
}

std::string Platform::name() const {
  return names_of(*this).conda;
}

std::string Platform::processor_name() const {
  return processor == Processor::x86_64 ? "x86_64" : "aarch64";
}

std::map<std::string, std::string> Platform::marker_variables() const {
  const bool windows = system == System::windows;
  return {{"os_name", windows ? "nt" : "posix"},
          {"sys_platform", windows ? "win32" : "linux"},
          {"platform_system", windows ? "Windows" : "Linux"},
          {"platform_machine", windows ? "AMD64" : processor_name()}};
}

std::string Platform::uv_name() const {
  if (system == System::windows) return processor_name() + "-pc-windows-msvc";
  // uv knows only the manylinux levels 17, 28, and 31 to 40.
  unsigned level = std::min(glibc[1], 40U);
  if (level < 31) level = level < 28 ? 17 : 28;
  return fmt::format("{}-manylinux_2_{}", processor_name(), level);
}

std::string Platform::nvidia_name() const {
  return names_of(*this).nvidia;
}

std::string Platform::cuda_target() const {
  return names_of(*this).cuda_target;
}

std::string Platform::system_library_folder() const {
  return processor_name() + "-linux-gnu";
}

std::string Platform::conda_compiler_prefix() const {
  return processor_name() + "-conda-linux-gnu-";
}

}  // namespace envforge
