#pragma once

#include "pipeline/aside.h"
#include "sources/solver.h"

namespace envforge::pipeline {

/// The solver that runs the real uv and micromamba, and installs what their work needs.
class ClientSolver : public sources::Solver {
 public:
  ClientSolver(const plan::Matrix& matrix, sources::Supplier& supplier, const build::Consent& consent)
      : Solver(supplier.clients().locations(), supplier.clients().reporter()),
        supplier_(supplier),
        aside_(matrix, supplier, consent) {}

  std::string wheel_metadata(const sources::PipProblem& problem,
                             const sources::FixedMetadata& release) override {
    return sources::download_metadata(supplier_.clients(), problem, release);
  }
  fs::path any_python(const Version& version) override { return supplier_.any_interpreter(version); }
  fs::path python_for_building(const Packages& packages, const Version& version,
                               const Platform& platform) override {
    return platform.is_native() ? supplier_.interpreter(packages) : supplier_.native_interpreter(version);
  }
  sources::BuildEnvironment install_for_building(const lock::Entry& entry,
                                                 const manifest::Manifest& manifest) override {
    return aside_.install(entry, manifest);
  }

 private:
  sources::PipAnswer ask_uv(const sources::PipProblem& problem) override {
    return sources::solve_with_uv(supplier_.clients(), problem);
  }
  sources::CondaAnswer ask_micromamba(const Strings& specs, const Platform& platform,
                                      const sources::Channels& channels) override {
    return sources::solve_with_micromamba(supplier_.clients(), specs, platform, channels);
  }

  sources::Supplier& supplier_;
  AsideEnvironments aside_;
};

}  // namespace envforge::pipeline
