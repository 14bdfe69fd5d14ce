#pragma once

#include "smoke/device.h"

namespace envforge::smoke {

/// The network's shapes as cuDNN descriptors. Making them needs no GPU.
struct Descriptors {
  explicit Descriptors(const api::Cudnn& cudnn);

  api::Handle images = nullptr;
  api::Handle maps = nullptr;
  api::Handle pooled = nullptr;
  api::Handle bias = nullptr;
  api::Handle scores = nullptr;
  api::Handle filter = nullptr;
  api::Handle convolution = nullptr;
  api::Handle activation = nullptr;
  api::Handle pooling = nullptr;
};

class CudnnLayers {
 public:
  CudnnLayers(const api::Cudnn& cudnn, DeviceMemory& memory);
  /// Returns false if cuDNN does not have this operation.
  [[nodiscard]] bool run(Op op) const;

 private:
  const api::Cudnn& cudnn_;
  const DeviceMemory& memory_;
  api::Handle handle_ = nullptr;
  Descriptors shapes_;
  int forward_ = api::forward_implicit_gemm;
  int backward_data_ = api::backward_algorithm_1;
  int backward_filter_ = api::backward_algorithm_1;
  std::size_t workspace_size_ = 0;
  void* workspace_ = nullptr;
};

}  // namespace envforge::smoke
