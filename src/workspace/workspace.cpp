#include "workspace/workspace.h"

#include "home/mount.h"
#include "os/conventions.h"

namespace envforge {

const Home& Workspace::home() {
  return home_ ? *home_ : home_.emplace(env_);
}

const plan::Matrix& Workspace::matrix() {
  if (matrix_) return *matrix_;
  Strings files = folders_in(env_, "ENVFORGE_MATRIX");
  if (has_home() && present(home().root() / "matrix.yaml"))
    files.insert(files.begin(), home().root() / "matrix.yaml");
  plan::Matrix matrix = plan::builtin_matrix();
  for (const std::string& file : files) matrix.add(read_input(file, "matrix file"), absolute_path(file));
  return matrix_.emplace(std::move(matrix));
}

const host::Machine& Workspace::machine() {
  if (machine_) return *machine_;
  host::Machine machine = this_machine_.detected();
  // While NVML is down, the GPUs are known only by the names that the kernel module gives.
  for (const std::string& model : machine.unread_models) {
    if (const auto gpu = matrix().gpus.find(model)) machine.host.gpus.push_back({model, gpu->capability});
  }
  for (host::Device& device : machine.devices)
    device.throttles_by_design = matrix().gpus.throttles_by_design(device.gpu);
  return machine_.emplace(std::move(machine));
}

void Workspace::warn_of_local_locks() {
  if (const auto fault = find_local_locks(home().root(), env_))
    frontend_.warn(fault->message + "; " + fault->fix);
}

}  // namespace envforge
