// The helper that touches CUDA, so that envforge itself never does. Its C++ runtime is linked statically,
// because the library path that it runs under may hold another.
//   envforge-smoke audit|devices|train CUDART CUBLAS NVRTC CUDNN KERNELS [FILE...|DEVICE]
//   envforge-smoke deep CUDART CUBLAS NVRTC CUDNN KERNELS, and then the fields of DeepRequest
#include <unistd.h>

#include <set>

#include "smoke/deep.h"
#include "smoke/jobs.h"
#include "smoke/libraries.h"
#include "smoke/protocol.h"

namespace {

using namespace envforge::smoke;

/// The loader, not the path that we gave, decides which files end up in a process.
void report_mapped_libraries() {
  const std::vector<std::string> files = envforge::loaded_libraries();
  for (const std::string& path : std::set(files.begin(), files.end())) say({"mapped", path});
}

void run(const std::vector<std::string>& arguments) {
  const std::string& job = arguments.at(1);
  const Setup setup{arguments.at(2), arguments.at(3), arguments.at(4), arguments.at(5), arguments.at(6)};
  if (job == "audit") audit(setup, {arguments.begin() + 7, arguments.end()});
  if (job == "devices") list_devices(setup);
  if (job == "deep")
    run_deep_part(setup, {arguments.at(7), arguments.at(8), arguments.at(9), arguments.at(10),
                          std::stod(arguments.at(11)), arguments.at(12) == "shared"});
  if (job == "train") train(setup, std::stoi(arguments.at(7)));
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run({argv, argv + argc});
    say({"done"});
  } catch (const Failure& failure) {
    say({"failure", failure.name, failure.what()});
  } catch (const std::exception& error) {
    say({"failure", "exception", error.what()});
  }
  report_mapped_libraries();
  // The libraries' exit handlers can hang on a sick driver.
  ::_exit(0);
}
