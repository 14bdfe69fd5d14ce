// How each source supplies each part of CUDA.
#pragma once

#include "plan/candidate.h"
#include "plan/matrix.h"
#include "plan/sonames.h"
#include "resolve/solver.h"

namespace envforge {

using Components = std::vector<const plan::Component*>;

/// The parts of the toolkit to take. libdevice is always taken too: it comes with the compiler before CUDA
/// 13, and with NVVM from then on.
struct ToolkitNeed {
  Version cuda;
  Components components;
  bool ptxas = false;
  bool toolchain = false;  ///< nvcc, and the components' headers
};

Result<Packages> toolkit_from_conda(Solver& solver, const ToolkitNeed& need, const Platform& platform);
/// cuDNN or NCCL without the toolkit that it depends on. `spec` is a conda spec.
Result<Packages> library_from_conda(Solver& solver, const std::string& spec, const Version& cuda,
                                    const Platform& platform);

Result<Packages> forward_compat_from_conda(Solver& solver, const plan::ForwardCompatRow& release,
                                           const Platform& platform);
/// The parts of another CUDA that have these libraries, with what they load. None of them is cuDNN's.
Result<Packages> second_cuda_from_conda(Solver& solver, const std::vector<plan::Soname>& libraries,
                                        const Version& cuda, const Platform& platform);
/// `releases` are tried newest first. Components that the index lacks are reported and left out.
Result<Packages> toolkit_from_nvidia(Solver& solver, const ToolkitNeed& need, const plan::CudaRow& releases,
                                     const Platform& platform);
Result<Packages> cudnn_from_nvidia(Solver& solver, const Version& cudnn, const Version& cuda,
                                   const Platform& platform);

/// nvcc and the runtime's development files, beside libraries that come from elsewhere.
Result<Packages> nvcc_from_conda(Solver& solver, const Version& cuda, const Platform& platform);
Result<Packages> nvcc_from_nvidia(Solver& solver, const Version& cuda, const plan::CudaRow& releases,
                                  const Platform& platform);
/// This works only from CUDA 13 on. Earlier wheels of that name have only ptxas.
std::string nvcc_wheels(const Version& cuda);
Result<Packages> host_compiler(Solver& solver, const Version& gcc, const Platform& platform);

/// Whether a source has nvcc for the stack's CUDA.
inline bool can_have_toolchain(const plan::Candidate& candidate) {
  return !candidate.stack.cuda.empty() && !candidate.cuda->gcc.empty();
}

/// These give pip requirements, which are solved together with the rest.
Strings toolkit_wheels(const ToolkitNeed& need, const plan::CudaRow& releases);
std::string cudnn_wheel(const Version& cudnn, const Version& cuda);
std::string component_wheel(const plan::Component& component, const Version& cuda);

/// Whether a wheel is one of NVIDIA's libraries or tools, which belong in the store.
bool is_cuda_wheel(const Package& package);
/// Gives "nvidia-cublas" for nvidia-cublas-cu12.
std::string without_cuda_suffix(const std::string& wheel_name);

}  // namespace envforge
