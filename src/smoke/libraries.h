// The CUDA libraries as tables of calls, each of which throws Failure unless it succeeds.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <map>
#include <stdexcept>

#include "os/shared_library.h"
#include "smoke/math_api.h"
#include "util/target.h"

namespace envforge::smoke {

/// `name` is the library's own name for the status, or one of ours in lower case.
struct Failure : std::runtime_error {
  Failure(std::string failure_name, const std::string& detail)
      : std::runtime_error(detail), name(std::move(failure_name)) {}
  std::string name;
};

struct Library {
  explicit Library(const std::string& file) : path(file), handle(file) {
    if (!handle) throw Failure("cannot-load", handle.error());
  }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  virtual ~Library() = default;
  [[nodiscard]] virtual std::string status_name(int status) const = 0;

  std::string path;
  SharedLibrary handle;
};

template <class Signature>
class Call;

template <class Result, class... Parameters>
class Call<Result(Parameters...)> {
 public:
  Call(const Library* library, const char* name)
      : library_(library), name_(name), function_(library->handle.find<Result(Parameters...)>(name)) {}
  [[nodiscard]] bool exists() const { return function_ != nullptr; }

  /// For calls whose result is not a status, or may be a failure.
  [[nodiscard]] Result attempt(Parameters... arguments) const {
    if (!exists()) throw Failure("no-symbol", fmt::format("{} has no {}", library_->path, name_));
    return function_(arguments...);
  }

  void operator()(Parameters... arguments) const {
    if (const int status = attempt(arguments...); status != 0)
      throw Failure(library_->status_name(status), fmt::format("{} returned {}", name_, status));
  }

 private:
  const Library* library_;
  const char* name_;
  Result (*function_)(Parameters...);
};

namespace api {

#define X(name, ...) Call<__VA_ARGS__> name{this, #name};

struct Cudart : Library {
  using Library::Library;
  ENVFORGE_CUDART_CALLS(X)
  [[nodiscard]] std::string status_name(int status) const override {
    return cudaGetErrorName.attempt(status);
  }
};

constexpr const char* driver_file = on_windows ? "nvcuda.dll" : "libcuda.so.1";

struct Driver : Library {
  using Library::Library;
  ENVFORGE_DRIVER_CALLS(X)
  [[nodiscard]] std::string status_name(int status) const override {
    const char* name = nullptr;
    return cuGetErrorName.attempt(status, &name) == 0 && name != nullptr ? name : "CUDA_ERROR_UNKNOWN";
  }
};

struct Nvrtc : Library {
  using Library::Library;
  ENVFORGE_NVRTC_CALLS(X)
  [[nodiscard]] std::string status_name(int status) const override {
    return nvrtcGetErrorString.attempt(status);
  }
};

struct Cublas : Library {
  using Library::Library;
  ENVFORGE_CUBLAS_CALLS(X)
  // cuBLAS names its statuses only from CUDA 11.4 on.
  [[nodiscard]] std::string status_name(int status) const override {
    switch (status) {
      case 1: return "CUBLAS_STATUS_NOT_INITIALIZED";
      case 3: return "CUBLAS_STATUS_ALLOC_FAILED";
      case 8: return "CUBLAS_STATUS_ARCH_MISMATCH";
      case 13: return "CUBLAS_STATUS_EXECUTION_FAILED";
      case 15: return "CUBLAS_STATUS_NOT_SUPPORTED";
      default: return fmt::format("CUBLAS_STATUS_{}", status);
    }
  }
};

struct Cudnn : Library {
  using Library::Library;
  ENVFORGE_CUDNN_CALLS(X)
  [[nodiscard]] std::string status_name(int status) const override {
    return cudnnGetErrorString.attempt(status);
  }
};

/// These libraries have no call that names a status, or none in their older releases.
inline std::string name_status(const char* prefix, int status, const std::map<int, const char*>& names) {
  return prefix + (names.contains(status) ? names.at(status) : std::to_string(status));
}

struct Cufft : Library {
  using Library::Library;
  ENVFORGE_CUFFT_CALLS(X)
  [[nodiscard]] std::string status_name(int status) const override {
    return name_status("CUFFT_", status, {{2, "ALLOC_FAILED"}, {5, "INTERNAL_ERROR"}, {6, "EXEC_FAILED"}});
  }
};

struct Curand : Library {
  using Library::Library;
  ENVFORGE_CURAND_CALLS(X)
  [[nodiscard]] std::string status_name(int status) const override {
    return name_status("CURAND_STATUS_", status,
                       {{102, "ALLOCATION_FAILED"}, {201, "LAUNCH_FAILURE"}, {204, "ARCH_MISMATCH"}});
  }
};

struct Cusolver : Library {
  using Library::Library;
  ENVFORGE_CUSOLVER_CALLS(X)
  [[nodiscard]] std::string status_name(int status) const override {
    return name_status(
        "CUSOLVER_STATUS_", status,
        {{1, "NOT_INITIALIZED"}, {2, "ALLOC_FAILED"}, {4, "ARCH_MISMATCH"}, {7, "INTERNAL_ERROR"}});
  }
};

struct Cusparse : Library {
  using Library::Library;
  ENVFORGE_CUSPARSE_CALLS(X)
  [[nodiscard]] std::string status_name(int status) const override {
    return name_status(
        "CUSPARSE_STATUS_", status,
        {{1, "NOT_INITIALIZED"}, {2, "ALLOC_FAILED"}, {4, "ARCH_MISMATCH"}, {7, "INTERNAL_ERROR"}});
  }
};

struct Nccl : Library {
  using Library::Library;
  ENVFORGE_NCCL_CALLS(X)
  [[nodiscard]] std::string status_name(int status) const override {
    return std::string("NCCL: ") + ncclGetErrorString.attempt(status);
  }
};

#undef X

}  // namespace api
}  // namespace envforge::smoke
