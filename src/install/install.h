// From lock entries to a current generation. `create`, `build`, `regenerate` and `verify --repair` all end
// here.
#pragma once

#include "build/consent.h"
#include "check/check.h"
#include "generation/environment.h"
#include "generation/recipe.h"
#include "locking/no_stack.h"
#include "plan/serving.h"
#include "supply/supplier.h"
#include "workspace/difference.h"
#include "workspace/workspace.h"

namespace envforge {

struct InstallOptions {
  enum class Check { never, unless_done, always };

  Check check = Check::unless_done;
  check::Options checking;
  bool force = false;  ///< switch to the new generation even if it fails its check
  bool dry_run = false;
  bool force_steps = false;
  unsigned jobs = 0;  ///< how many build steps run at once; zero for one on each core
  bool drop_extras = false;
  bool take_over = false;  ///< go on although another project has the environment's name
};

struct InstallRequest {
  enum class Reason { sync, build_steps, regenerate, repair };

  Recipe recipe;      ///< its entry is not used, since each of `stacks` has its own
  host::Hosts hosts;  ///< those that the command is about; the result describes the first one's stack
  InstallOptions options;
  plan::ServedStacks stacks{};  ///< for these hosts, and for the others that the environment serves
  Reason reason = Reason::sync;
  fs::path prefix{};
  bool only_these_hosts = false;  ///< do not also serve those of the lock and of the last generation
  bool may_change_lock = false;   ///< stop if the audit shows that the lock lacks a part of CUDA
  bool takes_over = false;    ///< the environment was another project's, whose changes by hand stay behind
  Strings dropped_by_hand{};  ///< packages that were installed by hand, and are to be left out

  /// A repair builds a generation even if nothing seems to have changed.
  [[nodiscard]] bool is_repair() const { return reason == Reason::repair; }
  /// Whether it undoes what has been done by hand to a locked package.
  [[nodiscard]] bool restores_lock() const { return reason == Reason::sync || is_repair(); }
};

struct Installed {
  enum class Result {
    unchanged,
    switched,
    rejected,  ///< the new generation failed its check, and was removed
    pending,   ///< a dry run found that a generation would be built
  };
  struct Step {
    std::string name;
    std::optional<std::string> reason_to_run;
  };

  struct Served {
    Stack stack;
    Platform platform;
    host::Hosts hosts;
    std::optional<check::Report> report{};
    bool was_only_audited = false;  ///< because it is for other GPUs than this machine's
  };

  std::string name;
  fs::path path;
  Stack stack;
  Platform platform;
  bool existed = false;  ///< the environment had a generation before
  Result result = Result::unchanged;
  unsigned generation = 0;
  std::optional<check::Report>
      report{};                   ///< of the first stack that failed, or else of one that has run here
  bool was_only_audited = false;  ///< this is about `report`
  std::vector<Served> stacks{};
  std::vector<Step> steps{};
  std::vector<Difference> differences{};  ///< from the generation before, if there was one

  std::optional<check::Report> trial{};  ///< of the project's imports
  Strings first_run{
      "train.py"};          ///< what follows `python` in the command that most likely starts the project
  fs::path first_folder{};  ///< where that command is typed

  [[nodiscard]] bool lacks_imports() const { return trial && !trial->ok(); }
  [[nodiscard]] bool failed_check() const { return report && !report->ok(); }
  /// A failed check does not count if the user forced the switch.
  [[nodiscard]] bool ok() const { return !failed_check() || result == Result::switched; }
};

/// A new generation, which is removed again unless it has become the current one.
class Draft {
 public:
  Draft(const Environment& environment, const fs::path& prefix);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  [[nodiscard]] const Generation& generation() const { return *generation_; }

 private:
  void discard() const noexcept;

  const Environment& environment_;
  std::optional<Generation> generation_;
};

struct Built {
  /// Something that the lock lacks, which has shown only while a stack was built or audited.
  struct Gap {
    plan::ServedStack stack;
    Refusal refusal;  ///< all its needs have to be met
  };

  Installed installed;
  std::unique_ptr<Draft> draft{};  ///< it is there if a whole new generation waits for the switch
  std::optional<Gap> gap{};
};

/// Builds and checks a generation for the request, unless the current one is up to date. The caller must hold
/// the environment's lock until after the switch.
Built build_generation(Workspace& workspace, Supplier& supplier, const build::Consent& consent,
                       const Environment& environment, InstallRequest request);
/// Whatever happens, the environment is then wholly the old one or wholly the new one.
void switch_to(Workspace& workspace, const Environment& environment, Built& built);
/// Both, for a command that does not change the lock.
Installed install(Workspace& workspace, Supplier& supplier, const build::Consent& consent,
                  const Environment& environment, InstallRequest request);

/// An environment that was installed unchecked, or by force, stays so if the user has not asked for the
/// change.
void inherit_check_options(const Generation& current, InstallOptions& options);

}  // namespace envforge
