#include "check/smoke_program.h"

#include "util/resources.h"

namespace envforge::check {

SmokeProgram::SmokeProgram(const LibraryFiles& libraries, Environ env, std::chrono::seconds timeout)
    : libraries_{libraries.find("libcudart"), libraries.find("libcublas"), libraries.find("libnvrtc"),
                 libraries.find("libcudnn")},
      env_(std::move(env)),
      timeout_(timeout) {
  env_["NVIDIA_TF32_OVERRIDE"] = "0";
}

bool SmokeProgram::can_run() const {
  return !libraries_[0].empty() && !libraries_[1].empty() && !libraries_[2].empty();
}

Transcript SmokeProgram::run(const std::string& job, const Strings& arguments, const Environ& extra) const {
  Command command{.argv = {"envforge-smoke", job},
                  .env = extra,
                  // Windows looks for DLLs in the current folder, which may be a stranger's project. So does
                  // Linux, if the library path has an empty item.
                  .folder = fs::path(libraries_[0]).parent_path(),
                  .timeout = timeout_,
                  .image = resource("envforge-smoke")};
  command.env.insert(env_.begin(), env_.end());
  command.argv.insert(command.argv.end(), libraries_.begin(), libraries_.end());
  command.argv.emplace_back(resource("kernels/smoke.cu"));
  command.argv.insert(command.argv.end(), arguments.begin(), arguments.end());
  return Transcript(envforge::run(command));
}

}  // namespace envforge::check
