// What `check` builds with an environment's nvcc. It prints "ok" once the GPU has given the right numbers.
#include <cstdio>
#include <vector>
#ifdef WITH_CUDNN
#include <cudnn.h>
#endif

__global__ void square(int* values) {
  values[threadIdx.x] = static_cast<int>(threadIdx.x * threadIdx.x);
}

int main() {
#ifdef WITH_CUDNN
  if (cudnnGetVersion() != CUDNN_VERSION)
    return std::puts("cudnn.h and libcudnn are of different versions"), 1;
#endif
  constexpr int count = 64;
  std::vector<int> values(count);
  int* on_gpu = nullptr;
  cudaError_t status = cudaMalloc(&on_gpu, count * sizeof(int));
  if (status == cudaSuccess) {
    square<<<1, count>>>(on_gpu);
    status = cudaGetLastError();
  }
  if (status == cudaSuccess)
    status = cudaMemcpy(values.data(), on_gpu, count * sizeof(int), cudaMemcpyDeviceToHost);
  if (status != cudaSuccess) return std::puts(cudaGetErrorName(status)), 1;
  for (int i = 0; i < count; ++i) {
    if (values[i] != i * i) return std::puts("wrong-result"), 1;
  }
  std::puts("ok");
}
