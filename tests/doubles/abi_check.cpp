// Holds envforge's own declarations, and so the doubles, to whichever of NVIDIA's headers are present.
// It only has to compile.
#include <type_traits>

#include "host/nvml_api.h"
#include "smoke/math_api.h"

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
static_assert(api::is_integrated == cudaDevAttrIntegrated);
static_assert(api::host_to_device == cudaMemcpyHostToDevice && api::device_to_host == cudaMemcpyDeviceToHost);

#if __has_include(<nvrtc.h>) && CUDA_VERSION >= 11020
#include <nvrtc.h>
ENVFORGE_NVRTC_CALLS(MATCHES)
#endif

#if __has_include(<cublas_v2.h>)
#include <cublas_v2.h>
ENVFORGE_CUBLAS_CALLS(MATCHES)
static_assert(api::plain == CUBLAS_OP_N && api::transposed == CUBLAS_OP_T);
static_assert(api::blas_float32 == CUDA_R_32F && api::blas_float16 == CUDA_R_16F &&
              api::blas_bfloat16 == CUDA_R_16BF);
static_assert(api::blas_tensor_math == CUBLAS_TENSOR_OP_MATH &&
              api::blas_tf32_math == CUBLAS_TF32_TENSOR_OP_MATH);
#endif

#if __has_include(<cufft.h>)
#include <cufft.h>
ENVFORGE_CUFFT_CALLS(MATCHES)
static_assert(api::fft_complex_to_complex == CUFFT_C2C && api::fft_forward == CUFFT_FORWARD);
static_assert(CUFFT_ALLOC_FAILED == 2 && CUFFT_INTERNAL_ERROR == 5 && CUFFT_EXEC_FAILED == 6);
#endif

#if __has_include(<curand.h>)
#include <curand.h>
ENVFORGE_CURAND_CALLS(MATCHES)
static_assert(api::philox_generator == CURAND_RNG_PSEUDO_PHILOX4_32_10);
static_assert(CURAND_STATUS_ALLOCATION_FAILED == 102 && CURAND_STATUS_LAUNCH_FAILURE == 201 &&
              CURAND_STATUS_ARCH_MISMATCH == 204);
#endif

#if __has_include(<cusparse.h>)
#include <cusparse.h>
ENVFORGE_CUSPARSE_CALLS(MATCHES)
static_assert(api::index_32_bits == CUSPARSE_INDEX_32I && api::zero_based == CUSPARSE_INDEX_BASE_ZERO &&
              api::default_algorithm == CUSPARSE_SPMV_ALG_DEFAULT &&
              api::plain == CUSPARSE_OPERATION_NON_TRANSPOSE);
static_assert(CUSPARSE_STATUS_ALLOC_FAILED == 2 && CUSPARSE_STATUS_ARCH_MISMATCH == 4 &&
              CUSPARSE_STATUS_INTERNAL_ERROR == 7);
#endif

#if __has_include(<cusolverDn.h>)
#include <cusolverDn.h>
ENVFORGE_CUSOLVER_CALLS(MATCHES)
static_assert(CUSOLVER_STATUS_ALLOC_FAILED == 2 && CUSOLVER_STATUS_ARCH_MISMATCH == 4 &&
              CUSOLVER_STATUS_INTERNAL_ERROR == 7);
#endif

#if __has_include(<nccl.h>)
#include <nccl.h>
ENVFORGE_NCCL_CALLS(MATCHES)
static_assert(api::nccl_float32 == ncclFloat32 && api::nccl_sum == ncclSum);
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
static_assert(api::default_math == CUDNN_DEFAULT_MATH);
static_assert(api::float16 == CUDNN_DATA_HALF && api::tensor_math == CUDNN_TENSOR_OP_MATH &&
              api::forward_precomputed_gemm == CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM);
#if CUDNN_VERSION >= 8100
static_assert(api::bfloat16 == CUDNN_DATA_BFLOAT16);
#endif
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
ENVFORGE_NVML_HEALTH_CALLS(X)
#ifdef nvmlTemperature_v1
ENVFORGE_NVML_NEWER_CALLS(X)
static_assert(Temperature().version == nvmlTemperature_v1 && Temperature().sensor == NVML_TEMPERATURE_GPU &&
              offsetof(Temperature, celsius) == offsetof(nvmlTemperature_t, temperature));
#endif
static_assert(sizeof(ConfidentialState) == sizeof(nvmlConfComputeSystemState_t) &&
              offsetof(ConfidentialState, feature) == offsetof(nvmlConfComputeSystemState_t, ccFeature));
static_assert(not_supported == NVML_ERROR_NOT_SUPPORTED && no_permission == NVML_ERROR_NO_PERMISSION &&
              no_such_function == NVML_ERROR_FUNCTION_NOT_FOUND && gpu_is_lost == NVML_ERROR_GPU_IS_LOST &&
              reset_required == NVML_ERROR_RESET_REQUIRED &&
              blocked_by_system == NVML_ERROR_OPERATING_SYSTEM);
static_assert(multiprocessor_clock == NVML_CLOCK_SM && gpu_sensor == NVML_TEMPERATURE_GPU &&
              slowdown_threshold == NVML_TEMPERATURE_THRESHOLD_SLOWDOWN);
static_assert(corrected_errors == NVML_MEMORY_ERROR_TYPE_CORRECTED &&
              uncorrected_errors == NVML_MEMORY_ERROR_TYPE_UNCORRECTED &&
              since_driver_start == NVML_VOLATILE_ECC);
static_assert(power_cap == nvmlClocksThrottleReasonSwPowerCap &&
              hardware_slowdown == nvmlClocksThrottleReasonHwSlowdown &&
              software_thermal_slowdown == nvmlClocksThrottleReasonSwThermalSlowdown &&
              hardware_thermal_slowdown == nvmlClocksThrottleReasonHwThermalSlowdown &&
              power_brake == nvmlClocksThrottleReasonHwPowerBrakeSlowdown);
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
