// An operator that doubles a tensor on the GPU.
#include <ATen/core/Tensor.h>
#include <Python.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

__global__ void double_each(float* values, int64_t count) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) values[i] *= 2;
}

at::Tensor twice(const at::Tensor& input) {
  const c10::cuda::CUDAGuard guard(input.device());
  at::Tensor output = input.clone(at::MemoryFormat::Contiguous);
  double_each<<<output.numel() / 256 + 1, 256, 0, c10::cuda::getCurrentCUDAStream()>>>(
      output.data_ptr<float>(), output.numel());
  return output;
}

TORCH_LIBRARY(twice, library) {
  library.def("twice(Tensor input) -> Tensor");
  library.impl("twice", c10::DispatchKey::CUDA, &twice);
}

// Importing the module is what registers the operator.
PyMODINIT_FUNC PyInit_twice() {
  static PyModuleDef module = {PyModuleDef_HEAD_INIT, "twice", nullptr, -1};
  return PyModule_Create(&module);
}
