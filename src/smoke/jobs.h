// The jobs of the smoke program. Each reports through protocol.h, and throws Failure if it fails.
#pragma once

#include <string>
#include <vector>

namespace envforge::smoke {

/// Library files by absolute path. `cudnn` may be empty.
struct Setup {
  std::string cudart;
  std::string cublas;
  std::string nvrtc;
  std::string cudnn;
  std::string kernels;  ///< their source
};

/// Loads `files`, asks for versions and compiles the kernels. Needs no GPU.
void audit(const Setup& setup, const std::vector<std::string>& files);
/// Lists the GPUs that CUDA shows, in its order.
void list_devices(const Setup& setup);
/// Compares each operation with the reference, then trains.
void train(const Setup& setup, int device);

}  // namespace envforge::smoke
