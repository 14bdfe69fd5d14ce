#include <chrono>
#include <cmath>
#include <numeric>
#include <optional>

#include "smoke/compile.h"
#include "smoke/cudnn_layers.h"
#include "smoke/jobs.h"
#include "smoke/kernel_layers.h"
#include "smoke/protocol.h"

namespace envforge::smoke {
namespace {

using Clock = std::chrono::steady_clock;
using RunOp = std::function<void(Op)>;

/// Float32 errs by about 1e-6 here, and TF32 by 3e-4 or more.
constexpr double tolerance = 1e-4;
constexpr int steps = 60;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

int capability_of(const api::Cudart& cudart, int device) {
  int major = 0;
  int minor = 0;
  cudart.cudaDeviceGetAttribute(&major, api::capability_major, device);
  cudart.cudaDeviceGetAttribute(&minor, api::capability_minor, device);
  return major * 10 + minor;
}

double relative_error(Tensor tensor, const std::vector<double>& found, const Tensors& expected) {
  double difference = 0;
  double norm = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    // In a window of zeros any position is a rightful maximum, and ReLU drops its gradient anyway.
    if (tensor == d_relu && expected[relu_out][i] == 0) continue;
    difference += std::pow(found[i] - expected[tensor][i], 2);
    norm += std::pow(expected[tensor][i], 2);
  }
  return std::sqrt(difference / norm);
}

/// Each operation starts from the reference's own values, so that an error shows where it is made.
void compare_operations(const DeviceMemory& memory, const RunOp& run) {
  Tensors reference = initial_tensors();
  for (const Operation& operation : training_step()) {
    step(operation.name);
    for (int i = 0; i < tensor_count; ++i) memory.upload(static_cast<Tensor>(i), reference[i]);
    run(operation.op);
    compute(operation.op, reference);
    double worst = 0;
    for (const Tensor output : operation.outputs) {
      for (double& value : reference[output]) value = static_cast<float>(value);
      const double error = relative_error(output, memory.download(output), reference);
      if (!(error <= tolerance))
        throw Failure(
            "wrong-result",
            fmt::format("it differs from the CPU reference by {:.2g} (relative), and {:.0e} is allowed",
                        error, tolerance));
      worst = std::max(worst, error);
    }
    say({"operation", std::string(operation.name), fmt::format("{:.2e}", worst)});
  }
}

/// Rounding flips ReLU and pooling choices, so whole runs cannot be compared: the loss must only fall.
void learn(const DeviceMemory& memory, const RunOp& run) {
  step("training");
  Tensors tensors = initial_tensors();
  for (const auto& parameter : parameters) memory.upload(parameter.first, tensors[parameter.first]);
  const std::vector<Operation> operations = training_step();
  std::vector<double> losses;
  double seconds = 0;
  for (int i = 0; i < steps; ++i) {
    fill_batch(tensors, i);
    const auto start = Clock::now();
    for (const Tensor tensor : {input, labels}) memory.upload(tensor, tensors[tensor]);
    for (const Operation& operation : operations) run(operation.op);
    const std::vector<double> each = memory.download(loss);
    seconds += seconds_since(start);
    losses.push_back(std::accumulate(each.begin(), each.end(), 0.0) / batch);
    if (!std::isfinite(losses.back()))
      throw Failure("wrong-result", fmt::format("the loss is not a number at step {}", i + 1));
    say({"loss", fmt::format("{:.5g}", losses.back())});
  }
  if (losses.back() > losses.front() / 2)
    throw Failure("wrong-result", fmt::format("the loss went from {:.3g} to {:.3g}, and should have halved",
                                              losses.front(), losses.back()));
  say({"images-per-second", fmt::format("{:.0f}", steps * batch / seconds)});
}

}  // namespace

void list_devices(const Setup& setup) {
  host_step("starting the driver");
  const api::Cudart cudart(setup.cudart);
  int driver = 0;
  std::ignore = cudart.cudaDriverGetVersion.attempt(&driver);
  say({"driver", std::to_string(driver)});
  int count = 0;
  cudart.cudaGetDeviceCount(&count);
  for (int device = 0; device < count; ++device) {
    std::array<char, 64> bus{};
    std::ignore = cudart.cudaDeviceGetPCIBusId.attempt(bus.data(), bus.size() - 1, device);
    say({"device", std::to_string(capability_of(cudart, device)), bus.data()});
  }
}

void train(const Setup& setup, int device) {
  const auto start = Clock::now();
  host_step("starting the driver");
  const api::Cudart cudart(setup.cudart);
  cudart.cudaSetDevice(device);
  // This makes the context, in which the driver's own calls then run too.
  cudart.cudaFree(nullptr);
  std::size_t free = 0;
  std::size_t total = 0;
  cudart.cudaMemGetInfo(&free, &total);
  say({"memory", std::to_string(free), std::to_string(total)});

  step("compiling the kernels with NVRTC");
  const std::string image =
      compile_kernels(api::Nvrtc(setup.nvrtc), setup.kernels, capability_of(cudart, device));
  step("allocating memory");
  DeviceMemory memory(cudart);
  const api::Driver driver("libcuda.so.1");
  const api::Cublas cublas(setup.cublas);
  const KernelLayers kernels(driver, cublas, image, memory);
  std::optional<api::Cudnn> cudnn;
  std::optional<CudnnLayers> layers;
  if (!setup.cudnn.empty()) {
    step("starting cuDNN");
    layers.emplace(cudnn.emplace(setup.cudnn), memory);
  }
  const RunOp run = [&](Op op) {
    if (!layers || !layers->run(op)) kernels.run(op);
  };
  compare_operations(memory, run);
  // Libraries load and compile at first use, so the first pass belongs to the start.
  say({"startup-seconds", fmt::format("{:.3f}", seconds_since(start))});
  say({"allocated", std::to_string(memory.allocated())});
  learn(memory, run);
}

}  // namespace envforge::smoke
