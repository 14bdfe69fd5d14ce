#include "layout/toolchain.h"

#include <fmt/format.h>

#include "os/disk.h"
#include "util/error.h"
#include "util/resources.h"

namespace envforge {
namespace {

std::vector<Capability> targets_of(const fs::path& nvcc) {
  const ProcessResult finished = run({{nvcc, "--list-gpu-code"}, {}, "/", std::chrono::seconds(60)});
  std::vector<Capability> targets;
  for (const std::string& word : words(finished.out)) {
    if (const auto capability = parse_capability(word)) targets.push_back(*capability);
  }
  if (targets.empty())
    throw failure(fmt::format("the locked nvcc does not run ({}):\n{}", finished.exit_description(),
                              last_lines(finished.err, 5)),
                  "check that the mirror's index has cuda_nvcc, then run `envforge lock --upgrade`");
  return targets;
}

/// For an nvcc that cannot run here.
std::vector<Capability> known_targets(const plan::Matrix& matrix, const Version& cuda) {
  std::vector<Capability> targets;
  for (const host::GpuFamily& family : matrix.gpus.families()) {
    if (!family.is_jetson && family.first_cuda <= cuda &&
        (family.last_cuda.empty() || cuda.first(2) <= family.last_cuda))
      targets.push_back(family.capability);
  }
  return targets;
}

}  // namespace

void require_plain_path(const fs::path& folder) {
  if (folder.string().find_first_of(" '\"`$\\&|()<>*?[]#%,") != std::string::npos)
    throw bad_input(
        fmt::format("compilers cannot work from {}, whose path has a space or a shell's special character",
                    folder.string()),
        "for `toolchain: true`, choose a plainer ENVFORGE_HOME and --prefix");
}

GpuCode code_for(const std::vector<Capability>& gpus, const std::vector<Capability>& targets) {
  GpuCode code;
  for (const Capability gpu : gpus) {
    Arch best;
    for (const Capability target : targets) {
      // 8.7 is Jetson's alone.
      if (target == gpu || (target < gpu && target != 87))
        best.capability = std::max(best.capability, target);
    }
    std::vector<Arch>& list = best.capability / 10 == gpu / 10 ? code.sass : code.ptx;
    if (best.capability != 0 && std::ranges::find(list, best) == list.end()) list.push_back(best);
  }
  return code;
}

std::vector<activate::Variable> install_toolchain(const fs::path& root, const fs::path& compiler,
                                                  const lock::Entry& entry,
                                                  const std::vector<Capability>& gpus,
                                                  const plan::Matrix& matrix) {
  const fs::path cuda = root / "cuda";
  const fs::path tools = root / "toolchain/bin";
  for (const auto& [name, program] : {std::pair{"gcc", "gcc"},
                                      {"cc", "gcc"},
                                      {"g++", "g++"},
                                      {"c++", "g++"},
                                      {"ar", "ar"},
                                      {"ranlib", "ranlib"}})
    disk::make_link(compiler / "bin" / (entry.platform.conda_compiler_prefix() + program), tools / name);
  // From CUDA 13 on, Thrust and CUB have a folder of their own.
  const char* cccl = present(cuda / "include/cccl/cub") && !present(cuda / "include/cub")
                         ? "SYSTEM_INCLUDES += \"-isystem\" \"$(TOP)/include/cccl\" $(_SPACE_)\n"
                         : "";
  disk::write_new(cuda / "libexec/nvcc.profile",
                  std::string(resource("templates/toolchain/nvcc.profile")) + cccl);
  disk::make_link("../bin/crt", cuda / "libexec/crt");

  const GpuCode code =
      code_for(gpus, entry.platform.is_native() ? targets_of(cuda / "libexec/nvcc")
                                                : known_targets(matrix, entry.choice.stack.cuda));
  Strings for_cmake;
  Strings dotted;
  Strings for_nvcc;
  for (const auto& [archs, real] : {std::pair{&code.sass, true}, {&code.ptx, false}}) {
    for (const Arch& arch : *archs) {
      for_cmake.push_back(fmt::format("{}-{}", arch.capability, real ? "real" : "virtual"));
      dotted.push_back(capability_text(arch.capability) + (real ? "" : "+PTX"));
      for_nvcc.push_back(
          fmt::format("-gencode=arch=compute_{0},code={1}_{0}", arch.capability, real ? "sm" : "compute"));
    }
  }
  disk::write_new(
      cuda / "bin/nvcc",
      replace_all(replace_all(resource("templates/toolchain/nvcc.sh"), "@GENCODE@", join(for_nvcc, " ")),
                  "@ROOT@", shell_quote(root.string())),
      0777);

  using Mode = activate::Variable::Mode;
  std::vector<activate::Variable> variables{
      {Mode::set, "CUDACXX", cuda / "bin/nvcc"}, {Mode::set, "CUDAHOSTCXX", tools / "g++"},
      {Mode::set, "CUDAToolkit_ROOT", cuda},     {Mode::fallback, "CC", tools / "gcc"},
      {Mode::fallback, "CXX", tools / "g++"},    {Mode::fallback, "CUDAARCHS", join(for_cmake, ";")}};
  for (const Library& library : matrix.libraries.all()) {
    if (!library.architectures_variable.empty())
      variables.push_back({Mode::fallback, library.architectures_variable, join(dotted, ";")});
  }
  if (!present(cuda / "include/cudnn.h")) return variables;
  for (const char* name : {"CUDNN_ROOT", "CUDNN_HOME", "CUDNN_PATH"})
    variables.push_back({Mode::set, name, cuda});
  variables.insert(variables.end(), {{Mode::set, "CUDNN_INCLUDE_DIR", cuda / "include"},
                                     {Mode::set, "CUDNN_LIB_DIR", cuda / "lib64"},
                                     {Mode::set, "CUDNN_LIBRARY", cuda / "lib64/libcudnn.so"}});
  return variables;
}

}  // namespace envforge
