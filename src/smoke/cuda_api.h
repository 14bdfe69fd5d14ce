// Our own declarations of the CUDA calls that the smoke-train makes, so that envforge builds with no CUDA.
// Each is the same from CUDA 10 and cuDNN 7.6 on. tests/doubles checks them against NVIDIA's headers.
#pragma once

#include <cstddef>

namespace envforge::smoke::api {

using std::size_t;
using Handle = void*;    ///< any opaque handle or descriptor
using In = const void*;  ///< device memory that is read, or a pointer to a scaling factor on the host
using Out = void*;       ///< device memory that is written

struct AlgorithmChoice {
  int algorithm;
  int status;
  float time;
  size_t memory;
  int determinism;
  int math;
  int reserved[3];  // NOLINT(modernize-avoid-c-arrays)
};

constexpr int is_integrated = 18;
constexpr int capability_major = 75;
constexpr int capability_minor = 76;
constexpr int host_to_device = 1;
constexpr int device_to_host = 2;
constexpr int plain = 0;
constexpr int transposed = 1;
constexpr int blas_float32 = 0;
constexpr int blas_float16 = 2;
constexpr int blas_bfloat16 = 14;
constexpr int blas_tensor_math = 1;
constexpr int blas_tf32_math = 3;
constexpr int float32 = 0;
constexpr int float16 = 2;
constexpr int bfloat16 = 9;
constexpr int default_math = 0;
constexpr int tensor_math = 1;
constexpr int nchw = 0;
constexpr int cross_correlation = 1;
constexpr int fma_math = 3;
constexpr int relu_mode = 1;
constexpr int propagate_nan = 1;
constexpr int max_deterministic = 3;
constexpr int softmax_accurate = 1;
constexpr int softmax_instance = 0;
constexpr int forward_implicit_gemm = 0;
constexpr int forward_precomputed_gemm = 1;
constexpr int backward_algorithm_1 = 1;

// X(name, signature)
// clang-format off
#define ENVFORGE_CUDART_CALLS(X) \
  X(cudaDriverGetVersion, int(int*)) \
  X(cudaRuntimeGetVersion, int(int*)) \
  X(cudaGetDeviceCount, int(int*)) \
  X(cudaSetDevice, int(int)) \
  X(cudaDeviceGetAttribute, int(int*, int, int)) \
  X(cudaDeviceGetPCIBusId, int(char*, int, int)) \
  X(cudaMemGetInfo, int(size_t*, size_t*)) \
  X(cudaMalloc, int(void**, size_t)) \
  X(cudaFree, int(void*)) \
  X(cudaMemcpy, int(void*, const void*, size_t, int)) \
  X(cudaMallocHost, int(void**, size_t)) \
  X(cudaDeviceCanAccessPeer, int(int*, int, int)) \
  X(cudaDeviceEnablePeerAccess, int(int, unsigned)) \
  X(cudaMemcpyPeer, int(void*, int, const void*, int, size_t)) \
  X(cudaDeviceSynchronize, int()) \
  X(cudaGetErrorName, const char*(int))

#define ENVFORGE_DRIVER_CALLS(X) \
  X(cuGetErrorName, int(int, const char**)) \
  X(cuModuleLoadData, int(Handle*, const void*)) \
  X(cuModuleGetFunction, int(Handle*, Handle, const char*)) \
  X(cuLaunchKernel, int(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, \
                        void**, void**))

#define ENVFORGE_NVRTC_CALLS(X) \
  X(nvrtcVersion, int(int*, int*)) \
  X(nvrtcGetErrorString, const char*(int)) \
  X(nvrtcCreateProgram, int(Handle*, const char*, const char*, int, const char* const*, const char* const*)) \
  X(nvrtcCompileProgram, int(Handle, int, const char* const*)) \
  X(nvrtcGetProgramLogSize, int(Handle, size_t*)) \
  X(nvrtcGetProgramLog, int(Handle, char*)) \
  X(nvrtcGetPTXSize, int(Handle, size_t*)) \
  X(nvrtcGetPTX, int(Handle, char*)) \
  X(nvrtcGetCUBINSize, int(Handle, size_t*)) \
  X(nvrtcGetCUBIN, int(Handle, char*)) \
  X(nvrtcGetNumSupportedArchs, int(int*)) \
  X(nvrtcGetSupportedArchs, int(int*))

#define ENVFORGE_CUBLAS_CALLS(X) \
  X(cublasGetProperty, int(int, int*)) \
  X(cublasCreate_v2, int(Handle*)) \
  X(cublasSetMathMode, int(Handle, int)) \
  X(cublasDgemm_v2, int(Handle, int, int, int, int, int, const double*, const double*, int, const double*, int, \
                        const double*, double*, int)) \
  X(cublasSgemmEx, int(Handle, int, int, int, int, int, const float*, In, int, int, In, int, int, const float*, \
                       Out, int, int)) \
  X(cublasSgemm_v2, int(Handle, int, int, int, int, int, const float*, const float*, int, const float*, int, \
                        const float*, float*, int))

#define ENVFORGE_CUDNN_CALLS(X) \
  X(cudnnGetProperty, int(int, int*)) \
  X(cudnnGetCudartVersion, size_t()) \
  X(cudnnGetErrorString, const char*(int)) \
  X(cudnnCreate, int(Handle*)) \
  X(cudnnCreateTensorDescriptor, int(Handle*)) \
  X(cudnnCreateFilterDescriptor, int(Handle*)) \
  X(cudnnCreateConvolutionDescriptor, int(Handle*)) \
  X(cudnnCreateActivationDescriptor, int(Handle*)) \
  X(cudnnCreatePoolingDescriptor, int(Handle*)) \
  X(cudnnSetTensor4dDescriptor, int(Handle, int, int, int, int, int, int)) \
  X(cudnnSetFilter4dDescriptor, int(Handle, int, int, int, int, int, int)) \
  X(cudnnSetConvolution2dDescriptor, int(Handle, int, int, int, int, int, int, int, int)) \
  X(cudnnSetConvolutionMathType, int(Handle, int)) \
  X(cudnnSetActivationDescriptor, int(Handle, int, int, double)) \
  X(cudnnSetPooling2dDescriptor, int(Handle, int, int, int, int, int, int, int, int)) \
  X(cudnnGetConvolution2dForwardOutputDim, int(Handle, Handle, Handle, int*, int*, int*, int*)) \
  X(cudnnGetConvolutionForwardAlgorithm_v7, int(Handle, Handle, Handle, Handle, Handle, int, int*, AlgorithmChoice*)) \
  X(cudnnGetConvolutionBackwardDataAlgorithm_v7, int(Handle, Handle, Handle, Handle, Handle, int, int*, AlgorithmChoice*)) \
  X(cudnnGetConvolutionBackwardFilterAlgorithm_v7, int(Handle, Handle, Handle, Handle, Handle, int, int*, AlgorithmChoice*)) \
  X(cudnnGetConvolutionForwardWorkspaceSize, int(Handle, Handle, Handle, Handle, Handle, int, size_t*)) \
  X(cudnnGetConvolutionBackwardDataWorkspaceSize, int(Handle, Handle, Handle, Handle, Handle, int, size_t*)) \
  X(cudnnGetConvolutionBackwardFilterWorkspaceSize, int(Handle, Handle, Handle, Handle, Handle, int, size_t*)) \
  X(cudnnConvolutionForward, int(Handle, In, Handle, In, Handle, In, Handle, int, Out, size_t, In, Handle, Out)) \
  X(cudnnConvolutionBackwardData, int(Handle, In, Handle, In, Handle, In, Handle, int, Out, size_t, In, Handle, Out)) \
  X(cudnnConvolutionBackwardFilter, int(Handle, In, Handle, In, Handle, In, Handle, int, Out, size_t, In, Handle, Out)) \
  X(cudnnAddTensor, int(Handle, In, Handle, In, In, Handle, Out)) \
  X(cudnnConvolutionBackwardBias, int(Handle, In, Handle, In, In, Handle, Out)) \
  X(cudnnActivationForward, int(Handle, Handle, In, Handle, In, In, Handle, Out)) \
  X(cudnnActivationBackward, int(Handle, Handle, In, Handle, In, Handle, In, Handle, In, In, Handle, Out)) \
  X(cudnnPoolingForward, int(Handle, Handle, In, Handle, In, In, Handle, Out)) \
  X(cudnnPoolingBackward, int(Handle, Handle, In, Handle, In, Handle, In, Handle, In, In, Handle, Out)) \
  X(cudnnSoftmaxForward, int(Handle, int, int, In, Handle, In, In, Handle, Out))
// clang-format on

}  // namespace envforge::smoke::api
