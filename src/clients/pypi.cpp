#include "clients/pypi.h"

#include <fmt/format.h>

#include "clients/direct.h"
#include "clients/origins.h"
#include "clients/uv_compile.h"
#include "os/disk.h"

namespace envforge {
namespace {

/// Installs one list of locked packages, in groups that need the same options.
class PipInstaller {
 public:
  PipInstaller(const Clients& clients, const Packages& packages, const PipInstall& where)
      : clients_(clients),
        asked_(clients),
        locations_(clients.locations()),
        where_(where),
        work_(clients.home().scratch()),
        is_large_(total_size(packages) > 100'000'000) {
    if (where.as_links) {
      // A symbolic link with a long target takes a block of its own, and deleting 20,000 of those takes
      // seconds.
      env_ = {{"UV_LINK_MODE", "hardlink"}, {"UV_CACHE_DIR", where.as_links->cache}};
    } else {
      task_.emplace(clients.reporter(), fmt::format("Building {} {}", packages[0].name, packages[0].version));
      // Files that were linked from the cache would be shared between environments, and are not read-only.
      env_["UV_LINK_MODE"] = "copy";
      if (!locations_.mirror.empty()) env_["UV_CACHE_DIR"] = work_.path() / "uv";
    }
    for (const Package& package : packages) {
      if (!package.is_source()) blank_metadata_.push_back({package.name, package.version});
    }
  }

  void from_indexes(const Packages& packages) {
    fetch_by_origin(clients_, where_.indexes, packages, work_.path(),
                    [&](const Clients& clients, const SearchOrder& order, const Packages& some) {
                      asked_.emplace(clients);
                      order_ = order;
                      install_all(some, {});
                    });
  }

  void from_mirror(const Packages& packages, ThreadPool& pool) {
    const fs::path files = work_.path() / "files";
    disk::make_folders(files);
    pool.for_each(packages.size(), [&](std::size_t i) {
      clients_.downloader().save(locations_.expected_file(packages[i]), files / packages[i].file().path,
                                 pool.stopping());
    });
    order_ = SearchOrder::nowhere();
    install_all(packages, {"--find-links", "files"});
  }

  void from_place(const Package& package) {
    const auto* local = std::get_if<LocalPath>(&package.origin);
    const auto* remote = std::get_if<UrlFile>(&package.origin);
    std::string line = (local != nullptr && local->editable ? "-e " : package.name + " @ ") +
                       locked_url(locations_, package);
    if (remote != nullptr) line += " --hash=sha256:" + remote->sha256;
    // A mirror has the build tools, and is used where the manifest's own indexes may be out of reach.
    const Indexes for_tools = locations_.mirror.empty() ? where_.indexes : Indexes();
    order_ = package.is_source() ? for_tools.search_order(clients_, work_.path()) : SearchOrder::nowhere();
    Strings arguments{"--no-sources"};
    if (remote != nullptr) arguments.emplace_back("--require-hashes");
    Environ env = with_build_variables();
    // uv would take a folder's last build from its cache, even if the code has changed.
    if (local != nullptr && package.is_source()) env["UV_CACHE_DIR"] = work_.path() / "uv";
    // setuptools would take modules that have been deleted from its last build, too.
    if (local != nullptr && package.is_source() && !local->editable) keep_build_files_in(work_.path(), env);
    build(line + "\n", arguments, env);
  }

 private:
  template <class Filter>
  static Packages only(Packages packages, const Filter& wanted) {
    std::erase_if(packages, std::not_fn(wanted));
    return packages;
  }

  static std::string lines_for(const Packages& packages) {
    std::string lines;
    // With two equals signs, 1.0 would also allow a build such as 1.0+cu118.
    for (const Package& each : packages)
      lines += fmt::format("{}==={} --hash=sha256:{}\n", each.name, each.version, each.file().sha256);
    return lines;
  }

  [[nodiscard]] Environ with_build_variables() const {
    Environ env = env_;
    env.insert(where_.build_env.begin(), where_.build_env.end());
    return env;
  }

  ProcessResult run_uv(const std::string& lines, const Strings& options, const Environ& env) {
    disk::remove(work_.path() / "locked.txt");
    disk::write_new(work_.path() / "locked.txt", lines, 0600);
    Strings arguments{"install",     "--quiet",        "--no-deps", "--python",
                      where_.python, "--requirements", "locked.txt"};
    if (where_.as_links) append(arguments, {"--target", where_.as_links->folder});
    if (where_.as_links) append(arguments, where_.as_links->uv_options);
    append(arguments, options);
    // What is written while uv still works does not have to be waited for afterwards.
    unsigned ticks = 0;
    const auto on_tick = [&] {
      where_.as_links ? where_.as_links->on_tick() : task_->reached(0);
      if (++ticks % 10 == 0 && is_large_) disk::sync_file_system(work_.path());
    };
    ProcessResult finished = asked_->uv(arguments, work_.path(), order_, env, on_tick);
    if (finished.ok() || UvFailure::read(finished.err).invalid_metadata.empty() ||
        present(work_.path() / "uv.toml"))
      return finished;
    // Locking has dealt with the wheel's invalid requirement, and installing needs none of them.
    disk::write_new(work_.path() / "uv.toml", format_metadata(blank_metadata_));
    return asked_->uv(arguments, work_.path(), order_, env, on_tick);
  }

  static void require_success(const ProcessResult& finished) {
    if (finished.ok()) return;
    const UvFailure why = UvFailure::read(finished.err);
    const UvFailure::Kind kind = why.kind;
    const char* fix =
        "check the free space; if a file has been changed or withdrawn, run `envforge lock --upgrade`";
    if (kind == UvFailure::Kind::network) fix = check_index_connection;
    if (kind == UvFailure::Kind::out_of_resources) fix = raise_limits;
    if (kind == UvFailure::Kind::build_failed)
      fix = "install what the build's error asks for, or ask for a version that has a wheel";
    if (why.lacks_network) fix = "drop --offline";
    throw InstallFailed(failure("uv could not install the locked Python packages:\n" + error_output(finished),
                                fix, kind == UvFailure::Kind::network ? Fault::network : Fault::other),
                        why);
  }

  /// If no attempt works, the first one's error is the one to show.
  void build(const std::string& lines, Strings options, Environ env) {
    ProcessResult first = run_uv(lines, options, env);
    for (Strings offered; !first.ok();) {
      const auto known = where_.build_imports.find(UvFailure::read(first.err).missing_module);
      if (known == where_.build_imports.end() || has(offered, known->second.at(0))) break;
      append(offered, known->second);
      offer_to_builds(clients_, offered, where_.python, work_.path(),
                      where_.indexes.search_order(clients_, work_.path()), env);
      first = run_uv(lines, options, env);
    }
    if (UvFailure::read(first.err).kind == UvFailure::Kind::build_failed && !first.ok() &&
        !has(options, "--no-build-isolation")) {
      append(options, {"--build-constraints", "tools.txt"});
      for (const Strings& constraints : where_.older_build_tools) {
        disk::remove(work_.path() / "tools.txt");
        disk::write_new(work_.path() / "tools.txt", join(constraints, "\n") + "\n");
        if (run_uv(lines, options, env).ok()) return;
      }
    }
    require_success(first);
  }

  void install_all(const Packages& packages, Strings options) {
    options.emplace_back("--require-hashes");
    const auto with = [&](Strings more) {
      append(more, options);
      return more;
    };
    const auto is_trusted = [&](const Package& each) {
      return each.is_source() && has(where_.source_only, each.name);
    };
    const Packages wheels = only(packages, [](const Package& each) { return !each.is_source(); });
    if (!wheels.empty()) require_success(run_uv(lines_for(wheels), with({"--only-binary", ":all:"}), env_));

    // One at a time, since each may need other build tools. Those must stay wheels.
    for (const Package& each :
         only(packages, [&](const Package& other) { return other.is_source() && !is_trusted(other); })) {
      build(lines_for({each}),
            with(locations_.mirror.empty() ? Strings{"--no-binary", each.name}
                                           : Strings{"--no-build-isolation"}),
            with_build_variables());
    }
    // These fall back to pure Python. Withholding the compiler makes them the same on every machine.
    Environ without_compiler = env_;
    without_compiler["CC"] = "false";
    if (const Packages trusted = only(packages, is_trusted); !trusted.empty())
      require_success(run_uv(lines_for(trusted), with({"--no-binary", ":all:", "--no-build-isolation"}),
                             without_compiler));
  }

  const Clients& clients_;
  std::optional<Clients> asked_;  ///< `clients_`, or the same with fewer of the site's indexes
  SearchOrder order_;
  const Locations& locations_;
  const PipInstall& where_;
  Scratch work_;
  bool is_large_;
  std::optional<Task> task_;
  std::vector<FixedMetadata> blank_metadata_;
  Environ env_;
};

}  // namespace

void install_pip(const Clients& clients, const Packages& packages, const PipInstall& where,
                 ThreadPool& pool) {
  if (packages.empty()) return;
  Packages from_mirror;
  Packages from_indexes;
  for (const Package& package : packages) {
    if (!package.is_direct())
      (clients.downloads_itself(package) ? from_mirror : from_indexes).push_back(package);
  }
  PipInstaller installer(clients, packages, where);
  if (!from_mirror.empty()) installer.from_mirror(from_mirror, pool);
  if (!from_indexes.empty()) installer.from_indexes(from_indexes);
  for (const Package& package : packages) {
    if (package.is_direct()) installer.from_place(package);
  }
  // uv leaves its lock file behind.
  if (!where.as_links) disk::remove(where.python.parent_path().parent_path() / ".lock");
}

void install_beside(const Clients& clients, const Indexes& indexes, const std::string& name,
                    const Packages& locked, const fs::path& python, const Environ& variables) {
  const Scratch work(clients.home().scratch());
  std::string pins;
  for (const Package& package : locked) {
    if (!package.is_direct()) pins += package.requirement() + "\n";
  }
  disk::write_new(work.path() / "locked.txt", pins);
  Strings arguments{"install",       "--quiet",    "--only-binary", ":all:", "--link-mode", "copy",
                    "--constraints", "locked.txt", "--python",      python,  name};
  if (const ProcessResult finished =
          clients.uv(arguments, work.path(), indexes.search_order(clients, work.path()), variables);
      !finished.ok())
    throw failure(fmt::format("uv could not install {}:\n{}", name, error_output(finished)),
                  fmt::format("add {} to `pip` in the manifest, and run `envforge create`", name));
}

std::string install_by_name(const Clients& clients, const Indexes& indexes, const Strings& requirements,
                            const fs::path& python, const std::optional<Environ>& build_env) {
  const Scratch work(clients.home().scratch());
  Strings arguments{"install", "--quiet", "--no-deps", "--link-mode", "copy", "--python", python};
  for (const std::string& requirement : requirements) {
    append(arguments, requirement.starts_with("-e ") ? Strings{"--editable", requirement.substr(3)}
                                                     : Strings{requirement});
    if (!build_env && requirement.find_first_of("@/") == std::string::npos)
      append(arguments, {"--only-binary", manifest::package_name(requirement)});
  }
  if (build_env) append(arguments, {"--no-build-isolation", "--no-cache"});
  const ProcessResult finished = clients.uv(
      arguments, work.path(), indexes.search_order(clients, work.path()), build_env.value_or(Environ()));
  return finished.ok() ? "" : error_output(finished);
}

std::string find_conflicts(const Clients& clients, const fs::path& python) {
  const Scratch work(clients.home().scratch());
  const ProcessResult conflicts = clients.uv({"check", "--python", python}, work.path());
  Strings lines = words(conflicts.err, "\n");
  std::erase_if(lines, [](const std::string& line) { return !line.starts_with("The package"); });
  return join(lines, "\n");
}

}  // namespace envforge
