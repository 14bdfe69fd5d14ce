#include "smoke/compile.h"
#include "smoke/cudnn_layers.h"
#include "smoke/jobs.h"
#include "smoke/protocol.h"

namespace envforge::smoke {
namespace {

std::string version_by_property(const Call<int(int, int*)>& get) {
  std::array<int, 3> parts{};
  for (int i = 0; i < 3; ++i) get(i, &parts.at(i));
  return fmt::format("{}.{}.{}", parts[0], parts[1], parts[2]);
}

std::string toolkit_version(std::size_t number) {
  return fmt::format("{}.{}", number / 1000, number % 1000 / 10);
}

/// cuDNN 8 and 9 load each part on first use. These calls make them do it now, and compare its version.
void check_cudnn_parts(const api::Cudnn& cudnn, bool split_by_training) {
  using Parts = std::vector<std::pair<const char*, const char*>>;
  const Parts parts =
      split_by_training
          ? Parts{{"ops_infer", "OpsInfer"}, {"ops_train", "OpsTrain"}, {"cnn_infer", "CnnInfer"},
                  {"cnn_train", "CnnTrain"}, {"adv_infer", "AdvInfer"}, {"adv_train", "AdvTrain"}}
          : Parts{{"graph", "Graph"}, {"ops", "Ops"}, {"cnn", "Cnn"}, {"adv", "Adv"}};
  for (const auto& [file, call] : parts) {
    const std::string name = fmt::format("cudnn{}VersionCheck", call);
    const Call<int()> check(&cudnn, name.c_str());
    step(fmt::format("checking libcudnn_{}", file));
    if (check.exists()) check();
  }
}

void audit_cudnn(const std::string& path) {
  step("asking cuDNN for its version");
  const api::Cudnn cudnn(path);
  const std::string version = version_by_property(cudnn.cudnnGetProperty);
  say({"version", "cudnn", version});
  if (!version.starts_with("7.")) check_cudnn_parts(cudnn, version.starts_with("8."));
  say({"version", "cudnn-cuda", toolkit_version(cudnn.cudnnGetCudartVersion.attempt())});
  step("describing the network to cuDNN");
  const Descriptors shapes(cudnn);
}

/// Newer releases of NVRTC start the driver too. If it hangs, that must happen in a step that blames the
/// host. Its errors are left to the job that lists the GPUs.
void start_driver_if_there() {
  host_step("starting the driver");
  if (auto* const start = SharedLibrary(api::driver_file).find<int(unsigned)>("cuInit")) start(0);
}

}  // namespace

void audit(const Setup& setup, const std::vector<std::string>& files) {
  start_driver_if_there();
  for (const std::string& file : files) {
    step("loading " + file);
    if (const SharedLibrary library(file); !library) say({"unloadable", file, library.error()});
  }
  step("asking cudart and cuBLAS for their versions");
  // Before CUDA 12 this call fails when there is no driver.
  if (int number = 0; api::Cudart(setup.cudart).cudaRuntimeGetVersion.attempt(&number) == 0)
    say({"version", "cudart", toolkit_version(number)});
  say({"version", "cublas", version_by_property(api::Cublas(setup.cublas).cublasGetProperty)});
  if (!setup.cudnn.empty()) audit_cudnn(setup.cudnn);

  step("compiling the kernels with NVRTC");
  const api::Nvrtc nvrtc(setup.nvrtc);
  int major = 0;
  int minor = 0;
  nvrtc.nvrtcVersion(&major, &minor);
  say({"version", "nvrtc", fmt::format("{}.{}", major, minor)});
  if (compile_kernels(nvrtc, setup.kernels, 0).empty())
    throw Failure("NVRTC_ERROR_COMPILATION", "it produced no code");
}

}  // namespace envforge::smoke
