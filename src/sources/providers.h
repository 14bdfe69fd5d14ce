// How each source supplies each part of CUDA. Each function throws Unavailable if its source cannot.
#pragma once

#include "sources/clients.h"

namespace envforge::sources {

using Components = std::vector<const plan::Component*>;

/// What to take of the toolkit, besides libdevice. That comes with the compiler before CUDA 13, and with NVVM
/// since.
struct ToolkitNeed {
  Version cuda;
  Components components;
  bool ptxas = false;
  bool toolchain = false;  ///< nvcc, and the components' headers
};

lock::Packages toolkit_from_conda(const Clients& clients, const ToolkitNeed& need, const Version& glibc);
/// cuDNN or NCCL without the toolkit that it depends on. `spec` is a conda spec.
lock::Packages library_from_conda(const Clients& clients, const std::string& spec, const Version& cuda,
                                  const Version& glibc);

/// `releases` are tried newest first. Components that the index lacks are reported and left out.
lock::Packages toolkit_from_nvidia(const Clients& clients, const ToolkitNeed& need,
                                   const plan::CudaRow& releases);
lock::Packages cudnn_from_nvidia(const Clients& clients, const Version& cudnn, const Version& cuda);

/// Under NVIDIA's folder of a mirror, in the order in which they are tried.
Strings cuda_index_paths(const Version& cuda, const plan::CudaRow& releases);
Strings cudnn_index_paths(const Version& cudnn);

/// nvcc and the runtime's development files, beside libraries that come from elsewhere.
lock::Packages nvcc_from_conda(const Clients& clients, const Version& cuda, const Version& glibc);
lock::Packages nvcc_from_nvidia(const Clients& clients, const Version& cuda, const plan::CudaRow& releases);
/// From CUDA 13 on. Earlier wheels of that name hold ptxas alone.
std::string nvcc_wheels(const Version& cuda);
lock::Packages host_compiler(const Clients& clients, const Version& gcc, const Version& glibc);

/// These give pip requirements, which are solved together with the rest.
Strings toolkit_wheels(const ToolkitNeed& need, const plan::CudaRow& releases);
std::string cudnn_wheel(const Version& cudnn, const Version& cuda);
std::string component_wheel(const plan::Component& component, const Version& cuda);

/// Whether a wheel is one of NVIDIA's libraries or tools, which belong in the store.
bool is_cuda_wheel(const lock::Package& package);
/// "nvidia-cublas" for nvidia-cublas-cu12.
std::string without_cuda_suffix(const std::string& wheel_name);

}  // namespace envforge::sources
