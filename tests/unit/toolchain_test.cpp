#include "layout/toolchain.h"

#include "support.h"

namespace envforge::test {

TEST_CASE("a GPU that nvcc does not know gets its family's code, or else PTX") {
  const GpuCode code = code_for({61, 86, 89, 90, 120}, {52, 60, 61, 80, 86, 87});
  CHECK(arch_list(code.sass) == "6.1 8.6");
  CHECK(arch_list(code.ptx) == "8.6");
}

TEST_CASE("a setting becomes the variable of each row's own framework") {
  const manifest::Manifest manifest = read(
      "{name: a, settings: {memory_growth: true, async_allocator: true}, matrix: [{framework: tensorflow}, "
      "{framework: pytorch}, {framework: jax, settings: {memory_growth: false}}]}");
  CHECK(manifest.rows[0].env ==
        Environ{{"TF_FORCE_GPU_ALLOW_GROWTH", "true"}, {"TF_GPU_ALLOCATOR", "cuda_malloc_async"}});
  CHECK(manifest.rows[1].env == Environ{{"PYTORCH_CUDA_ALLOC_CONF", "backend:cudaMallocAsync"}});
  CHECK(manifest.rows[2].env ==
        Environ{{"XLA_PYTHON_CLIENT_PREALLOCATE", "true"}, {"XLA_PYTHON_CLIENT_ALLOCATOR", "cuda_async"}});
}

}  // namespace envforge::test
