#pragma once

#include "smoke/device.h"

namespace envforge::smoke {

/// Runs every operation with cuBLAS and kernels/smoke.cu. If there is a cuDNN, it is used first for the
/// operations that it has.
class KernelLayers {
 public:
  /// `image` is the compiled kernels.
  KernelLayers(const api::Driver& driver, const api::Cublas& cublas, const std::string& image,
               const DeviceMemory& memory);
  void run(Op op) const;

 private:
  template <class... Arguments>
  void launch(const char* name, int threads, Arguments... arguments) const;
  /// out (m by n) = a (m by k) times b (k by n), all column-major, each operand transposed first if asked.
  void multiply(Tensor out, int m, int n, int k, int a_op, Tensor a, int b_op, Tensor b) const;

  const api::Driver& driver_;
  const api::Cublas& cublas_;
  const DeviceMemory& memory_;
  api::Handle module_ = nullptr;
  api::Handle handle_ = nullptr;
};

}  // namespace envforge::smoke
