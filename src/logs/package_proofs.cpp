#include "logs/package_proofs.h"

#include <fmt/format.h>

#include "logs/releases.h"

namespace envforge::logs {

namespace {

class PackageJudge {
 public:
  PackageJudge(const Circumstances& facts, const PackageCommands& commands, std::vector<Proof>& proofs)
      : facts_(facts),
        commands_(commands),
        proofs_(proofs),
        framework_(value_of(facts.values(), "framework")) {}

  void judge_companions() {
    for (const plan::Companion& companion : facts_.matrix().facts().companions) {
      const Version own = version_of(companion.name);
      const auto fitting = companion.by_library_release.lower_bound(facts_.release());
      if (own.empty() || !is_framework(companion.library) || fitting == companion.by_library_release.end() ||
          !fitting->first.starts_with(facts_.release()) || fitting->second.first(2) == own.first(2))
        continue;
      add_misfit(companion.name,
                 fmt::format("{} goes with {} {}, and the text has {}", framework_, companion.name,
                             fitting->second.text(), own.text()),
                 install(companion.name + "==" + fitting->second.text()));
    }
  }

  void judge_gpu_packages() {
    for (const auto& entry : facts_.packages()) {
      const plan::PackageFamily* family = facts_.matrix().gpu_packages().find(entry.first);
      if (family == nullptr) continue;
      const Version own = version_of(entry.first);
      const auto build = std::ranges::find_if(family->builds, [&](const plan::PackageBuild& each) {
        return each.package == entry.first && each.holds(own);
      });
      if (is_framework(family->library)) judge_label(entry.first, entry.second);
      const bool is_too_new =
          !family->known_through.empty() && own.first(family->known_through.size()) > family->known_through;
      if (build != family->builds.end() && !is_too_new)
        judge_build(*family, *build, entry.first + " " + own.text());
    }
  }

  /// The framework's own metadata allows releases of these that break it.
  void judge_pins() {
    if (facts_.stacks().empty() || facts_.stacks()[0].framework() == nullptr) return;
    for (const manifest::Requirement& pin :
         manifest::parse_requirements(facts_.stacks()[0].framework()->pins)) {
      const Version own = version_of(pin.name);
      if (!own.empty() && !pin.spec().admits(own))
        proofs_.push_back(
            {Cause::python_package,
             "package",
             false,
             fmt::format("{} needs {}, and the text has {}", framework_, pin.text(), own.text()),
             install(pin.text()),
             {pin.name}});
    }
  }

  /// pip says only that it has found no such release.
  void judge_python() {
    const Library* library = facts_.matrix().libraries.in_package(value_of(facts_.values(), "package"));
    const Version asked = Version::leading(value_of(facts_.values(), "asked"));
    if (library == nullptr || asked.empty()) return;
    const std::vector<plan::Candidate> builds = builds_of(facts_.matrix(), *library, asked);
    const Version python = Version::leading(value_of(facts_.values(), "python")).first(2);
    if (builds.empty() || (!python.empty() && builds[0].framework()->python.overlaps(python))) return;
    const std::string pythons = builds[0].framework()->python.text();
    proofs_.push_back({Cause::version_conflict, "install", false,
                       fmt::format("{} {} has wheels only for Python {}{}", library->title, asked.text(),
                                   pythons, python.empty() ? "" : ", and the text has " + python.text()),
                       fmt::format("use Python {}", pythons)});
  }

 private:
  [[nodiscard]] bool is_framework(const std::string& id) const {
    return !facts_.release().empty() && facts_.library()->id == id;
  }
  [[nodiscard]] Version version_of(const std::string& package) const {
    return Version::leading(value_of(facts_.packages(), package));
  }
  [[nodiscard]] std::string install(const std::string& requirement) const {
    return fmt::format("run `{}`", commands_.install({requirement}));
  }

  void add_misfit(const std::string& package, std::string says, std::string fix) {
    const auto is_about_it = [&](const Proof& each) { return has(each.packages, package); };
    if (std::ranges::none_of(proofs_, is_about_it))
      proofs_.push_back({Cause::python_package, "package", true, std::move(says), std::move(fix), {package}});
  }

  void judge_label(const std::string& package, const std::string& version) {
    const Version own = cuda_of_build(version);
    const Version wanted = facts_.cuda();
    const bool differs = own.empty() ? version.ends_with("+cpu") : own != wanted.first(2);
    if (differs && !wanted.empty() && facts_.library()->fixes_cuda && !facts_.is_stack_a_guess())
      add_misfit(
          package,
          fmt::format("{} {} is not built for CUDA {}, as {} is", package, version, wanted.text(),
                      framework_),
          fmt::format("install the build of {} for {} and CUDA {}", package, framework_, wanted.text()));
  }

  void judge_build(const plan::PackageFamily& family, const plan::PackageBuild& build,
                   const std::string& label) {
    for (const host::Gpu& gpu : facts_.host().gpus) {
      if (!build.gpus.admits(Version(capability_text(gpu.capability))))
        proofs_.push_back(
            {Cause::gpu_unsupported,
             "gpu",
             true,
             fmt::format("{} needs compute capability {}, so it does not run on {}", label, build.gpus.text(),
                         gpu.label()),
             fmt::format("do without {}, take an older release of it, or use a newer GPU", build.package),
             {build.package}});
    }
    if (!is_framework(family.library) || build.library.overlaps(facts_.release())) return;
    const auto fitting =
        std::find_if(family.builds.rbegin(), family.builds.rend(), [&](const plan::PackageBuild& each) {
          return each.package == build.package && each.caution.empty() &&
                 each.library.overlaps(facts_.release());
        });
    const std::string other_way = fmt::format("install {} {}", facts_.library()->title, build.library.text());
    add_misfit(build.package,
               fmt::format("{} is for {} {}, and the text has {}", label, facts_.library()->title,
                           build.library.text(), facts_.release().text()),
               fitting == family.builds.rend()
                   ? other_way
                   : install(fitting->requirement().text()) + ", or " + other_way);
  }

  const Circumstances& facts_;
  const PackageCommands& commands_;
  std::vector<Proof>& proofs_;
  std::string framework_;
};

}  // namespace

void add_faults_of_packages(const Circumstances& facts, const PackageCommands& commands,
                            std::vector<Proof>& proofs) {
  PackageJudge packages(facts, commands, proofs);
  packages.judge_python();
  if (facts.packages().empty()) return;
  packages.judge_companions();
  packages.judge_gpu_packages();
  packages.judge_pins();
}

}  // namespace envforge::logs
