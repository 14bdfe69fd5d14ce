#include "sync/older_release.h"

#include "clients/uv_compile.h"

namespace envforge {

namespace {

class ReleaseSearch {
 public:
  ReleaseSearch(const InstalledPackage& package, std::vector<code::Use> uses, ProjectTrial& tried,
                const manifest::Request& request, const plan::Matrix& matrix, Supplier& supplier)
      : name_(package.name),
        uses_(std::move(uses)),
        tried_(tried),
        supplier_(supplier),
        releases_{package.version} {
    problem_.indexes =
        Indexes::of(matrix, plan::look_up(matrix, entry_.choice.stack, entry_.platform), request);
    problem_.python = entry_.python_series();
    problem_.platform = entry_.platform;
    problem_.interpreter = supplier.interpreter_to_run(entry_);
    problem_.preferred = entry_.python;
    for (const Package& each : entry_.python) {
      // A second framework would take gigabytes, and a build would need consent.
      if (matrix.libraries.has_package(each.name) || each.is_source() || each.is_direct())
        problem_.left_out.push_back(each.name);
    }
  }

  /// The steps back grow until a release has the names, and then they halve.
  std::string run() {
    std::size_t lacking = 0;
    std::size_t having = 0;
    for (std::size_t step = 1; having == 0; step *= 2) {
      const std::size_t next = list_up_to(std::min(lacking + step, most_releases));
      if (next == lacking) return {};
      (has_names(next) ? having : lacking) = next;
    }
    while (having - lacking > 1) {
      const std::size_t middle = (lacking + having) / 2;
      (has_names(middle) ? having : lacking) = middle;
    }
    return releases_[lacking];
  }

 private:
  static constexpr std::size_t most_releases = 63;

  /// Returns the place of the last release that there is, up to `place`.
  std::size_t list_up_to(std::size_t place) {
    while (releases_.size() <= place) {
      PipProblem alone = about_only(problem_, {name_ + "<" + releases_.back()});
      alone.preferred.clear();
      const PipAnswer answer = solve_with_uv(supplier_.clients(), alone);
      if (!answer.packages) break;
      releases_.push_back(answer.packages->at(0).version);
    }
    return std::min(place, releases_.size() - 1);
  }

  bool has_names(std::size_t place) {
    const Task task(supplier_.clients().reporter(), fmt::format("Trying {} {}", name_, releases_[place]));
    PipProblem problem = problem_;
    problem.planned = {name_ + "==" + releases_[place]};
    Packages others = solve_with_uv(supplier_.clients(), problem).packages.value_or(Packages());
    std::erase_if(others, [&](const Package& each) {
      const InstalledPackage* installed = tried_.installed().find(each.name);
      return installed != nullptr && installed->version == each.version;
    });
    if (others.empty()) return false;
    supplier_.fetch(entry_, supplier_.find_missing(entry_, others), problem.indexes);
    Strings folders;
    for (const Package& each : others) folders.push_back(supplier_.store().files(store::key_of(each)));
    return std::ranges::none_of(tried_.trial().ask(uses_, folders),
                                [](const auto& answer) { return answer.second.has_value(); });
  }

  std::string name_;
  std::vector<code::Use> uses_;
  ProjectTrial& tried_;
  Supplier& supplier_;
  lock::Entry entry_ = tried_.stack().entry();
  PipProblem problem_;
  Strings releases_;  ///< from the installed one backwards
};

}  // namespace

std::string first_release_without(const InstalledPackage& package, const std::vector<code::Use>& wanted,
                                  ProjectTrial& tried, const manifest::Request& request,
                                  const plan::Matrix& matrix, Supplier& supplier) {
  std::vector<code::Use> uses = wanted;
  std::ranges::copy_if(tried.code().uses, std::back_inserter(uses), [&](const code::Use& use) {
    return use.kind != code::Use::Kind::program && tried.installed().owner_of(use.name) == &package &&
           !tried.answers().at(trial::key_of(use));
  });
  return ReleaseSearch(package, uses, tried, request, matrix, supplier).run();
}

}  // namespace envforge
