#include "plan/cover.h"
#include "plan/holding.h"
#include "support.h"

using namespace envforge;
using test::machine;

namespace {

plan::Plan plan_for(const std::string& keys, const std::vector<host::Host>& hosts,
                    const Stack* previous = nullptr) {
  return plan::make_plan(test::matrix(), test::read("{name: x, " + keys + "}"), hosts, previous);
}

/// "STACK; warning-cause" or "refused; error-cause; first suggestion".
std::string outcome(const std::string& keys, const std::string& driver, const Strings& gpus) {
  const plan::HostPlan plan = plan_for(keys, {machine(driver, gpus)}).hosts.at(0);
  Strings parts{plan.choice ? plan.choice->stack.summary() : "refused"};
  for (const Finding& finding : plan.findings) {
    if (finding.severity != Severity::info && !has(parts, name_of(finding.cause)))
      parts.emplace_back(name_of(finding.cause));
  }
  if (!plan.suggestions.empty()) parts.push_back(plan.suggestions[0].text());
  return join(parts, "; ");
}

}  // namespace

TEST_CASE("the tested combination comes first") {
  CHECK(outcome("framework: tf 2.12", "535", {"3090"}) ==
        "TensorFlow 2.12.1, Python 3.11, CUDA 11.8, cuDNN 8.6.0");
  CHECK(outcome("framework: tf 2.5.0, cudnn: 8.1.0.77", "", {}) ==
        "TensorFlow 2.5.0, Python 3.9, CUDA 11.2, cuDNN 8.1.0.77");
  CHECK(outcome("framework: tf 2.5, python: 3.6", "", {}) ==
        "TensorFlow 2.5.2, Python 3.6, CUDA 11.2, cuDNN 8.1.0");
  // No source has the cuDNN 7.4 that it was tested with.
  CHECK(outcome("framework: tf 1.14, python: 3.7.9", "418.39", {"1080 Ti"}) ==
        "TensorFlow 1.14.0, Python 3.7.9, CUDA 10.0, cuDNN 7.6.5");
}

TEST_CASE("Pascal stays on CUDA 12 and cuDNN 9.10, whatever the driver allows") {
  CHECK(outcome("", "580.95.05", {"1080 Ti"}) == "CUDA 12.9, cuDNN 9.10.2");
  CHECK(outcome("", "580.95.05", {"1080 Ti", "5090"}) == "CUDA 12.9, cuDNN 9.10.2");
  CHECK(outcome("framework: tf 2.21", "580", {"1080 Ti"}) ==
        "TensorFlow 2.21.0, Python 3.13, CUDA 12.5, cuDNN 9.3.0");
  CHECK(outcome("framework: jax 0.8", "580", {"1080 Ti"}) ==
        "JAX 0.8.3 (cuda12), Python 3.13, CUDA 12.9, cuDNN 9.10.2");
  CHECK(outcome("cuda: 13", "580", {"1080 Ti"}) == "refused; gpu-unsupported; set `cuda: 12.9`");
  CHECK(outcome("cuda: 12.9", "590", {"1080 Ti"}) == "refused; gpu-unsupported; install driver 580.95.05");
}

TEST_CASE("an old GPU is not blamed for a newer release that fits it") {
  const manifest::Manifest manifest = test::read("{name: x, framework: torch}");
  const host::Host host = machine("535.183.01", {"1080 Ti"});
  const Choice choice = plan::make_plan(test::matrix(), manifest, {host}).hosts.at(0).choice.value();
  const std::vector<plan::Hold> holds = plan::find_holds(test::matrix(), manifest, choice, host).at(0).holds;
  REQUIRE(holds.size() == 2);
  CHECK((holds[0].by == plan::Hold::By::index && holds[0].newer == Version("2.14.1")));
  CHECK(holds[1].by == plan::Hold::By::gpu);
}

TEST_CASE("PyPI's PyTorch is preferred, and a newer build is mentioned") {
  CHECK(outcome("framework: torch", "580", {"1080 Ti"}) ==
        "PyTorch 2.7.1 (cu126), Python 3.13, CUDA 12.6, cuDNN 9.5.1");
  CHECK_HAS(plan_for("framework: torch", {machine("580", {"1080 Ti"})}).hosts[0].reasons[0].why,
            "2.14.1 is newer, but its build for this machine is not on PyPI");
  CHECK(outcome("framework: torch 2.11", "580", {"1080 Ti"}) ==
        "PyTorch 2.11.0 (cu126), Python 3.13, CUDA 12.6, cuDNN 9.10.2");
  CHECK(outcome("framework: torch 2.11", "580", {"5090"}) ==
        "PyTorch 2.11.0 (cu130), Python 3.13, CUDA 13.0, cuDNN 9.19.0");
  CHECK(outcome("framework: torch 2.15", "595.71.05", {"5090"}) ==
        "PyTorch 2.15.0 (cu132), Python 3.13, CUDA 13.2, cuDNN 9.26.0");
}

TEST_CASE("PTX") {
  CHECK(outcome("framework: tf 2.2", "535", {"3090"}) ==
        "refused; ptx-jit; set `framework: tensorflow 2.4.4`");
  CHECK(outcome("framework: tf 2.2, jit: allow", "535", {"3090"}) ==
        "TensorFlow 2.2.3, Python 3.8, CUDA 10.1, cuDNN 7.6.5; ptx-jit");
  // The libraries move to native code; the framework cannot.
  CHECK(outcome("framework: tf 2.5", "535", {"H100"}) ==
        "TensorFlow 2.5.3, Python 3.9, CUDA 11.8, cuDNN 8.9.7; ptx-jit");
  CHECK(outcome("cuda: 12.4, cudnn: 9.1", "580", {"5090"}) == "CUDA 12.4, cuDNN 9.1.1; ptx-jit");
}

TEST_CASE("drivers") {
  CHECK(outcome("", "550.54.15", {"3090"}) == "CUDA 12.4, cuDNN 9.29.0");
  CHECK(outcome("cuda: 12.9, cudnn: none", "525.60.13", {"3090"}) == "CUDA 12.9");
  CHECK(outcome("cuda: 12.9, cudnn: none", "525.60.12", {"3090"}) ==
        "refused; driver-too-old; set `cuda: 11.8`");
  CHECK(outcome("cuda: 12.9, cudnn: none", "527.41 wsl2", {"3090"}) ==
        "refused; driver-too-old; set `cuda: 11.8`");
  CHECK(outcome("cuda: 10.2, cudnn: none", "440.10", {"T4"}) == "refused; driver-too-old; set `cuda: 10.1`");
  CHECK(outcome("driver: '>=535'", "525", {"T4"}) == "refused; driver-too-old; set `driver: 525`");
  CHECK(outcome("framework: tf 2.2", "535", {"5090"}) ==
        "refused; ptx-jit; driver-too-old; set `framework: tensorflow 2.21.0` and install driver 570.26");
}

TEST_CASE("a manifest at odds with itself") {
  CHECK(outcome("framework: tf 2.4, cuda: 11.2", "", {}) ==
        "refused; version-conflict; set `framework: tensorflow 2.5.2`");
  CHECK(outcome("cuda: 12.7", "", {}) == "refused; version-conflict; set `cuda: 12.8`");
  for (const char* keys :
       {"framework: tf 2.5, python: 3.12", "cuda: 13, cudnn: 8", "framework: torch, source: conda-forge",
        "cuda: 11.2, source: nvidia", "framework: jax, cudnn: none",
        "framework: tf 2.12, pip: [tensorflow==2.10]", "framework: tf 2.12, pip: [tensorflow-cpu]",
        "framework: none, pip: [torch]", "cudnn: 9.10, pip: [nvidia_cudnn_cu12==9.1.0.70]"}) {
    CHECK_HAS(outcome(keys, "", {}), "refused; version-conflict");
  }
}

TEST_CASE("versions beyond the tables get a warning and a best effort") {
  CHECK(outcome("framework: tf 2.30", "", {}) ==
        "TensorFlow 2.30, Python 3.13, CUDA 12.9, cuDNN 9.29.0; beyond-matrix");
  CHECK(outcome("cuda: 14, cudnn: 10.1", "700", {"5090"}) == "CUDA 14.0, cuDNN 10.1; beyond-matrix");
  for (const char* keys :
       {"framework: torch>=3", "framework: jax 1.0, python: 3.17", "framework: torch 2.7.5", "cuda: 13.6.1"})
    CHECK_HAS(outcome(keys, "", {}), "; beyond-matrix");
}

TEST_CASE("a lab gets as few stacks as its manifest allows") {
  const std::vector lab{machine("580", {"1080 Ti"}), machine("580", {"3090"}), machine("580", {"5090"})};
  CHECK(plan_for("", lab).choices().size() == 1);
  CHECK(plan_for("framework: jax", lab).choices().size() == 1);
  CHECK(plan_for("framework: pytorch", lab).choices().size() == 2);
  const auto rows =
      plan_for("matrix: [{driver: '>=580', framework: pytorch 2.11, cuda: 13}, {framework: pytorch 2.7}]",
               lab)
          .hosts;
  CHECK((rows[0].choice->row == 1 && rows[1].choice->row == 0 && rows[2].choice->row == 0));
}

TEST_CASE("the fewest stacks are found where taking the widest first would fail") {
  const auto chosen = plan::fewest_stacks({{9, 1}, {9, 1, 3}, {1}, {9, 2}, {9, 2, 4}, {2}});
  CHECK(chosen.size() == 2);
}

TEST_CASE("a replan changes as little as it can") {
  const Stack before{{{"jax", "JAX", Version("0.8.3"), "cuda13"}},
                     true,
                     Version("3.13"),
                     Version("13.0"),
                     Version("9.14.0")};
  CHECK(
      plan_for("framework: jax", {machine("575.57.08", {"3090"})}, &before).choices().at(0).stack.summary() ==
      "JAX 0.8.3 (cuda12), Python 3.13, CUDA 12.9, cuDNN 9.14.0");
}
