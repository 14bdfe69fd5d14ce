#pragma once

#include "install/temporary_stacks.h"
#include "resolve/solver.h"

namespace envforge {

/// The solver that runs the real uv and micromamba, and installs what their work needs.
class ClientSolver : public Solver {
 public:
  ClientSolver(const plan::Matrix& matrix, Supplier& supplier, const build::Consent& consent)
      : Solver(supplier.clients().locations(), supplier.clients().reporter()),
        supplier_(supplier),
        temporary_(matrix, supplier, consent) {}

  std::string wheel_metadata(const PipProblem& problem, const FixedMetadata& release) override {
    return download_metadata(supplier_.clients(), problem, release);
  }
  fs::path any_python(const Version& version) override { return supplier_.any_interpreter(version); }
  fs::path python_for_building(const Packages& packages, const Version& version,
                               const Platform& platform) override {
    return platform.is_native() ? supplier_.interpreter(packages) : supplier_.native_interpreter(version);
  }
  BuildEnvironment install_for_building(const lock::Entry& entry,
                                        const manifest::Manifest& manifest) override {
    return temporary_.install(entry, manifest);
  }

 private:
  PipAnswer ask_uv(const PipProblem& problem) override { return solve_with_uv(supplier_.clients(), problem); }
  CondaAnswer ask_micromamba(const Strings& specs, const Platform& platform,
                             const Channels& channels) override {
    return solve_with_micromamba(supplier_.clients(), specs, platform, channels);
  }

  Supplier& supplier_;
  TemporaryStacks temporary_;
};

}  // namespace envforge
