#include "lab/project_files.h"

#include <fmt/format.h>

#include "util/error.h"
#include "util/secrets.h"

namespace envforge::lab {
namespace {

/// Whether a file is git's, Python's or a virtual environment's, which a project may have forgotten to
/// ignore.
bool is_clutter(const fs::path& folder, const std::string& file) {
  const Strings parts = split(file, '/');
  return has(parts, ".git") || has(parts, "__pycache__") ||
         (is_folder(folder / parts[0]) && present(folder / parts[0] / "pyvenv.cfg"));
}

bool is_named_like_secret(const fs::path& file) {
  const std::string name = lower(file.filename().string());
  const bool is_sample = has({".example", ".sample", ".template", ".dist"}, lower(file.extension().string()));
  return ((name.starts_with(".env.") || name.ends_with(".env")) && !is_sample) ||
         has({".envrc", ".netrc", "_netrc", ".pypirc", ".npmrc", ".pgpass", ".git-credentials", "credentials",
              "kaggle.json"},
             name);
}

}  // namespace

std::optional<Strings> ProjectFiles::ask_git(const fs::path& folder, const Strings& options) const {
  Environ env = env_;
  std::erase_if(env, [](const auto& variable) {
    return has({"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}, variable.first);
  });
  // A repository's own settings could name a program to run.
  Strings arguments{find_program("git", env), "-c", "core.fsmonitor=false"};
  append(arguments, options);
  const ProcessResult finished = run({arguments, env, folder});
  return finished.ok() ? std::optional(words(finished.out, {"\0", 1})) : std::nullopt;
}

Strings ProjectFiles::tracked_in(const fs::path& folder) const {
  if (find_program("git", env_).empty()) {
    Strings all = files_under(folder);
    const auto is_of_git = [](const std::string& file) {
      return file.ends_with(".gitignore") || file.starts_with(".git/");
    };
    if (std::ranges::any_of(all, is_of_git) || present(project_ / ".gitignore"))
      throw failure(fmt::format("git is not installed, so envforge cannot tell which files in {} are ignored",
                                folder.string()),
                    "install git, and run this again");
    return all;
  }
  const Strings list{"ls-files", "-z", "--cached", "--others", "--exclude-standard"};
  Strings files = ask_git(folder, list).value_or(Strings());
  // The folder is in no repository, or is ignored as a whole. An empty one then applies its .gitignore files.
  const fs::path empty = work_ / "empty.git";
  for (const fs::path& top : {project_, folder}) {
    if (!files.empty() && files != Strings{"./"}) break;
    Strings options{"--git-dir", empty, "--work-tree", top};
    append(options, list);
    const auto listed = ask_git(work_, {"init", "--quiet", "--bare", "--template=", empty})
                            ? ask_git(folder, options)
                            : std::nullopt;
    if (!listed)
      throw failure("git could not list the files of " + folder.string(),
                    "check that `git status` works there");
    files = *listed;
  }
  return files;
}

bool ProjectFiles::is_tracked(const fs::path& path) const {
  if (!all_tracked_) {
    all_tracked_.emplace();
    for (std::vector<fs::path> open{project_}; !open.empty();) {
      const fs::path folder = open.back();
      open.pop_back();
      for (const std::string& file : tracked_in(folder)) {
        const fs::path inner = folder / file.substr(0, file.size() - (file.ends_with('/') ? 1 : 0));
        // git lists another repository as one entry.
        if (status_of(inner).kind == FileStatus::Kind::folder && file != "./") open.push_back(inner);
        for (fs::path up = inner; up != project_ && up.has_relative_path(); up = up.parent_path())
          all_tracked_->insert(up);
      }
    }
  }
  return all_tracked_->contains(path);
}

std::string ProjectFiles::secret_in(const fs::path& file) const {
  if (is_named_like_secret(file) || is_named_like_secret(real_path(file)))
    return "a file of this name usually holds secrets";
  const std::string start = File::open(file).read_at(0, 1U << 20U);
  const std::string first_line = start.substr(0, start.find('\n'));
  if (first_line.starts_with("-----BEGIN ") && contains(first_line, "PRIVATE KEY"))
    return "it is a private key";
  if (has({"pip.conf", "pip.ini", "uv.toml", ".condarc"}, file.filename().string()) &&
      hide_secrets(start) != start)
    return "it holds a password";
  const auto is_in_it = [&](const std::string& secret) { return contains(start, secret); };
  return std::ranges::any_of(secrets_, is_in_it) ? "it repeats a password or a token of the manifest" : "";
}

void ProjectFiles::require_inside(const fs::path& path) const {
  if (!is_contained_path(path.string()) && path != ".")
    throw bad_input(fmt::format("{} is outside the manifest's folder, so a bundle or an image cannot hold it",
                                path.string()),
                    "copy it inside, and name the copy in the manifest");
  const fs::path place = project_ / path;
  const fs::path target =
      real_path(link_target(place).empty() ? place : place.parent_path() / link_target(place));
  if (!is_within(target, project_))
    throw bad_input(
        fmt::format("{} leads to {}, which is outside the project, so a bundle cannot hold it", path.string(),
                    target.string()),
        "remove the link, or have git ignore it; if the bundle needs that file, copy it into the project");
}

void ProjectFiles::add_file(const fs::path& path) {
  if (!is_file(project_ / path)) return;
  if (const std::string why = secret_in(project_ / path); why.empty()) {
    chosen_.insert(path);
  } else {
    left_out_[path] = why;
  }
}

/// `within` has the folders that are being added already, to which a link may lead back.
void ProjectFiles::add_folder(const fs::path& path, const std::vector<fs::path>& within) {
  std::vector<fs::path> open = within;
  const fs::path folder = open.emplace_back(real_path(project_ / path));
  for (std::string file : tracked_in(folder)) {
    if (file.ends_with('/')) file.pop_back();
    if (is_clutter(folder, file) || file == ".") continue;
    const fs::path inner = (path / file).lexically_normal();
    require_inside(inner);
    const fs::path real = real_path(folder / file);
    if (real != folder / file &&
        (!is_tracked(real) || is_within(folder / file, real) || std::ranges::count(open, real) > 0)) {
      left_out_[inner] = "it is a link to a file that git does not track, or to a folder above it";
    } else {
      // A folder here is a submodule, or a link to one of the project's.
      is_folder(real) ? add_folder(inner, open) : add_file(inner);
    }
  }
}

void ProjectFiles::add(const std::string& path) {
  fs::path plain = fs::path(path).lexically_normal();
  if (plain.filename().empty()) plain = plain.parent_path();
  require_inside(plain);
  is_folder(project_ / plain) ? add_folder(plain, {}) : add_file(plain);
}

}  // namespace envforge::lab
