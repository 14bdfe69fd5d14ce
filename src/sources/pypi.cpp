#include "sources/pypi.h"

#include <fmt/format.h>

#include "os/disk.h"
#include "os/interrupt.h"
#include "os/parallel.h"
#include "sources/pylock.h"
#include "util/hash.h"
#include "util/markup.h"

namespace envforge::sources {
namespace {

void append(Strings& list, const Strings& more) {
  list.insert(list.end(), more.begin(), more.end());
}

Strings index_arguments(const Locations& locations, const std::string& torch_build) {
  if (!locations.mirror.empty())
    return {"--no-index", "--find-links", fetch::locate(locations.mirror, "pypi/")};
  if (torch_build.empty()) return {};
  if (locations.torch_index.empty()) return {"--torch-backend", torch_build};
  // PyTorch's index has stale copies of common packages, which must not hide PyPI's.
  return {"--index", fetch::locate(locations.torch_index, torch_build), "--index-strategy",
          "unsafe-best-match"};
}

/// uv knows only some manylinux levels.
std::string platform_for(const Version& glibc) {
  unsigned level = std::min(glibc[1], 40U);
  if (level < 31) level = level < 28 ? 17 : 28;
  return fmt::format("x86_64-manylinux_2_{}", level);
}

/// A folder of wheels, unlike an index, states no hashes.
void hash_from_mirror(const Clients& clients, lock::Package& package) {
  const auto stream =
      fetch::open_stream(clients.locations().wanted(package).location, 0, clients.locations().network,
                         clients.reporter(), throw_if_interrupted);
  Sha256 hash;
  package.size = 0;
  for (auto bytes = stream->next(); !bytes.empty(); bytes = stream->next()) {
    hash.add(bytes);
    package.size += bytes.size();
  }
  package.sha256 = hash.finish();
}

[[noreturn]] void throw_unsolved(const ProcessResult& finished, const PipRequest& request) {
  const std::string said = error_output(finished);
  const std::string flat = join(words(said), " ");
  if (!request.allow_build &&
      (contains(flat, "no usable wheels") || contains(flat, "building from source is disabled") ||
       contains(flat, "Wheels are required"))) {
    throw NeedsBuild(
        Exit::bad_input, "a Python package has no wheel, and building it would run its code:\n" + said,
        "if you trust the manifest's packages, add --allow-build; or ask for a version that has a wheel");
  }
  if (contains(flat, "No solution found")) {
    throw Unavailable(
        Exit::no_stack, "the Python packages do not fit together:\n" + said,
        "change `pip` in the manifest; the framework, its pins and its CUDA wheels are fixed by the plan");
  }
  throw failure("uv could not resolve the Python packages:\n" + said,
                "check the network, the proxy and the index settings");
}

void install_group(const Clients& clients, const lock::Packages& packages, Strings arguments,
                   const fs::path& work, const Environ& extra, Task& task) {
  if (packages.empty()) return;
  std::string list;
  for (const lock::Package& p : packages)
    list += fmt::format("{}=={} --hash=sha256:{}\n", p.name, p.version, p.sha256);
  disk::remove(work / "locked.txt");
  disk::write_new(work / "locked.txt", list);
  append(arguments, {"--requirements", "locked.txt"});
  // What is written while uv still works does not have to be waited for afterwards.
  unsigned ticks = 0;
  const ProcessResult finished = clients.uv(arguments, work, extra, [&] {
    task.reached(0);
    if (++ticks % 10 == 0 && lock::total_size(packages) > 100'000'000) disk::sync_file_system(work);
  });
  if (!finished.ok()) {
    throw failure(
        "uv could not install the locked Python packages:\n" + error_output(finished),
        "check the network and the free space; if a file has been withdrawn, run `envforge lock --upgrade`");
  }
}

/// uv unpacks and hashes wheels as they arrive, which saves a copy of each. If that fails, our own downloader
/// takes over: it resumes, and says better what is wrong.
bool stream_from_mirror(const Clients& clients, const lock::Packages& wheels, Strings arguments,
                        const fs::path& work, Environ extra, Task& task) {
  const Locations& locations = clients.locations();
  if (fetch::is_url(locations.mirror)) {
    if (locations.network.offline) return false;
    std::string page;
    for (const lock::Package& wheel : wheels)
      page += fmt::format("<a href=\"{}\"></a>\n", html_text(locations.wanted(wheel).location));
    disk::write_new(work / "wheels.html", page, 0600);
    append(arguments, {"--find-links", work / "wheels.html"});
    extra.insert(
        {{"UV_HTTP_RETRIES", "0"}, {"UV_HTTP_TIMEOUT", std::to_string(locations.network.stall.count())}});
  } else {
    append(arguments, {"--find-links", fs::path(locations.mirror) / "pypi"});
  }
  try {
    install_group(clients, wheels, arguments, work, extra, task);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

lock::Packages solve_pip(const Clients& clients, const PipRequest& request, const fs::path& python,
                         const Version& glibc) {
  const Scratch work(clients.home().scratch());
  disk::write_new(work.path() / "requirements.in", join(request.requirements, "\n") + "\n");
  disk::write_new(work.path() / "constraints.in", join(request.constraints, "\n") + "\n");
  // uv keeps the versions that it finds in its output file.
  if (!request.preferred.empty())
    disk::write_new(work.path() / "pylock.toml", format_preferences(request.preferred));
  Strings arguments{"compile",        "--quiet",           "requirements.in",  "--constraints",
                    "constraints.in", "--output-file",     "pylock.toml",      "--python",
                    python,           "--python-platform", platform_for(glibc)};
  append(arguments, index_arguments(clients.locations(), request.torch_build));
  if (!request.allow_build) append(arguments, {"--only-binary", ":all:"});
  for (const std::string& name : request.source_only) append(arguments, {"--no-binary", name});
  const ProcessResult finished = clients.uv(arguments, work.path());
  if (!finished.ok()) throw_unsolved(finished, request);

  lock::Packages packages = parse_pylock(read_file(work.path() / "pylock.toml"));
  for (lock::Package& package : packages) {
    if (!request.torch_build.empty() && package.version.ends_with("+" + request.torch_build))
      package.registry = lock::Registry::pytorch;
    if (!clients.locations().mirror.empty() && (package.sha256.empty() || package.size == 0))
      hash_from_mirror(clients, package);
    if (!lock::is_well_formed(package))
      throw failure(fmt::format("the index gives no SHA-256 or no usable name for {}", package.file),
                    "use an index that publishes hashes");
  }
  return packages;
}

void install_pip(const Clients& clients, const lock::Packages& packages, const PipInstall& where) {
  if (packages.empty()) return;
  const Scratch work(clients.home().scratch());
  const Locations& locations = clients.locations();
  Strings arguments{"install", "--quiet", "--no-deps", "--require-hashes", "--python", where.python};
  if (!where.target.empty()) append(arguments, {"--target", where.target});
  if (locations.mirror.empty()) {
    append(arguments, index_arguments(locations, where.torch_build));
  } else {
    append(arguments, {"--no-index", "--find-links", work.path() / "files"});
  }
  // Files linked from a cache that lasts would be shared between environments, so those are copied.
  // A cache that goes with `work` costs no second copy.
  const bool lasting = locations.mirror.empty() && where.target.empty();
  Environ extra{{"UV_LINK_MODE", lasting ? "copy" : "hardlink"}};
  if (!lasting) extra["UV_CACHE_DIR"] = work.path() / "uv";

  lock::Packages wheels;
  lock::Packages known_sources;
  lock::Packages other_sources;
  for (const lock::Package& package : packages) {
    if (!package.is_source()) {
      wheels.push_back(package);
    } else {
      (has(where.source_only, package.name) ? known_sources : other_sources).push_back(package);
    }
  }
  const std::string what = packages.size() == 1 ? packages[0].name + " " + packages[0].version
                                                : counted(packages.size(), "Python package");
  Task task(clients.reporter(),
            fmt::format("Installing {} ({})", what, format_bytes(lock::total_size(packages))));
  const auto with = [&](const Strings& more) {
    Strings all = arguments;
    append(all, more);
    return all;
  };
  disk::make_folders(work.path() / "files");
  if (!locations.mirror.empty() &&
      stream_from_mirror(clients, wheels, with({"--only-binary", ":all:"}), work.path(), extra, task))
    wheels.clear();
  for_each_parallel(locations.mirror.empty() ? 0 : packages.size(), 4,
                    [&](std::size_t i, const std::atomic<bool>& stop) {
                      if (packages[i].is_source() || !wheels.empty())
                        clients.downloader().save(locations.wanted(packages[i]),
                                                  work.path() / "files" / packages[i].file, stop);
                    });
  install_group(clients, wheels, with({"--only-binary", ":all:"}), work.path(), extra, task);
  const Environ plain = extra;
  extra.insert(where.build_env.begin(), where.build_env.end());
  install_group(
      clients, other_sources,
      with(locations.mirror.empty() ? Strings{"--no-binary", ":all:"} : Strings{"--no-build-isolation"}),
      work.path(), extra, task);
  // These fall back to pure Python. Withholding the compiler makes them the same on every machine.
  extra = plain;
  extra["CC"] = "false";
  install_group(clients, known_sources, with({"--no-binary", ":all:", "--no-build-isolation"}), work.path(),
                extra, task);
}

void install_beside(const Clients& clients, const std::string& name, const lock::Packages& locked,
                    const fs::path& python) {
  const Scratch work(clients.home().scratch());
  std::string pins;
  for (const lock::Package& package : locked) pins += fmt::format("{}=={}\n", package.name, package.version);
  disk::write_new(work.path() / "locked.txt", pins);
  Strings arguments{"install",       "--quiet",    "--only-binary", ":all:", "--link-mode", "copy",
                    "--constraints", "locked.txt", "--python",      python,  name};
  append(arguments, index_arguments(clients.locations(), ""));
  if (const ProcessResult finished = clients.uv(arguments, work.path()); !finished.ok())
    throw failure(fmt::format("uv could not install {}:\n{}", name, error_output(finished)),
                  fmt::format("add {} to `pip` in the manifest, and run `envforge create`", name));
}

std::string install_by_name(const Clients& clients, const Strings& requirements, const fs::path& python) {
  const Scratch work(clients.home().scratch());
  Strings arguments{"install", "--quiet", "--no-deps", "--link-mode", "copy", "--python", python};
  append(arguments, index_arguments(clients.locations(), ""));
  for (const std::string& requirement : requirements) {
    append(arguments, requirement.starts_with("-e ") ? Strings{"--editable", requirement.substr(3)}
                                                     : Strings{requirement});
  }
  const ProcessResult finished = clients.uv(arguments, work.path());
  if (!finished.ok()) throw Unavailable(Exit::failed, error_output(finished), "");
  const ProcessResult doubts = clients.uv({"check", "--python", python}, work.path());
  Strings lines = words(doubts.err, "\n");
  std::erase_if(lines, [](const std::string& line) { return !line.starts_with("The package"); });
  return join(lines, "\n");
}

}  // namespace envforge::sources
