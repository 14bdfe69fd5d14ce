#include "generation/environment.h"

#include <fmt/format.h>

#include "activate/redirect_folder.h"
#include "generation/redirect_folder.h"
#include "manifest/manifest.h"
#include "os/disk.h"

namespace envforge {
namespace {

/// With --prefix DIR the generations are in DIR/.generations, and generations/NAME is a link to that.
constexpr const char* generations_in_prefix = ".generations";
constexpr const char* made_marker = "folder-made-by-envforge";

}  // namespace

Environment::Environment(Home home, std::string name) : home_(std::move(home)), name_(std::move(name)) {
  if (!manifest::is_valid_name(name_))
    throw bad_input(fmt::format("`{}` is not a valid name for an environment", name_),
                    std::string(manifest::name_rule));
  if (const std::string fault = on_windows ? fault_on_windows(name_) : ""; !fault.empty())
    throw bad_input(fmt::format("`{}` is not a valid name for an environment here: it {}", name_, fault),
                    "choose another name with --name");
}

Strings Environment::names(const Home& home) {
  Strings names = names_in(home.envs());
  std::erase_if(names, [&](const std::string& name) {
    return !manifest::is_valid_name(name) || !Environment(home, name).owns_link();
  });
  return names;
}

fs::path Environment::linked() const {
  const fs::path generation = activate::generation_behind(path());
  return generation.empty() ? link_target(path())
                            : fs::path("../generations") / name_ / generation.filename();
}

bool Environment::links_to(const Generation& generation) const {
  return linked().filename() == generation.root().filename();
}

bool Environment::owns_link() const {
  return linked().parent_path() == fs::path("../generations") / name_;
}

fs::path Environment::prefix() const {
  return link_target(folder()).parent_path();
}

fs::path Environment::other_home() const {
  // The links in a prefix lead through envs/NAME of the home that made it.
  const fs::path owner = prefix().empty() ? "" : link_target(prefix() / "bin").parent_path();
  const fs::path home = owner.parent_path().parent_path();
  return !owner.empty() && !is_same_file(home, home_.root()) &&
                 is_same_file(home / "generations" / name_, folder())
             ? home
             : "";
}

bool Environment::is_reachable() const {
  return prefix().empty() || present(link_target(folder()));
}

std::optional<Generation> Environment::current() const {
  if (!owns_link() || !other_home().empty()) return std::nullopt;
  Generation generation(real_path(folder()) / linked().filename(), name_);
  // Only a complete generation is ever made current, so here a missing record is damage.
  return present(generation.records()) ? std::optional(generation) : std::nullopt;
}

Generation Environment::require_current() const {
  if (auto generation = current()) return *generation;
  if (owns_link() && !other_home().empty())
    throw failure(
        fmt::format("this home is a copy, and the files of {} in {} belong to {}", name_, prefix().string(),
                    other_home().string()),
        fmt::format("run `envforge remove {}`, which leaves those files alone, and create it again", name_));
  if (owns_link())
    throw failure(fmt::format("the files of {} are gone from {}", name_,
                              (is_reachable() ? folder() : prefix()).string()),
                  fmt::format("mount that disk, or run `envforge remove {}`", name_));
  const Strings known = names(home_);
  throw bad_input(fmt::format("there is no environment `{}` in {}", name_, home_.root().string()),
                  known.empty() ? "make one with `envforge create`" : suggest(name_, known));
}

Generation Environment::require(std::string_view number) const {
  Strings kept;
  for (const Generation& generation : generations()) {
    if (!generation.is_complete()) continue;
    if (parse_number(number) == generation.number()) return generation;
    kept.push_back(std::to_string(generation.number()));
  }
  throw bad_input(fmt::format("{} has no generation {}", name_, number),
                  "these are kept: " + join(kept, ", "));
}

std::vector<Generation> Environment::generations() const {
  std::vector<Generation> all;
  const fs::path root = real_path(folder());
  for (const std::string& name : other_home().empty() ? names_in(root) : Strings()) {
    const Generation generation(root / name, name_);
    if (generation.number() == 0 || status_of(generation.root()).kind != FileStatus::Kind::folder) continue;
    // Only a folder with our records, or one killed before it got them, is ours.
    if (present(generation.records()) || names_in(generation.root()).empty()) all.push_back(generation);
  }
  std::ranges::sort(all, {}, &Generation::number);
  return all;
}

FileLock Environment::lock(Reporter& reporter) const {
  return FileLock::wait(lock_path(), FileLock::Mode::exclusive, reporter, "changing " + name_);
}

FileLock Environment::lock_existing(Reporter& reporter) const {
  std::ignore = require_current();
  return lock(reporter);
}

void Environment::claim(const fs::path& prefix) const {
  if (on_windows && !prefix.empty())
    throw bad_input("--prefix does not work on Windows, where it would need symbolic links",
                    "leave it out, and set ENVFORGE_HOME to put environments on another disk");
  if (present(path()) && !owns_link() && !is_redirect_folder(path()))
    throw bad_input(fmt::format("{} exists, and envforge did not make it", path().string()),
                    "move it away, or choose another name with --name");
  if (!is_reachable() || !other_home().empty()) {
    if (owns_link() && prefix != this->prefix()) std::ignore = require_current();
    unlink();
    tidy();
  }
  if (prefix.empty() || prefix == this->prefix()) return;
  if (owns_link() || !generations().empty()) {
    throw bad_input(fmt::format("{} exists already, and not at {}", name_, prefix.string()),
                    fmt::format("run `envforge remove {}` first, or choose another name with --name", name_));
  }
  tidy();
  move_to(prefix);
}

void Environment::move_to(const fs::path& prefix) const {
  require_searchable(prefix, "the prefix");
  if (is_within(prefix, home_.root()))
    throw bad_input(fmt::format("the prefix {} is inside ENVFORGE_HOME", prefix.string()),
                    "leave --prefix out, or choose a folder elsewhere");
  const bool existed = present(prefix);
  Strings contents = names_in(prefix);
  std::erase(contents, "lost+found");
  if ((existed && status_of(prefix).kind != FileStatus::Kind::folder) || !contents.empty()) {
    throw bad_input(
        fmt::format("the prefix {} exists and is not an empty folder", prefix.string()),
        "give --prefix a new or empty folder; envforge never overwrites files that it did not make");
  }
  // The link comes first, so that a run that is killed here still owns what it made.
  disk::make_link(prefix / generations_in_prefix, folder());
  disk::make_folders(prefix / generations_in_prefix);
  if (!existed) disk::write_new(prefix / generations_in_prefix / made_marker, "");
  for (const fs::path& changed : {prefix, prefix.parent_path()}) disk::sync_folder(changed);
}

Generation Environment::begin_generation() const {
  disk::make_folders(folder());
  std::uint64_t last = 0;
  for (const std::string& name : names_in(folder())) last = std::max(last, parse_number(name).value_or(0));
  Generation generation(real_path(folder()) / std::to_string(last + 1), name_);
  disk::make_folders(generation.records());
  return generation;
}

void Environment::forward_to_current(unsigned highest) const {
  if (on_windows || !current()) return;
  for (unsigned number = 1; number <= highest; ++number) {
    if (const fs::path place = folder() / std::to_string(number); !present(place))
      disk::make_link(prefix().empty() ? fs::path("../../envs") / name_ : path(), place);
  }
}

void Environment::switch_to(const Generation& generation) const {
  disk::make_folders(home_.envs());
  for (const fs::path& folder : {home_.generations(), home_.root()}) disk::sync_folder(folder);
  if (on_windows) {
    switch_redirect_folder(path(), generation.root());
  } else {
    if (!present(module_link()))
      disk::make_link(fs::path("../../envs") / name_ / "modulefile", module_link());
    disk::replace_link(fs::path("../generations") / name_ / generation.root().filename(), path());
  }
  link_prefix();
}

void Environment::link_prefix() const {
  if (on_windows) return refresh_redirect_folder(path());
  if (prefix().empty()) return;
  for (const std::string& name : names_in(path())) {
    if (name.starts_with('.')) continue;
    const fs::path target = link_target(prefix() / name);
    // After the home has moved, the link leads to where it was.
    const bool is_stale = target != path() / name &&
                          target.string().ends_with(fmt::format("/envs/{}/{}", name_, name)) &&
                          !present(target);
    if (is_stale) disk::remove(prefix() / name);
    if (!present(prefix() / name)) disk::make_link(path() / name, prefix() / name);
  }
}

void Environment::unlink() const {
  if (!owns_link()) return;
  disk::remove(on_windows ? activate::current_marker(path()) : path());
  disk::sync_folder(home_.envs());
}

void Environment::tidy() const {
  // Its disk may only be unmounted.
  if (owns_link() && !is_reachable()) return;
  if (!owns_link()) remove_redirect_folder(path());
  if (!owns_link() && !link_target(module_link()).empty()) disk::remove(module_link());
  if (!other_home().empty()) {
    if (!owns_link()) disk::remove(folder());
    return;
  }
  const fs::path place = prefix();
  if (!place.empty() && !current()) {
    for (const std::string& name : names_in(place)) {
      if (link_target(place / name) == path() / name) disk::remove(place / name);
    }
  }
  if (!generations().empty()) return;
  for (const std::string& name : names_in(folder())) {
    if (parse_number(name) && !link_target(folder() / name).empty()) disk::remove(folder() / name);
  }
  if (place.empty()) {
    disk::remove_if_empty(folder());
    return;
  }
  const bool made = present(place / generations_in_prefix / made_marker);
  disk::remove(place / generations_in_prefix / made_marker);
  disk::remove_if_empty(place / generations_in_prefix);
  if (made) disk::remove_if_empty(place);
  disk::remove(folder());
}

}  // namespace envforge
