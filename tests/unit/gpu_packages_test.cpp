#include "plan/gpu_requirements.h"
#include "support.h"

using namespace envforge;

namespace {

/// The stack and the builds of its GPU packages, or else the first error and its fix.
std::string outcome_for(const std::string& body, const std::string& driver, const std::string& gpu = "A100") {
  const plan::HostPlan plan =
      plan::make_plan(test::matrix(), test::read("name: x\n" + body), {test::machine(driver, {gpu})})
          .hosts.at(0);
  if (!plan.choice) return plan.findings.at(0).message + " | " + plan.findings.at(0).fix;
  std::string text = plan.choice->stack.summary();
  for (const plan::Reason& reason : plan.reasons) {
    if (reason.key == "package") text += "; " + reason.choice;
  }
  return text;
}

}  // namespace

TEST_CASE("a GPU package gets the build that goes with the stack") {
  CHECK_HAS(outcome_for("framework: pytorch 2.8.0\npip: [torchaudio]", "580"), "torchaudio<2.11");
  CHECK_HAS(outcome_for("framework: pytorch 2.16\npip: [torchaudio]", "580"), "torchaudio>=2.11.1");
  CHECK_HAS(outcome_for("framework: pytorch 2.7.1\npip: [torchcodec]", "580"), "torchcodec>=0.3,<0.6");
  CHECK_HAS(outcome_for("framework: pytorch\npip: [onnxruntime-gpu]", "550"), "onnxruntime-gpu>=1.19,<1.27");
  CHECK_HAS(outcome_for("pip: [numba-cuda]", "535"), "numba-cuda[cu12]");
  CHECK_HAS(outcome_for("pip: [cudf-cu13]", "580"), "cudf-cu13>=25.10");
  CHECK_HAS(outcome_for("pip: [cupy]", "580", "V100"), "cupy-cuda12x");
}

TEST_CASE("a GPU package chooses the CUDA and the framework") {
  CHECK_HAS(outcome_for("pip: [cupy-cuda11x]", "580"), "CUDA 11.8");
  CHECK_HAS(outcome_for("pip: [unheard-of-cu118]", "580"), "CUDA 11.8");
  CHECK_HAS(outcome_for("framework: pytorch 2.4.1\npip: [onnxruntime-gpu==1.17.1]", "580"), "CUDA 11.8");
  CHECK_HAS(outcome_for("pip: [vllm]", "535"), "PyTorch 2.10.0 (cu128)");
  CHECK_HAS(outcome_for("pip: [vllm]", "580"), "PyTorch 2.14.0 (cu130)");
  CHECK_HAS(outcome_for("pip: [vllm==0.8.5]", "580"), "PyTorch 2.6.0");
  CHECK_HAS(outcome_for("pip: [xformers]", "580"), "PyTorch 2.10.0");
}

TEST_CASE("a GPU package that cannot fit is refused with the reason") {
  CHECK_HAS(outcome_for("pip: [cupy-cuda13x]", "535", "V100"), "is built for CUDA 13 | ask for cupy-cuda12x");
  CHECK_HAS(outcome_for("framework: pytorch 2.8\npip: [torchaudio==2.11.0]", "580"), "needs PyTorch >=2.11");
  CHECK_HAS(outcome_for("pip: [flash-attn]", "580", "V100"), "needs compute capability >=8.0");
  CHECK_HAS(outcome_for("pip: [faiss-gpu-cu12]", "580", "H100"), "ask for faiss-gpu>=1.14");
  CHECK_HAS(outcome_for("cuda: none\npip: [onnxruntime-gpu]", "580"), "its build for the CPU is onnxruntime");
}

TEST_CASE("every GPU package of the tables is planned on the common drivers") {
  for (const plan::PackageFamily& family : test::matrix().gpu_packages().all()) {
    for (const char* driver : {"535", "550", "580"})
      CHECK_HAS(outcome_for("pip: [" + family.name + "]", driver), ", cuDNN ");
  }
}

TEST_CASE("several frameworks share one CUDA, or one stays on the CPU") {
  CHECK_HAS(outcome_for("framework: [pytorch 2.8, jax]", "580"),
            "PyTorch 2.8.0 (cu128), JAX 0.12.1 (cuda12), Python 3.13, CUDA 12.8");
  CHECK_HAS(outcome_for("framework: [pytorch>=2.7,<2.9, jax]", "580"), "PyTorch 2.8.0 (cu128), JAX");
  CHECK_HAS(outcome_for("pip: [torch==2.8.0, 'jax[cuda12]']", "580"), "JAX 0.12.1 (cuda12), PyTorch 2.8.0");
  CHECK_HAS(outcome_for("framework: pytorch >=2.7, <2.9, jax[cuda12,k8s]", "580"),
            "PyTorch 2.8.0 (cu128), JAX");
  CHECK_HAS(outcome_for("cuda: none\nframework: torch==2.8.0+cpu", "580"), "PyTorch 2.8.0 (cpu)");
  CHECK_HAS(outcome_for("framework: [pytorch 1.12, jax]", "580"), "needs CUDA 11.6, and JAX");
  CHECK_HAS(outcome_for("framework: pytorch 2.6\npip: [tensorflow-cpu, jax]", "580"),
            "PyTorch 2.6.0 (cu124), Python");
  CHECK_HAS(outcome_for("framework: [tensorflow 2.19, pytorch 2.8]\ncuda: none", "470", "K80"),
            "TensorFlow 2.19.1 (cpu), PyTorch 2.8.0 (cpu), Python 3.12, no CUDA");
  CHECK_HAS(test::refusal([] { test::read("name: x\ncuda: none\ntoolchain: true"); }),
            "2, m.yaml:3: `toolchain` needs CUDA");
}

TEST_CASE("a CUDA version is read from a package's name only where it is one") {
  for (const auto& [name, major] : {std::pair{"cupy-cuda12x", 12U},
                                    {"spconv-cu118", 11},
                                    {"mxnet-cu92", 9},
                                    {"cudf-cu13", 13},
                                    {"nvidia-curand", 0},
                                    {"py-cuda", 0},
                                    {"x-cu2", 0},
                                    {"lens-cut20", 0}})
    CHECK(plan::cuda_major_in(name) == major);
}
