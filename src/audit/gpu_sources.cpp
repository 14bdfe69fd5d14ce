#include "audit/gpu_sources.h"

#include <re2/re2.h>

#include <algorithm>

namespace envforge::audit {

namespace {

/// Build scripts run before the package does, and tests and examples are not a part of it.
bool is_module(const std::string& file) {
  static const RE2 other(
      R"((^|/)(setup\w*\.py|build\w*\.py|(tests?|examples?|docs?|benchmarks?|third_party|tools|scripts)/))");
  return file.ends_with(".py") && !RE2::PartialMatch(file, other);
}

/// A large library with a kernel or two has those for one optional feature, and most users never compile
/// them.
bool depends_on_cuda_source(const Strings& files) {
  constexpr std::ptrdiff_t modules_per_kernel = 50;
  const auto kernels =
      std::ranges::count_if(files, [](const std::string& file) { return file.ends_with(".cu"); });
  const auto drives_nvrtc = [](const std::string& file) {
    return file.ends_with(".cpp") && contains(fs::path(file).filename().string(), "nvrtc");
  };
  return kernels * modules_per_kernel > std::ranges::count_if(files, is_module) ||
         std::ranges::any_of(files, drives_nvrtc);
}

}  // namespace

bool compiles_when_run(const fs::path& folder, const Libraries& libraries) {
  const Strings files = files_under(folder);
  if (!depends_on_cuda_source(files)) return false;
  std::string pattern = R"(["'/](nvcc|nvrtc\.h)["' ])";
  for (const Library& library : libraries.all()) {
    if (!library.extension_helper.empty())
      pattern += "|" + RE2::QuoteMeta(library.extension_helper) +
                 R"((\.| import (\([^)]*|[\w, ]*)\b)load(_inline)?\b)";
  }
  const RE2 compiles(pattern, RE2::Latin1);
  return std::ranges::any_of(files, [&](const std::string& file) {
    return is_module(file) && RE2::PartialMatch(try_read_file(folder / file).value_or(""), compiles);
  });
}

}  // namespace envforge::audit
