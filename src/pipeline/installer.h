// lock -> fetch -> store -> generation -> check -> switch
#pragma once

#include "build/consent.h"
#include "check/check.h"
#include "prefix/builder.h"
#include "prefix/contents.h"
#include "prefix/environment.h"

namespace envforge::pipeline {

struct InstallOptions {
  enum class Check { never, unless_done, always };
  Check check = Check::unless_done;
  check::Options checking;
  bool force = false;  ///< switch even to a generation that failed its check
  bool dry_run = false;
  bool force_steps = false;
  bool only_these_gpus =
      false;  ///< build for `hosts`, and not also for those of the lock and the last generation
  unsigned jobs = 1;
  bool drop_extras = false;
  bool rebuild = false;      ///< even if nothing seems to have changed
  bool acknowledge = false;  ///< the plan has been redone for this machine, so stop noticing that it changed
  fs::path prefix;
  std::vector<host::Host> hosts;  ///< those planned for; the entry is for the first
};

struct Installed {
  enum class Result { unchanged, switched, rejected, pending };
  Result result = Result::unchanged;
  unsigned generation = 0;
  std::optional<check::Report> report;
  std::vector<std::pair<std::string, std::string>> steps{};  ///< each with why it runs, or empty

  [[nodiscard]] bool failed_check() const { return report && !report->ok(); }
};

class Installer {
 public:
  Installer(const plan::Matrix& matrix, const host::Machine& machine, const Environ& env,
            sources::Supplier& supplier, const build::Consent& consent)
      : matrix_(matrix),
        machine_(machine),
        env_(env),
        supplier_(supplier),
        consent_(consent),
        reporter_(supplier.clients().reporter()),
        home_(supplier.clients().home()) {}

  /// Makes the environment match the blueprint. Whatever happens, it is wholly the old one or wholly
  /// the new one. The caller holds the environment's lock.
  Installed install(const prefix::Environment& environment, prefix::Recipe recipe,
                    const InstallOptions& options);

 private:
  Installed keep(const prefix::Environment& environment, const prefix::Generation& current,
                 const prefix::Recipe& recipe, const InstallOptions& options);
  using Stale = std::map<std::string, std::string>;
  Installed converge(const prefix::Environment& environment, const prefix::Recipe& recipe, const Stale& stale,
                     const InstallOptions& options);
  Installed build_aside(const prefix::Environment& environment, const prefix::Recipe& recipe,
                        const Stale& stale, const InstallOptions& options);
  [[nodiscard]] prefix::Record record_for(const prefix::Recipe& recipe) const;
  [[nodiscard]] Strings extras_to_carry(const prefix::Generation& current, const prefix::Recipe& recipe,
                                        bool drop) const;
  void carry(const Strings& requirements, const prefix::Generation& generation) const;
  [[nodiscard]] check::Report run_check(const prefix::Generation& generation,
                                        const InstallOptions& options) const;
  void record_machine(const prefix::Generation& generation, const InstallOptions& options) const;

  const plan::Matrix& matrix_;
  const host::Machine& machine_;
  const Environ& env_;
  sources::Supplier& supplier_;
  const build::Consent& consent_;
  Reporter& reporter_;
  const Home& home_;
};

}  // namespace envforge::pipeline
