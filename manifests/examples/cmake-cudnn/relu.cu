// Fills a tensor with a kernel of its own, and has cuDNN apply a ReLU to it.
#include <cudnn.h>

#include <cstdio>

__global__ void ramp(float* values) {
  values[threadIdx.x] = static_cast<float>(threadIdx.x) - 2;
}

int main() {
  std::printf("cuDNN %zu\n", cudnnGetVersion());
  float* values = nullptr;
  cudnnHandle_t cudnn = nullptr;
  if (cudaMalloc(&values, 4 * sizeof(float)) != cudaSuccess || cudnnCreate(&cudnn) != CUDNN_STATUS_SUCCESS) {
    std::puts("no GPU");
    return 1;
  }
  cudnnTensorDescriptor_t tensor = nullptr;
  cudnnActivationDescriptor_t relu = nullptr;
  cudnnCreateTensorDescriptor(&tensor);
  cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, 1, 4);
  cudnnCreateActivationDescriptor(&relu);
  cudnnSetActivationDescriptor(relu, CUDNN_ACTIVATION_RELU, CUDNN_NOT_PROPAGATE_NAN, 0);

  const float one = 1;
  const float zero = 0;
  float result[4] = {};
  ramp<<<1, 4>>>(values);
  cudnnActivationForward(cudnn, relu, &one, tensor, values, &zero, tensor, values);
  cudaMemcpy(result, values, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("%g %g %g %g\n", result[0], result[1], result[2], result[3]);
  return result[0] == 0 && result[3] == 1 ? 0 : 1;
}
