#include "clients/uv_compile.h"

#include <fmt/format.h>

#include "clients/solved_files.h"
#include "home/scratch.h"
#include "os/disk.h"
#include "os/thread_pool.h"
#include "util/url.h"

namespace envforge {

namespace {

using manifest::Requirement;

bool is_preferred(const PipProblem& problem, const std::string& name, const std::string& version = {}) {
  return std::ranges::any_of(problem.preferred, [&](const Package& each) {
    return each.name == name && (version.empty() || each.version == version);
  });
}

bool has_extra_indexes(const Clients& clients) {
  return !clients.locations().site.value(site::Kind::extra_index).empty();
}

/// The best versions of the requirements that are not locked yet, and of what those need beyond the lock.
/// Only their index pages are asked for. It is absent if they cannot be found.
std::optional<StringMap> newest_beyond_lock(const Clients& clients, PipProblem problem) {
  std::erase_if(problem.wanted, [&](const Requirement& each) { return is_preferred(problem, each.name); });
  if (problem.wanted.empty()) return StringMap();
  problem.planned.clear();
  for (const Package& package : problem.preferred) problem.left_out.push_back(package.name);
  const UvRun run = run_uv(clients, problem);
  StringMap versions;
  for (const PylockEntry& entry : run.entries) versions[entry.name] = entry.version;
  return run.finished.ok() ? std::optional(versions) : std::nullopt;
}

/// The index pages in uv's cache are enough for the packages that stay as they are locked, however old the
/// pages are. That does not hold beside a private index, since uv then takes a page that it has not kept for
/// a name that the index lacks. The result is absent if a locked package would move, or would hold a new one
/// back.
std::optional<std::vector<PylockEntry>> compile_from_cache(const Clients& clients,
                                                           const PipProblem& problem) {
  const auto is_from_index = [](const Requirement& each) { return each.location.empty(); };
  if (!clients.locations().mirror.empty() || problem.lowest || !is_preferred(problem, "pip") ||
      problem.indexes.are_private() || has_extra_indexes(clients) ||
      !std::ranges::all_of(problem.wanted, is_from_index))
    return std::nullopt;
  const std::optional<StringMap> fresh = newest_beyond_lock(clients, problem);
  if (!fresh) return std::nullopt;
  const UvRun run = run_uv(clients, problem, true);
  const auto is_settled = [&](const PylockEntry& entry) {
    return !entry.is_direct && (is_preferred(problem, entry.name, entry.version) ||
                                value_of(*fresh, entry.name) == entry.version);
  };
  return run.finished.ok() && std::ranges::all_of(run.entries, is_settled) ? std::optional(run.entries)
                                                                           : std::nullopt;
}

/// Returns the failure if it is one that another problem may not have. Otherwise it throws.
UvFailure read_failure(const Clients& clients, const PipProblem& problem, const ProcessResult& finished) {
  UvFailure why = UvFailure::read(finished.err);
  const std::string said =
      error_output(finished) +
      clients.locations().site.explain({site::Kind::https_proxy, site::Kind::index, site::Kind::extra_index});
  const bool is_unanswered = why.kind == UvFailure::Kind::network || why.kind == UvFailure::Kind::refused;
  const auto is_blamed = [&](const std::string& address) { return contains(why.text, server_of(address)); };
  if (is_unanswered && problem.indexes.library && clients.locations().mirror.empty() &&
      std::ranges::none_of(problem.indexes.indexes, is_blamed))
    why.kind = UvFailure::Kind::library_index_down;
  if (why.kind == UvFailure::Kind::network)
    throw failure("uv could not reach a server:\n" + said, check_index_connection);
  if (why.kind == UvFailure::Kind::refused)
    throw failure("a server has refused uv's request:\n" + said,
                  "correct the address, or the password or token for it, which may have expired; ~/.netrc "
                  "can hold it. Some indexes answer like this for any package that they do not have; then "
                  "list that index's `packages` under `indexes`");
  if (why.kind == UvFailure::Kind::out_of_resources)
    throw failure("uv has run out of memory, threads or open files:\n" + error_output(finished),
                  raise_limits);
  if (why.kind == UvFailure::Kind::other)
    throw failure("uv could not resolve the Python packages:\n" + said,
                  "correct the item that it names, or the access to that file, index or repository");
  return why;
}

/// Lets uv see the files that PyPI has for a requirement, in place of the package's others. Returns whether
/// any of them is new.
bool borrow_from_pypi(const Clients& clients, PipProblem& problem, const std::string& requirement) {
  const std::string name = manifest::package_name(requirement);
  PipProblem alone = about_only(problem, {requirement});
  alone.indexes = {};
  alone.holds = problem.holds;
  for (const manifest::Requirements& list :
       {problem.wanted, problem.constraints, manifest::parse_requirements(problem.planned)}) {
    for (const Requirement& each : list) {
      if (each.name == name && each.location.empty())
        alone.constraints.push_back({name, {}, each.versions, "", false, each.marker});
    }
  }
  const Clients only_pypi = clients.without_extra_indexes();
  UvRun run = run_uv(only_pypi, alone);
  if (!run.finished.ok() && !read_failure(clients, alone, run.finished).with_source.empty()) {
    alone.may_build_anything = true;
    run = run_uv(only_pypi, alone);
  }
  if (run.entries.empty()) return false;
  std::vector<PylockFile>& known = problem.indexes.borrowed[name];
  const std::size_t before = known.size();
  std::ranges::copy_if(run.entries[0].files, std::back_inserter(known), [&](const PylockFile& file) {
    return std::ranges::find(known, file.name, &PylockFile::name) == known.end();
  });
  // The date has been applied already, and the page that lists these files has none.
  problem.dates[name] = std::nullopt;
  return known.size() > before;
}

/// Every environment gets pip. Unless the manifest asks for it by name, no place but PyPI may supply it.
bool is_pip_ours(const PipProblem& problem) {
  return std::ranges::find(problem.wanted, "pip", &Requirement::name) == problem.wanted.end() &&
         !problem.indexes.index_of.contains("pip");
}

/// Returns whether it has found files on PyPI that may mend the failure, and that the manifest allows.
bool fall_through(const Clients& clients, PipProblem& problem, const UvFailure& failure) {
  if (failure.kind != UvFailure::Kind::no_solution ||
      !(problem.indexes.are_private() || has_extra_indexes(clients)))
    return false;
  const auto is_allowed = [&](const std::string& name) {
    // envforge adds these by itself, so a manifest that leaves PyPI out cannot be expected to have them.
    const bool is_tool = has({"pip", "setuptools", "wheel"}, name) ||
                         manifest::package_name(failure.dependent_of(name)) == "wheel";
    return problem.indexes.lets_fall_through(name) || (is_tool && has(failure.not_found, name)) ||
           (name == "pip" && is_pip_ours(problem) && !problem.indexes.without_pypi);
  };
  return std::ranges::any_of(failure.lacking(), [&](const std::string& name) {
    return is_allowed(name) && borrow_from_pypi(clients, problem, failure.requirement_on(name));
  });
}

/// A site's extra index may have a library's build for another CUDA, such as 2.7.1+cu118, which a pin
/// of 2.7.1 also allows. Returns the problem with such builds ruled out, unless they were asked for.
std::optional<PipProblem> without_other_builds(const Clients& clients, PipProblem problem,
                                               const Packages& packages) {
  if (!has_extra_indexes(clients)) return std::nullopt;
  const std::string asked = join(texts_of(problem.wanted), " ") + join(problem.planned, " ") +
                            join(texts_of(problem.overrides), " ");
  const std::size_t before = problem.holds.size();
  for (const Package& package : packages) {
    const std::size_t build = package.version.find('+');
    const std::string hold = package.name + "!=" + package.version;
    if (!package.is_from_usual_indexes() || build == std::string::npos || has(problem.holds, hold) ||
        contains(asked, package.version.substr(build)))
      continue;
    problem.holds.push_back(hold);
    if (has(problem.public_names, package.name))
      borrow_from_pypi(clients, problem, package.name + "==" + package.version.substr(0, build));
  }
  return problem.holds.size() > before ? std::optional(problem) : std::nullopt;
}

/// With no network, uv passes over a private index whose answer it has not kept.
void require_private_indexes_asked(const Clients& clients, const PipProblem& problem,
                                   const Packages& packages) {
  const auto is_remote = [](const std::string& address) { return fetch::is_url(address); };
  if (!clients.locations().network.offline || std::ranges::none_of(problem.indexes.indexes, is_remote))
    return;
  for (const Package& package : packages) {
    const auto earlier = std::ranges::find(problem.preferred, package.name, &Package::name);
    if (package.is_from_usual_indexes() &&
        (earlier == problem.preferred.end() || !earlier->is_from_usual_indexes()))
      throw failure(
          fmt::format("with --offline, envforge cannot ask whether one of `indexes` has {}", package.name),
          "lock without --offline");
  }
}

/// A lock does not name the indexes in its author's own settings. On another machine, PyPI may have a
/// stranger's package under the name of one that came from there, and must not take its place unasked.
void require_same_packages(const Clients& clients, const PipProblem& problem, const Packages& packages) {
  if (!clients.locations().mirror.empty()) return;
  for (const Package& package : packages) {
    const auto earlier = std::ranges::find(problem.preferred, package.name, &Package::name);
    if (earlier == problem.preferred.end() || !earlier->is_from_usual_indexes() ||
        !package.is_from(Registry::pypi) || earlier->file().sha256.empty() ||
        earlier->file().sha256 == package.file().sha256 || problem.indexes.lets_fall_through(package.name))
      continue;
    bool is_another = earlier->file().path == package.file().path;
    if (earlier->is_from(Registry::extra_index)) {
      // That index may have been a mere copy of PyPI.
      PipProblem unlocked = about_only(problem, {});
      unlocked.preferred.clear();
      is_another = !is_on_pypi(clients.without_extra_indexes(), *earlier, unlocked);
    } else if (earlier->version != package.version) {
      // Release 0.1.0 locked the packages of extra indexes as PyPI's.
      PipProblem alone = about_only(problem, {package.name + "===" + earlier->version});
      alone.as_of.reset();
      is_another = UvFailure::read(run_uv(clients, alone).finished.err).lacks_version();
    }
    if (is_another)
      throw failure(
          fmt::format("none of your indexes has the locked file of {0} {1}. One has {0} {2}, but that may be "
                      "a different package with the same name",
                      package.name, earlier->version, package.version),
          fmt::format("if it came from a private index, add that to `indexes`; if this is the package that "
                      "you mean, run `envforge update {}`",
                      package.name));
  }
}

PipAnswer answer_of(const Clients& clients, const PipProblem& problem,
                    const std::vector<PylockEntry>& entries) {
  const StringMap places = problem.indexes.are_private() || has_extra_indexes(clients)
                               ? places_of(clients, problem, entries)
                               : StringMap();
  Packages packages(entries.size());
  // Each may need a request to its server.
  ThreadPool(8).for_each(entries.size(), [&](std::size_t i) {
    packages[i] = to_package(clients, problem, entries[i], value_of(places, entries[i].name));
  });
  PipAnswer answer{packages};
  for (std::size_t i = 0; i < packages.size(); ++i) {
    if (!is_well_formed(packages[i]))
      throw failure(
          fmt::format("the source of {} gives no SHA-256, or no usable name or version", packages[i].name),
          "use an index that publishes hashes");
    for (const PylockFile& file : entries[i].files) {
      if (!packages[i].is_direct() && file.name == packages[i].file().path)
        answer.addresses[entries[i].name] = file.url;
    }
    if (const auto date = entries[i].files[0].published) answer.published[entries[i].name] = *date;
    if (!entries[i].files[0].published && !problem.indexes.borrowed.contains(entries[i].name))
      answer.undated.push_back(entries[i].name);
  }
  require_private_indexes_asked(clients, problem, packages);
  require_same_packages(clients, problem, packages);
  return answer;
}

/// uv says when an index has kept it from looking further, but not when a place under `find_links` has.
UvFailure with_names_on_links(const Clients& clients, const PipProblem& problem, UvFailure failure) {
  if (problem.indexes.find_links.empty()) return failure;
  for (const std::string& name : failure.with_other_versions) {
    PipProblem alone = about_only(problem, {name});
    alone.indexes = {.find_links = problem.indexes.find_links, .without_pypi = true};
    if (run_uv(clients, alone).finished.ok()) failure.on_one_index.push_back(name);
  }
  return failure;
}

PipAnswer solve(const Clients& clients, PipProblem problem) {
  UvRun run = run_uv(clients, problem);
  // Each round adds a file of PyPI, and a problem needs few of those.
  for (int round = 0; !run.finished.ok(); ++round) {
    const UvFailure why = read_failure(clients, problem, run.finished);
    if (round == 100 || !fall_through(clients, problem, why))
      return {std::nullopt, with_names_on_links(clients, problem, why)};
    run = run_uv(clients, problem);
  }
  PipAnswer answer = answer_of(clients, problem, run.entries);
  const auto pip = std::ranges::find(*answer.packages, "pip", &Package::name);
  if (pip != answer.packages->end() && pip->is_from(Registry::index) && is_pip_ours(problem) &&
      !problem.indexes.without_pypi && borrow_from_pypi(clients, problem, "pip"))
    return solve(clients, problem);
  if (const auto held = without_other_builds(clients, problem, *answer.packages)) {
    if (PipAnswer other = solve(clients, *held); other.packages) return other;
  }
  return answer;
}

}  // namespace

PipAnswer solve_with_uv(const Clients& clients, const PipProblem& problem) {
  if (problem.platform.is_windows()) clients.require_uv_for_windows(problem.interpreter);
  if (const auto entries = compile_from_cache(clients, problem)) return answer_of(clients, problem, *entries);
  return solve(clients, problem);
}

std::string download_metadata(const Clients& clients, const PipProblem& problem,
                              const FixedMetadata& release) {
  const Scratch work(clients.home().scratch());
  disk::write_new(work.path() / "uv.toml", format_metadata({release}));
  Strings arguments{"install", "--quiet", "--no-deps", "--only-binary=:all:", "--target=wheel"};
  append(arguments,
         {"--python", problem.interpreter, "--python-version", problem.python.first(2).text() + ".99"});
  append(arguments, {"--python-platform", problem.platform.uv_name(), release.name + "==" + release.version});
  if (const ProcessResult finished =
          clients.uv(arguments, work.path(), problem.indexes.search_order(clients, work.path()));
      !finished.ok())
    throw failure(fmt::format("the metadata of {} {} is invalid, and uv could not fetch it:\n{}",
                              release.name, release.version, error_output(finished)),
                  "ask for another version of it");
  for (const std::string& name : names_in(work.path() / "wheel")) {
    if (name.ends_with(".dist-info")) return read_file(work.path() / "wheel" / name / "METADATA");
  }
  return {};
}

bool is_on_pypi(const Clients& clients, const Package& package, PipProblem problem) try {
  if (package.is_direct()) return false;
  problem = about_only(problem, {package.name + "===" + package.version});
  problem.hashes = {{package.name, {package.file().sha256}}};
  if (package.is_source()) problem.buildable = {package.name};
  const PipAnswer answer = solve_with_uv(clients, problem);
  return answer.packages && answer.packages->at(0).file().sha256 == package.file().sha256;
} catch (const Error&) {
  return false;
}

}  // namespace envforge
