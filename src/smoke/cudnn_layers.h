#pragma once

#include "smoke/device.h"
#include "smoke/precision.h"

namespace envforge::smoke {

/// The network's shapes as cuDNN descriptors. Making them needs no GPU.
struct Descriptors {
  explicit Descriptors(const api::Cudnn& cudnn, const Precision& precision = fp32);

  api::Handle images = nullptr;
  api::Handle maps = nullptr;
  api::Handle pooled = nullptr;
  api::Handle bias = nullptr;
  api::Handle scores = nullptr;
  api::Handle filter = nullptr;
  api::Handle convolution = nullptr;
  api::Handle activation = nullptr;
  api::Handle pooling = nullptr;
  int math;  ///< the convolution's math type
};

/// cuDNN offers an algorithm for one math type, and it may not work with another.
struct Algorithm {
  int id;
  int math;
};

class CudnnLayers {
 public:
  CudnnLayers(const api::Cudnn& cudnn, DeviceMemory& memory, const Precision& precision = fp32);
  /// Returns false if cuDNN does not have this operation.
  [[nodiscard]] bool run(Op op) const;

  // These three are all that works in a lower precision.
  void convolve(api::In images, api::In filter, api::Out maps) const;
  void filter_gradient(api::In images, api::In d_maps, api::Out d_filter) const;
  void input_gradient(api::In filter, api::In d_maps, api::Out d_images) const;

 private:
  /// Gives the convolution the algorithm's math type, and returns its id.
  [[nodiscard]] int prepare(const Algorithm& algorithm) const;

  const api::Cudnn& cudnn_;
  const DeviceMemory& memory_;
  api::Handle handle_ = nullptr;
  Descriptors shapes_;
  Algorithm forward_{api::forward_implicit_gemm, shapes_.math};
  Algorithm backward_data_{api::backward_algorithm_1, shapes_.math};
  Algorithm backward_filter_{api::backward_algorithm_1, shapes_.math};
  std::size_t workspace_size_ = 0;
  void* workspace_ = nullptr;
};

}  // namespace envforge::smoke
