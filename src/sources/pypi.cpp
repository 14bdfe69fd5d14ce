#include "sources/pypi.h"

#include <fmt/format.h>

#include "os/disk.h"
#include "os/interrupt.h"
#include "sources/pylock.h"
#include "util/hash.h"
#include "util/markup.h"

namespace envforge::sources {
namespace {

Strings index_arguments(const Clients& clients, const std::optional<LibraryIndex>& index) {
  if (const std::string& mirror = clients.locations().mirror; !mirror.empty())
    return {"--no-index", "--find-links", fetch::locate(mirror, "pypi/")};
  if (!index) return {};
  // Such an index often has old copies of common packages, which must not hide those on PyPI.
  if (const std::string address = index->address(clients); !address.empty())
    return {"--index", address, "--index-strategy", "unsafe-best-match"};
  if (index->library->index->uv_option.empty()) throw index->address_needed();
  return {index->library->index->uv_option, index->build};
}

/// A folder of wheels, unlike an index, states no hashes.
void hash_from_mirror(const Clients& clients, Package& package) {
  const auto stream =
      fetch::open_stream(clients.locations().expected_file(package).location, 0, clients.locations().network,
                         clients.reporter(), throw_if_interrupted);
  Sha256 hash;
  auto& file = std::get<IndexFile>(package.origin);
  file.size = 0;
  for (auto bytes = stream->next(); !bytes.empty(); bytes = stream->next()) {
    hash.add(bytes);
    file.size += bytes.size();
  }
  file.sha256 = hash.finish();
}

[[noreturn]] void throw_unsolved(const ProcessResult& finished, const PipRequest& request) {
  const std::string said = error_output(finished);
  const std::string flat = join(words(said), " ");
  if (!request.allow_build &&
      (contains(flat, "no usable wheels") || contains(flat, "building from source is disabled") ||
       contains(flat, "Wheels are required"))) {
    throw Unavailable(
        Unavailable::Reason::needs_build,
        "a Python package has no wheel, and building it would run its code:\n" + said,
        "if you trust the manifest's packages, add --allow-build; or ask for a version that has a wheel");
  }
  if (contains(flat, "No solution found")) {
    throw Unavailable(
        Unavailable::Reason::no_solution, "the Python packages do not fit together:\n" + said,
        "change `pip` in the manifest; the framework, its pins and its CUDA wheels are fixed by the plan");
  }
  throw failure("uv could not resolve the Python packages:\n" + said,
                "check the network, the proxy and the index settings");
}

void install_group(const Clients& clients, const Packages& packages, Strings arguments, const fs::path& work,
                   const Environ& extra, Task& task) {
  if (packages.empty()) return;
  std::string list;
  for (const Package& p : packages)
    list += fmt::format("{}=={} --hash=sha256:{}\n", p.name, p.version, p.file().sha256);
  disk::remove(work / "locked.txt");
  disk::write_new(work / "locked.txt", list);
  append(arguments, {"--requirements", "locked.txt"});
  // What is written while uv still works does not have to be waited for afterwards.
  unsigned ticks = 0;
  const ProcessResult finished = clients.uv(arguments, work, extra, [&] {
    task.reached(0);
    if (++ticks % 10 == 0 && total_size(packages) > 100'000'000) disk::sync_file_system(work);
  });
  if (!finished.ok()) {
    throw failure(
        "uv could not install the locked Python packages:\n" + error_output(finished),
        "check the network and the free space; if a file has been withdrawn, run `envforge lock --upgrade`");
  }
}

/// uv unpacks and hashes wheels as they arrive, which saves a copy of each. If that fails, our own downloader
/// takes over: it resumes, and says better what is wrong.
bool stream_from_mirror(const Clients& clients, const Packages& wheels, Strings arguments,
                        const fs::path& work, Environ extra, Task& task) {
  const Locations& locations = clients.locations();
  if (fetch::is_url(locations.mirror)) {
    if (locations.network.offline) return false;
    std::string page;
    for (const Package& wheel : wheels)
      page += fmt::format("<a href=\"{}\"></a>\n", html_text(locations.expected_file(wheel).location));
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

Packages solve_pip(const Clients& clients, const PipRequest& request, const fs::path& python,
                   const Platform& platform) {
  const Scratch work(clients.home().scratch());
  disk::write_new(work.path() / "requirements.in", join(request.requirements, "\n") + "\n");
  disk::write_new(work.path() / "constraints.in", join(request.constraints, "\n") + "\n");
  // uv keeps the versions that it finds in its output file.
  if (!request.preferred.empty())
    disk::write_new(work.path() / "pylock.toml", format_preferences(request.preferred));
  Strings arguments{"compile",        "--quiet",           "requirements.in", "--constraints",
                    "constraints.in", "--output-file",     "pylock.toml",     "--python",
                    python,           "--python-platform", platform.uv_name()};
  append(arguments, index_arguments(clients, request.index));
  if (!request.allow_build) append(arguments, {"--only-binary", ":all:"});
  for (const std::string& name : request.source_only) append(arguments, {"--no-binary", name});
  const ProcessResult finished = clients.uv(arguments, work.path());
  if (!finished.ok()) throw_unsolved(finished, request);

  Packages packages = parse_pylock(read_file(work.path() / "pylock.toml"));
  for (Package& package : packages) {
    if (request.index && package.version.ends_with("+" + request.index->build)) {
      auto& file = std::get<IndexFile>(package.origin);
      file.registry = Registry::library_index;
      file.index = request.index->library->id;
    }
    if (!clients.locations().mirror.empty() && (package.file().sha256.empty() || package.size() == 0))
      hash_from_mirror(clients, package);
    if (!is_well_formed(package))
      throw failure(fmt::format("the index gives no SHA-256 or no usable name for {}", package.file().path),
                    "use an index that publishes hashes");
  }
  return packages;
}

void install_pip(const Clients& clients, const Packages& packages, const PipInstall& where,
                 ThreadPool& pool) {
  if (packages.empty()) return;
  const Scratch work(clients.home().scratch());
  const Locations& locations = clients.locations();
  Strings arguments{"install", "--quiet", "--no-deps", "--require-hashes", "--python", where.python};
  if (!where.target.empty()) append(arguments, {"--target", where.target});
  if (locations.mirror.empty()) {
    append(arguments, index_arguments(clients, where.index));
  } else {
    append(arguments, {"--no-index", "--find-links", work.path() / "files"});
  }
  // Files linked from a cache that lasts would be shared between environments, so those are copied.
  // A cache that goes with `work` costs no second copy.
  const bool lasting = locations.mirror.empty() && where.target.empty();
  Environ extra{{"UV_LINK_MODE", lasting ? "copy" : "hardlink"}};
  if (!lasting) extra["UV_CACHE_DIR"] = work.path() / "uv";

  Packages wheels;
  Packages known_sources;
  Packages other_sources;
  for (const Package& package : packages) {
    if (!package.is_source()) {
      wheels.push_back(package);
    } else {
      (has(where.source_only, package.name) ? known_sources : other_sources).push_back(package);
    }
  }
  const std::string what = packages.size() == 1 ? packages[0].name + " " + packages[0].version
                                                : counted(packages.size(), "Python package");
  Task task(clients.reporter(), fmt::format("Installing {} ({})", what, format_bytes(total_size(packages))));
  const auto with = [&](const Strings& more) {
    Strings all = arguments;
    append(all, more);
    return all;
  };
  disk::make_folders(work.path() / "files");
  if (!locations.mirror.empty() &&
      stream_from_mirror(clients, wheels, with({"--only-binary", ":all:"}), work.path(), extra, task))
    wheels.clear();
  pool.for_each(locations.mirror.empty() ? 0 : packages.size(), [&](std::size_t i) {
    if (packages[i].is_source() || !wheels.empty())
      clients.downloader().save(locations.expected_file(packages[i]),
                                work.path() / "files" / packages[i].file().path, pool.stopping());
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
  // uv leaves its lock file behind.
  disk::remove((where.target.empty() ? where.python.parent_path().parent_path() : where.target) / ".lock");
}

void install_beside(const Clients& clients, const std::string& name, const Packages& locked,
                    const fs::path& python) {
  const Scratch work(clients.home().scratch());
  std::string pins;
  for (const Package& package : locked) pins += fmt::format("{}=={}\n", package.name, package.version);
  disk::write_new(work.path() / "locked.txt", pins);
  Strings arguments{"install",       "--quiet",    "--only-binary", ":all:", "--link-mode", "copy",
                    "--constraints", "locked.txt", "--python",      python,  name};
  append(arguments, index_arguments(clients, std::nullopt));
  if (const ProcessResult finished = clients.uv(arguments, work.path()); !finished.ok())
    throw failure(fmt::format("uv could not install {}:\n{}", name, error_output(finished)),
                  fmt::format("add {} to `pip` in the manifest, and run `envforge create`", name));
}

std::string install_by_name(const Clients& clients, const Strings& requirements, const fs::path& python) {
  const Scratch work(clients.home().scratch());
  Strings arguments{"install", "--quiet", "--no-deps", "--link-mode", "copy", "--python", python};
  append(arguments, index_arguments(clients, std::nullopt));
  for (const std::string& requirement : requirements) {
    append(arguments, requirement.starts_with("-e ") ? Strings{"--editable", requirement.substr(3)}
                                                     : Strings{requirement});
  }
  const ProcessResult finished = clients.uv(arguments, work.path());
  if (!finished.ok()) throw Unavailable(Unavailable::Reason::not_listed, error_output(finished), "");
  const ProcessResult conflicts = clients.uv({"check", "--python", python}, work.path());
  Strings lines = words(conflicts.err, "\n");
  std::erase_if(lines, [](const std::string& line) { return !line.starts_with("The package"); });
  return join(lines, "\n");
}

}  // namespace envforge::sources
