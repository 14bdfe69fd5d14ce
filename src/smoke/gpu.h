#pragma once

#include <array>
#include <vector>

#include "smoke/jobs.h"
#include "smoke/libraries.h"

namespace envforge::smoke {

/// A context on one GPU. The process ends soon after, so nothing is freed.
class Gpu {
 public:
  Gpu(const Setup& setup, int device);

  /// Makes it the GPU that later calls go to.
  void select() const { cudart.cudaSetDevice(index); }
  [[nodiscard]] int attribute(int which) const;

  template <class Value>
  [[nodiscard]] Value* allocate(std::size_t count) const {
    void* pointer = nullptr;
    cudart.cudaMalloc(&pointer, count * sizeof(Value));
    return static_cast<Value*>(pointer);
  }
  template <class Value>
  [[nodiscard]] Value* upload(const std::vector<Value>& values) const {
    auto* pointer = allocate<Value>(values.size());
    cudart.cudaMemcpy(pointer, values.data(), values.size() * sizeof(Value), api::host_to_device);
    return pointer;
  }
  template <class Value>
  [[nodiscard]] std::vector<Value> download(const Value* pointer, std::size_t count) const {
    std::vector<Value> values(count);
    cudart.cudaDeviceSynchronize();
    cudart.cudaMemcpy(values.data(), pointer, count * sizeof(Value), api::device_to_host);
    return values;
  }

  const api::Cudart cudart;
  const int index;
  int capability = 0;
  std::size_t free_memory = 0;
  std::size_t total_memory = 0;
};

/// Kernels that NVRTC has compiled for a GPU, and the driver has loaded.
class Kernels {
 public:
  Kernels(const Setup& setup, const std::string& source, const Gpu& gpu, bool as_ptx = false);

  /// Every kernel takes its number of threads first.
  template <class... Arguments>
  void launch(const char* name, int threads, Arguments... arguments) const {
    constexpr unsigned block = 128;
    api::Handle kernel = nullptr;
    driver_.cuModuleGetFunction(&kernel, module_, name);
    std::array<void*, sizeof...(Arguments) + 1> pointers{&threads, &arguments...};
    driver_.cuLaunchKernel(kernel, (static_cast<unsigned>(threads) + block - 1) / block, 1, 1, block, 1, 1, 0,
                           nullptr, pointers.data(), nullptr);
  }

 private:
  const api::Driver driver_{api::driver_file};
  api::Handle module_ = nullptr;
};

}  // namespace envforge::smoke
