#include "pipeline/user_files.h"

#include <fmt/format.h>

#include "pipeline/hand_installed.h"
#include "prefix/rescuing.h"

namespace envforge::pipeline {
namespace {

using Kind = prefix::UserFile::Kind;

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
std::string reason_to_leave(const prefix::UserFile& file, const InstallRequest& request) {
  if (request.options.drop_extras) return "--drop-extras was given";
  return request.is_repair() && file.kind != Kind::added ? "a repair restores the original" : "";
}

}  // namespace

std::vector<prefix::UserFile> readable_user_files(const prefix::Generation& stack, Depth depth) {
  try {
    std::ignore = stack.listing();
  } catch (const Error&) {
    // Its listing is damaged, which may be why it is being replaced. Its files are saved when it is deleted.
    return {};
  }
  return prefix::user_files(stack, depth);
}

std::vector<prefix::Handover> handovers_for(const prefix::Environment& environment, const StackJob& job,
                                            const InstallRequest& request, const Libraries& libraries,
                                            Reporter& reporter) {
  if (!job.earlier || request.takes_over) return {};
  std::vector<prefix::Handover> handovers = prefix::late_changes(environment, *job.earlier);
  for (const prefix::Handover& late : handovers) {
    for (const prefix::PackageChange& package : late.packages)
      reporter.note(fmt::format("{} {} was installed by hand in generation {}, after that had been replaced",
                                package.name, package.installed, late.from.number()));
  }
  handovers.insert(handovers.begin(),
                   {*job.earlier, prefix::package_changes(*job.earlier),
                    readable_user_files(*job.earlier, request.is_repair() ? Depth::full : Depth::quick)});
  for (prefix::Handover& each : handovers)
    each.packages = packages_to_carry(each, job.recipe, request, libraries, reporter);
  return handovers;
}

std::vector<LeftBehind> carry_user_files(const std::vector<prefix::Handover>& handovers,
                                         const prefix::Generation& to, const InstallRequest& request,
                                         Reporter& reporter) {
  std::vector<LeftBehind> left;
  std::map<Kind, Strings> carried;
  for (prefix::Handover handover : handovers) {
    left.push_back({handover.from, {}});
    std::erase_if(handover.files, [&](const prefix::UserFile& file) {
      const std::string reason = reason_to_leave(file, request);
      if (!reason.empty()) left.back().files.push_back({file.path, file.kind, reason});
      return !reason.empty();
    });
    for (const prefix::CarriedFile& file : prefix::carry_files(handover, to))
      file.obstacle.empty() ? carried[file.kind].push_back(file.path) : left.back().files.push_back(file);
  }
  if (!handovers.empty() && !request.options.drop_extras)
    append(carried[Kind::added], prefix::carry_files_from_store(handovers[0].from, to));
  if (!carried[Kind::edited].empty())
    reporter.note("Keeping your edits to " + names_of_files(carried[Kind::edited]));
  if (!carried[Kind::added].empty())
    reporter.note("Keeping files that envforge did not make: " + names_of_files(carried[Kind::added]));
  return left;
}

LeftBehind leave_behind(const prefix::Generation& stack, const std::string& reason) {
  LeftBehind left{stack, {}};
  for (const prefix::UserFile& file : readable_user_files(stack, Depth::quick))
    left.files.push_back({file.path, file.kind, reason});
  return left;
}

void rescue_left_behind(const Home& home, const prefix::Environment& environment, const LeftBehind& left,
                        Reporter& reporter) {
  std::map<std::string, Strings> by_reason;
  for (const prefix::CarriedFile& file : left.files) by_reason[file.obstacle].push_back(file.path);
  for (const auto& [reason, paths] : by_reason) {
    const fs::path folder = prefix::rescue_files(home, environment, left.stack, paths);
    reporter.warn(
        fmt::format("the new generation does not get your version of {}, because {}. It is saved in {}",
                    names_of_files(paths), reason, folder.string()));
  }
}

}  // namespace envforge::pipeline
