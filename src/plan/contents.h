// What a package's own files show of its needs.
#pragma once

#include "util/text.h"

namespace envforge::plan {

struct WheelContents {
  Strings libraries{};  ///< those of NVIDIA's that it links or opens and does not hold, as Linux calls them
  unsigned cuda = 0;    ///< the major version that it was built for; zero if it does not show one
  std::string framework{};  ///< the id of the library that it links
  std::string misfit{};     ///< why it cannot run with the hosts' driver or GPUs
  bool is_too_new = false;  ///< the misfit is one that an earlier release may not have
  /// It uses that library's C++ interface, and its metadata allows any later release.
  bool is_tied_to_release = false;
  bool has_older_strings = false;  ///< it passes std::string as it was before C++11
  bool has_newer_strings = false;  ///< it passes the std::string of C++11
  Strings framework_releases{};    ///< those that it has a library of its own for
  bool is_compiled = false;
  bool has_gpu_code = false;
  bool is_empty = false;
  bool compiles_when_run = false;
  Strings requirements{};  ///< as its metadata gives them

  [[nodiscard]] bool uses_gpu() const { return has_gpu_code || !libraries.empty(); }
};

struct SourceContents {
  bool has_cuda_code = false;  ///< and its build script knows of CUDA
  std::string framework{};     ///< the id of the library that its script compiles against
  Strings tools{};             ///< what it asks for in order to be built
  bool compiles_when_run = false;
};

}  // namespace envforge::plan
