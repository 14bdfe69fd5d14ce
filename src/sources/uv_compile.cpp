#include "sources/uv_compile.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <toml++/toml.h>

#include <sstream>

#include "fetch/url.h"
#include "home/scratch.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "os/thread_pool.h"
#include "sources/direct.h"
#include "sources/pylock.h"
#include "sources/unavailable.h"
#include "util/hash.h"
#include "util/markup.h"

namespace envforge::sources {

namespace {

using manifest::Requirement;

Strings requirement_lines(const Clients& clients, const PipProblem& problem) {
  Strings lines;
  // uv gives what comes first its newest version first, and the user's packages should not be pushed back for
  // ours.
  for (const Requirement& requirement : problem.wanted) {
    if (has(problem.left_out, requirement.name)) continue;
    lines.push_back(requirement.location.empty()
                        ? requirement.text()
                        : line_for_solving(clients.locations(), requirement, problem.preferred));
  }
  append(lines, problem.planned);
  return lines;
}

/// uv's overrides replace requirements, but not constraints.
Strings constraint_lines(const PipProblem& problem) {
  Strings lines = manifest::texts_of(problem.constraints);
  append(lines, problem.holds);
  std::erase_if(lines, [&](const std::string& line) {
    return std::ranges::find(problem.overrides, manifest::package_name(line), &Requirement::name) !=
           problem.overrides.end();
  });
  return lines;
}

/// An override would also replace the extras that the manifest asks for, so it is given them.
Strings override_lines(const PipProblem& problem) {
  Strings lines;
  for (Requirement override : problem.overrides) {
    for (const Requirement& wanted : problem.wanted) {
      if (wanted.name == override.name) append(override.extras, wanted.extras);
    }
    lines.push_back(override.text());
  }
  return lines;
}

Strings date_arguments(const PipProblem& problem) {
  if (!problem.as_of) return {};
  const auto end_of = [](Date day) { return format_date(day) + "T23:59:59Z"; };
  Strings arguments{"--exclude-newer", end_of(*problem.as_of)};
  for (const auto& [name, date] : problem.dates)
    append(arguments, {"--exclude-newer-package", name + "=" + (date ? end_of(*date) : "false")});
  return arguments;
}

/// The links to the files in a mirror's pypi/. There are none if its page is not a plain list of them.
Strings links_in_mirror(const Clients& clients, const std::string& folder) {
  Strings links;
  if (!fetch::is_url(folder)) {
    for (const std::string& name : names_in(folder)) links.push_back(fetch::as_url(folder + name));
    return links;
  }
  fetch::Options once = clients.locations().network;
  once.retries = 0;
  try {
    const auto stream = fetch::open_stream(folder, 0, once, clients.reporter(), throw_if_interrupted);
    std::string page;
    for (auto bytes = stream->next(); !bytes.empty() && page.size() < (64U << 20U); bytes = stream->next())
      page += bytes;
    const RE2 link(R"(href=["']?([^"'#> ]+\.(?:whl|gz|zip|bz2))\b)");
    re2::StringPiece rest(page);
    for (std::string name; RE2::FindAndConsume(&rest, link, &name);) {
      if (contains(name, "/") || contains(name, "&")) return {};
      links.push_back(fetch::locate(folder, name));
    }
  } catch (const Error&) {
    // uv then reads the page itself, and says what is wrong.
  }
  return links;
}

std::string file_name_in(const std::string& link) {
  return fetch::percent_decode(fs::path(link.substr(0, link.find('?'))).filename());
}

/// Each file needs its own, because uv takes two files with one hash for the same file.
std::string placeholder_for(const std::string& file_name) {
  return sha256_of("not yet hashed: " + file_name);
}

const Package* locked_with_file(const PipProblem& problem, const std::string& file_name) {
  const auto found = std::ranges::find_if(problem.preferred, [&](const Package& locked) {
    return !locked.is_direct() && locked.file().path == file_name;
  });
  return found == problem.preferred.end() ? nullptr : &*found;
}

/// uv downloads and unpacks each wheel whose hash its page does not state, which for a framework takes a
/// minute. So it gets a page with the locked hashes, and with placeholders that from_index() replaces. A
/// build installs its tools and checks their hashes, so then there are no placeholders.
void list_mirror_for_uv(const Clients& clients, const PipProblem& problem, const fs::path& work,
                        Strings& arguments) {
  if (clients.locations().mirror.empty()) return;
  const std::string folder = fetch::locate(clients.locations().mirror, "pypi/");
  const bool may_build = problem.may_build_anything || !problem.buildable.empty();
  std::string page;
  for (const std::string& link : links_in_mirror(clients, folder)) {
    const std::string name = file_name_in(link);
    std::string hash = may_build || !name.ends_with(".whl") ? "" : placeholder_for(name);
    if (const Package* locked = locked_with_file(problem, name)) hash = locked->file().sha256;
    page += fmt::format("<a href=\"{}{}\"></a>\n", html_text(link), hash.empty() ? "" : "#sha256=" + hash);
  }
  if (page.empty()) return;
  disk::write_new(work / "mirror.html", page, 0600);
  std::ranges::replace(arguments, fetch::as_url(folder), fetch::as_url(work / "mirror.html"));
}

Strings write_inputs(const Clients& clients, const PipProblem& problem, const fs::path& work) {
  // conda-forge's Python is the latest patch release of its series.
  const std::string python = problem.python.text() + (problem.python.size() < 3 ? ".99" : "");
  Strings arguments{"compile",          "--quiet",     "requirements.in",   "--no-sources",
                    "--output-file",    "pylock.toml", "--python",          problem.interpreter,
                    "--python-version", python,        "--python-platform", problem.platform.uv_name()};
  disk::write_new(work / "requirements.in", join(requirement_lines(clients, problem), "\n") + "\n", 0600);
  for (const auto& [option, lines] :
       {std::pair<std::string, Strings>{"constraints", constraint_lines(problem)},
        {"overrides", override_lines(problem)},
        {"excludes", problem.left_out},
        {"build-constraints", problem.build_constraints}}) {
    if (lines.empty()) continue;
    disk::write_new(work / (option + ".in"), join(lines, "\n") + "\n");
    append(arguments, {"--" + option, option + ".in"});
  }
  // uv keeps the versions that it finds in its output file.
  if (!problem.preferred.empty() && !problem.lowest)
    disk::write_new(work / "pylock.toml", format_preferences(problem.preferred));
  if (!problem.metadata.empty()) disk::write_new(work / "uv.toml", format_metadata(problem.metadata));
  append(arguments, problem.indexes.uv_arguments(clients));
  list_mirror_for_uv(clients, problem, work, arguments);
  append(arguments, date_arguments(problem));
  if (!problem.may_build_anything) append(arguments, {"--only-binary", ":all:"});
  for (const std::string& name : problem.buildable) append(arguments, {"--no-binary", name});
  for (const std::string& name : problem.not_isolated)
    append(arguments,
           name == ":all:" ? Strings{"--no-build-isolation"} : Strings{"--no-build-isolation-package", name});
  if (problem.without_dependencies) arguments.emplace_back("--no-deps");
  if (problem.lowest) append(arguments, {"--resolution", "lowest-direct"});
  return arguments;
}

/// A folder of wheels, unlike an index, states no hashes or sizes.
void measure(const Clients& clients, const std::string& location, IndexFile& file) {
  const auto stream =
      fetch::open_stream(location, 0, clients.locations().network, clients.reporter(), throw_if_interrupted);
  Sha256 hash;
  file.size = 0;
  for (auto bytes = stream->next(); !bytes.empty(); bytes = stream->next()) {
    hash.add(bytes);
    file.size += bytes.size();
  }
  file.sha256 = hash.finish();
}

/// uv leaves the index's credentials out of a file's URL.
std::string location_of(const Clients& clients, const PipProblem& problem, const PylockEntry& entry) {
  const Locations& locations = clients.locations();
  Strings addresses = locations.addresses;
  if (problem.indexes.library) addresses.push_back(problem.indexes.library->address(clients));
  for (const site::Kind kind : {site::Kind::index, site::Kind::extra_index, site::Kind::links})
    append(addresses, locations.site.values(kind));
  std::string url = entry.url;
  for (const std::string& address : addresses) url = fetch::with_credentials_of(address, url);
  return fetch::as_location(url);
}

/// PyPI states each file's size, but most other indexes do not. The lock should be the same behind a copy of
/// PyPI, and the space that an install needs is judged from it.
std::uint64_t ask_size(const Clients& clients, const PipProblem& problem, const PylockEntry& entry,
                       const IndexFile& file) {
  const site::Site& site = clients.locations().site;
  const bool has_own_index =
      !(site.value(site::Kind::index) + site.value(site::Kind::extra_index) + site.value(site::Kind::links))
           .empty();
  if (file.registry == Registry::pypi && !has_own_index) return 0;
  return fetch::size_at(location_of(clients, problem, entry), clients.locations().network);
}

Package from_index(const Clients& clients, const PipProblem& problem, const PylockEntry& entry) {
  IndexFile file{Registry::pypi, entry.file_name, entry.size, entry.sha256};
  problem.indexes.label(clients, entry, file);
  if (file.sha256 == placeholder_for(file.path)) file.sha256.clear();
  const bool is_from_mirror = file.registry != Registry::index && !clients.locations().mirror.empty();
  const Package* locked = locked_with_file(problem, file.path);
  if (file.size == 0 && locked != nullptr && locked->file().sha256 == file.sha256) file.size = locked->size();
  if (!file.sha256.empty() && !is_from_mirror && file.size == 0)
    file.size = ask_size(clients, problem, entry, file);
  if (!file.sha256.empty() && (!is_from_mirror || file.size != 0)) return {entry.name, entry.version, file};
  if (is_from_mirror) {
    if (locked != nullptr) return *locked;
    measure(clients, clients.locations().expected_file({entry.name, entry.version, file}).location, file);
  } else {
    measure(clients, location_of(clients, problem, entry), file);
  }
  return {entry.name, entry.version, file};
}

Package to_package(const Clients& clients, const PipProblem& problem, const PylockEntry& entry) {
  if (!entry.is_direct) return from_index(clients, problem, entry);
  const auto asked = std::ranges::find_if(problem.wanted, [&](const Requirement& each) {
    return !each.location.empty() && (each.name == entry.name || each.name.empty());
  });
  if (asked == problem.wanted.end())
    throw bad_input(fmt::format("a package asks for {} from {}, which the manifest does not name", entry.name,
                                redact(entry.url)),
                    fmt::format("if you trust that place, add `{} @ ADDRESS` to `pip`", entry.name));
  return direct_package(clients.locations(), *asked, entry);
}

bool is_preferred(const PipProblem& problem, const std::string& name, const std::string& version = {}) {
  return std::ranges::any_of(problem.preferred, [&](const Package& each) {
    return each.name == name && (version.empty() || each.version == version);
  });
}

/// A site's extra index may have a library's build for another CUDA, such as 2.7.1+cu118, which a pin
/// of 2.7.1 also allows. Returns the constraints that rule out such builds, unless they were asked for.
Strings holds_against_other_builds(const Clients& clients, const PipProblem& problem,
                                   const std::vector<PylockEntry>& entries) {
  if (clients.locations().site.value(site::Kind::extra_index).empty()) return {};
  const std::string asked =
      join(requirement_lines(clients, problem), " ") + join(override_lines(problem), " ");
  Strings holds;
  for (const PylockEntry& entry : entries) {
    if (entry.is_direct || !contains(entry.version, "+")) continue;
    IndexFile file{Registry::pypi, entry.file_name, 0, ""};
    problem.indexes.label(clients, entry, file);
    const std::string hold = entry.name + "!=" + entry.version;
    if (file.registry == Registry::pypi && !has(problem.holds, hold) &&
        !contains(asked, entry.version.substr(entry.version.find('+'))))
      holds.push_back(hold);
  }
  return holds;
}

/// Where no package is new, as after `drop`, the index pages in uv's cache are enough, however old they are.
std::optional<Packages> compile_from_cache(const Clients& clients, const PipProblem& problem) {
  const auto is_locked = [&](const Requirement& each) {
    return each.location.empty() && is_preferred(problem, each.name);
  };
  if (!clients.locations().mirror.empty() || problem.lowest || !is_preferred(problem, "pip") ||
      !std::ranges::all_of(problem.wanted, is_locked))
    return std::nullopt;
  const Scratch work(clients.home().scratch());
  Strings arguments = write_inputs(clients, problem, work.path());
  if (!clients.locations().network.offline) arguments.emplace_back("--offline");
  if (!clients.uv(arguments, work.path(), problem.build_env).ok()) return std::nullopt;
  Packages packages;
  for (const PylockEntry& entry : parse_pylock(read_file(work.path() / "pylock.toml"))) {
    if (entry.is_direct || !is_preferred(problem, entry.name, entry.version)) return std::nullopt;
    packages.push_back(to_package(clients, problem, entry));
  }
  return std::ranges::all_of(packages, is_well_formed) ? std::optional(packages) : std::nullopt;
}

}  // namespace

PipAnswer compile(const Clients& usual, const PipProblem& problem) {
  const Clients clients = usual.for_resolving(problem.platform, problem.interpreter);
  if (auto packages = compile_from_cache(clients, problem)) return {packages};
  const Scratch work(clients.home().scratch());
  const ProcessResult finished =
      clients.uv(write_inputs(clients, problem, work.path()), work.path(), problem.build_env);
  if (!finished.ok()) {
    const UvFailure why = UvFailure::read(finished.err);
    const std::string in_force = clients.locations().site.explain(
        {site::Kind::https_proxy, site::Kind::index, site::Kind::extra_index});
    const bool is_unanswered = why.kind == UvFailure::Kind::network || why.kind == UvFailure::Kind::refused;
    if (is_unanswered && problem.indexes.library && clients.locations().mirror.empty())
      throw problem.indexes.library->unavailable(Unavailable::Reason::not_listed, error_output(finished));
    if (why.kind == UvFailure::Kind::network)
      throw failure("uv could not reach a server:\n" + error_output(finished) + in_force,
                    check_index_connection);
    if (why.kind == UvFailure::Kind::other || why.kind == UvFailure::Kind::refused)
      throw failure("uv could not resolve the Python packages:\n" + error_output(finished) + in_force,
                    "correct the item that it names, or the access to that file, index or repository");
    return {std::nullopt, why};
  }
  const std::vector<PylockEntry> entries = parse_pylock(read_file(work.path() / "pylock.toml"));
  if (const Strings holds = holds_against_other_builds(clients, problem, entries); !holds.empty()) {
    PipProblem held = problem;
    append(held.holds, holds);
    if (PipAnswer answer = compile(clients, held); answer.packages) return answer;
  }
  Packages packages(entries.size());
  // Each may need a request to its server.
  ThreadPool(8).for_each(entries.size(),
                         [&](std::size_t i) { packages[i] = to_package(clients, problem, entries[i]); });
  for (const Package& package : packages) {
    if (!is_well_formed(package))
      throw failure(
          fmt::format("the source of {} gives no SHA-256, or no usable name or version", package.name),
          "use an index that publishes hashes");
  }
  return {packages};
}

std::string format_metadata(const std::vector<FixedMetadata>& metadata) {
  const auto array_of = [](const Strings& items) {
    toml::array array;
    for (const std::string& item : items) array.push_back(item);
    return array;
  };
  toml::array packages;
  for (const FixedMetadata& each : metadata) {
    toml::table package{{"name", each.name},
                        {"requires-dist", array_of(each.requirements)},
                        {"provides-extras", array_of(each.extras)}};
    if (!each.version.empty()) package.insert("version", each.version);
    packages.push_back(package);
  }
  std::ostringstream text;
  text << toml::table{{"dependency-metadata", packages}} << "\n";
  return text.str();
}

}  // namespace envforge::sources
