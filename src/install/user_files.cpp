#include "install/user_files.h"

#include <fmt/format.h>

#include "generation/rescuing.h"
#include "install/hand_installed.h"

namespace envforge {
namespace {

using Kind = UserFile::Kind;

/// The first few, each by the short path that an import would suggest.
std::string names_of_files(const Strings& paths) {
  constexpr std::size_t most = 5;
  Strings names;
  for (const std::string& path : paths) {
    const std::size_t modules = path.find("-packages/");
    if (names.size() < most) names.push_back(modules == std::string::npos ? path : path.substr(modules + 10));
  }
  return join(names, ", ") + (paths.size() > most ? fmt::format(" and {} more", paths.size() - most) : "");
}

/// Says why the user does not want the file in the new generation. It is empty if they do.
std::string reason_to_leave(const UserFile& file, const InstallRequest& request) {
  if (request.options.drop_extras) return "--drop-extras was given";
  return request.is_repair() && file.kind != Kind::added ? "a repair restores the original" : "";
}

}  // namespace

std::vector<UserFile> readable_user_files(const Generation& stack, Depth depth) try {
  return user_files(stack, depth);
} catch (const Error&) {
  try {
    std::ignore = stack.listing();
  } catch (const Error&) {
    // Its listing is damaged, which may be why it is being replaced. Its files are saved when it is deleted.
    return {};
  }
  throw;
}

std::vector<Handover> handovers_for(const Environment& environment, const StackJob& job,
                                    const InstallRequest& request, const Libraries& libraries,
                                    Reporter& reporter) {
  if (!job.earlier || request.takes_over) return {};
  std::vector<Handover> handovers = late_changes(environment, *job.earlier);
  for (const Handover& late : handovers) {
    for (const PackageChange& package : late.packages)
      reporter.note(
          fmt::format("{} {} was installed by hand into generation {}, which was no longer the current one",
                      package.name, package.installed, late.from.number()));
  }
  handovers.insert(handovers.begin(),
                   {*job.earlier, package_changes(*job.earlier),
                    readable_user_files(*job.earlier, request.is_repair() ? Depth::full : Depth::quick)});
  for (Handover& each : handovers)
    each.packages = packages_to_carry(each, job.recipe, request, libraries, reporter);
  return handovers;
}

std::vector<LeftBehind> carry_user_files(const std::vector<Handover>& handovers, const Generation& to,
                                         const InstallRequest& request, Reporter& reporter) {
  std::vector<LeftBehind> left;
  std::map<Kind, Strings> carried;
  for (Handover handover : handovers) {
    left.push_back({handover.from, {}});
    std::erase_if(handover.files, [&](const UserFile& file) {
      const std::string reason = reason_to_leave(file, request);
      if (!reason.empty()) left.back().files.push_back({file.path, file.kind, reason});
      return !reason.empty();
    });
    for (const CarriedFile& file : carry_files(handover, to))
      file.obstacle.empty() ? carried[file.kind].push_back(file.path) : left.back().files.push_back(file);
  }
  if (!handovers.empty() && !request.options.drop_extras)
    append(carried[Kind::added], carry_files_from_store(handovers[0].from, to));
  if (!carried[Kind::edited].empty())
    reporter.note("Keeping your edits to " + names_of_files(carried[Kind::edited]));
  if (!carried[Kind::added].empty())
    reporter.note("Keeping the files that you added: " + names_of_files(carried[Kind::added]));
  return left;
}

LeftBehind leave_behind(const Generation& stack, const std::string& reason) {
  LeftBehind left{stack, {}};
  for (const UserFile& file : readable_user_files(stack, Depth::quick))
    left.files.push_back({file.path, file.kind, reason});
  return left;
}

void rescue_left_behind(const Home& home, const Environment& environment, const LeftBehind& left,
                        Reporter& reporter) {
  std::map<std::string, Strings> by_reason;
  for (const CarriedFile& file : left.files) by_reason[file.obstacle].push_back(file.path);
  for (const auto& [reason, paths] : by_reason) {
    const fs::path folder = rescue_files(home, environment, left.stack, paths);
    reporter.warn(
        fmt::format("the new generation does not get your version of {}, because {}. It is saved in {}",
                    names_of_files(paths), reason, folder.string()));
  }
}

}  // namespace envforge
