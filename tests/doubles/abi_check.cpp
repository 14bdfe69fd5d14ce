// Holds envforge's own declarations, and so the doubles, to whichever of NVIDIA's headers are present.
// It only has to compile.
#include <type_traits>

#include "host/nvml_api.h"
#include "smoke/cuda_api.h"

namespace api = envforge::smoke::api;
using api::AlgorithmChoice, api::Handle, api::In, api::Out;

/// A type as the calling convention sees it: enums are ints, and a pointer to any record is an address.
template <class T>
struct Abi {
  using type = std::conditional_t<std::is_enum_v<T>, int, std::conditional_t<std::is_class_v<T>, void, T>>;
};
template <class T>
struct Abi<T*> {
  using type = typename Abi<std::remove_const_t<T>>::type*;
};
template <class Result, class... Parameters>
struct Abi<Result(Parameters...)> {
  using type = typename Abi<Result>::type(typename Abi<Parameters>::type...);
};

#define MATCHES(name, ...) \
  static_assert(std::is_same_v<Abi<decltype(name)>::type, Abi<__VA_ARGS__>::type>, #name);

#if __has_include(<cuda_runtime_api.h>) && __has_include(<crt/host_defines.h>)
#include <cuda.h>
#include <cuda_runtime_api.h>
ENVFORGE_CUDART_CALLS(MATCHES)
ENVFORGE_DRIVER_CALLS(MATCHES)
static_assert(api::capability_major == cudaDevAttrComputeCapabilityMajor &&
              api::capability_minor == cudaDevAttrComputeCapabilityMinor);
static_assert(api::host_to_device == cudaMemcpyHostToDevice && api::device_to_host == cudaMemcpyDeviceToHost);

#if __has_include(<nvrtc.h>) && CUDA_VERSION >= 11020
#include <nvrtc.h>
ENVFORGE_NVRTC_CALLS(MATCHES)
#endif

#if __has_include(<cublas_v2.h>)
#include <cublas_v2.h>
ENVFORGE_CUBLAS_CALLS(MATCHES)
static_assert(api::plain == CUBLAS_OP_N && api::transposed == CUBLAS_OP_T);
#endif

#if __has_include(<cudnn.h>)
#include <cudnn.h>
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
ENVFORGE_CUDNN_CALLS(MATCHES)
static_assert(api::float32 == CUDNN_DATA_FLOAT && api::nchw == CUDNN_TENSOR_NCHW &&
              api::cross_correlation == CUDNN_CROSS_CORRELATION);
static_assert(api::relu_mode == CUDNN_ACTIVATION_RELU && api::propagate_nan == CUDNN_PROPAGATE_NAN &&
              api::max_deterministic == CUDNN_POOLING_MAX_DETERMINISTIC);
static_assert(api::softmax_accurate == CUDNN_SOFTMAX_ACCURATE &&
              api::softmax_instance == CUDNN_SOFTMAX_MODE_INSTANCE);
static_assert(api::forward_implicit_gemm == CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM);
static_assert(api::backward_algorithm_1 == CUDNN_CONVOLUTION_BWD_DATA_ALGO_1 &&
              api::backward_algorithm_1 == CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1);
static_assert(sizeof(api::AlgorithmChoice) == sizeof(cudnnConvolutionFwdAlgoPerf_t) &&
              sizeof(api::AlgorithmChoice) == sizeof(cudnnConvolutionBwdDataAlgoPerf_t) &&
              sizeof(api::AlgorithmChoice) == sizeof(cudnnConvolutionBwdFilterAlgoPerf_t) &&
              offsetof(api::AlgorithmChoice, status) == offsetof(cudnnConvolutionFwdAlgoPerf_t, status));
#if CUDNN_MAJOR >= 8
static_assert(api::fma_math == CUDNN_FMA_MATH);
#endif
#endif
#endif

#if __has_include(<nvml.h>)
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>
namespace envforge::host::nvml {
#define X(name, ...) MATCHES(nvml##name, __VA_ARGS__)
ENVFORGE_NVML_CALLS(X)
static_assert(sizeof(Memory) == sizeof(nvmlMemory_t) &&
              offsetof(Memory, free) == offsetof(nvmlMemory_t, free));
static_assert(sizeof(Pci) == sizeof(nvmlPciInfo_t) &&
              offsetof(Pci, bus_id) == offsetof(nvmlPciInfo_t, busId));
static_assert(sizeof(Process) == sizeof(nvmlProcessInfo_v2_t) &&
              offsetof(Process, gpu_instance) == sizeof(nvmlProcessInfo_v1_t));
static_assert(sizeof(Utilization) == sizeof(nvmlUtilization_t) &&
              offsetof(Utilization, gpu) == offsetof(nvmlUtilization_t, gpu));
static_assert(driver_not_loaded == NVML_ERROR_DRIVER_NOT_LOADED &&
              version_mismatch == NVML_ERROR_LIB_RM_VERSION_MISMATCH);
}  // namespace envforge::host::nvml
#endif
