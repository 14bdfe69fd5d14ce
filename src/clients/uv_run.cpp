#include "clients/uv_run.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <toml++/toml.h>

#include <sstream>

#include "clients/direct.h"
#include "home/scratch.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "util/hash.h"
#include "util/markup.h"
#include "util/url.h"

namespace envforge {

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
    for (const std::string& name : names_in(folder)) links.push_back(as_url(folder + name));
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
  return percent_decode(fs::path(link.substr(0, link.find('?'))).filename());
}

/// uv downloads and unpacks each wheel whose hash its page does not state, which for a framework takes a
/// minute. So it gets a page with the locked hashes, and with placeholders that from_index() replaces. A
/// build installs its tools and checks their hashes, so then there are no placeholders.
void list_mirror_for_uv(const Clients& clients, const PipProblem& problem, const fs::path& work,
                        SearchOrder& order) {
  if (clients.locations().mirror.empty() || problem.indexes.without_pypi) return;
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
  order.places.back().url = as_url(work / "mirror.html");
}

Strings write_inputs(const Clients& clients, const PipProblem& problem, const fs::path& work) {
  // conda-forge's Python is the latest patch release of its series.
  const std::string python = problem.python.text() + (problem.python.size() < 3 ? ".99" : "");
  Strings arguments{"compile",           "--quiet",
                    "requirements.in",   "--no-sources",
                    "--python",          problem.interpreter,
                    "--python-version",  python,
                    "--python-platform", problem.platform.uv_name()};
  disk::write_new(work / "requirements.in", join(requirement_lines(clients, problem), "\n") + "\n", 0600);
  Strings ignored = problem.left_out;
  append(ignored, problem.provided);
  for (const auto& [option, lines] :
       {std::pair<std::string, Strings>{"constraints", constraint_lines(problem)},
        {"overrides", override_lines(problem)},
        {"excludes", ignored},
        {"build-constraints", problem.build_constraints}}) {
    if (lines.empty()) continue;
    disk::write_new(work / (option + ".in"), join(lines, "\n") + "\n");
    append(arguments, {"--" + option, option + ".in"});
  }
  // uv keeps the versions that it finds in its output file.
  if (!problem.preferred.empty() && !problem.lowest)
    disk::write_new(work / "pylock.toml", format_preferences(problem.preferred));
  if (!problem.metadata.empty()) disk::write_new(work / "uv.toml", format_metadata(problem.metadata));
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

ProcessResult run_solver(const Clients& clients, const PipProblem& problem, const fs::path& work,
                         const Strings& more) {
  Strings arguments = write_inputs(clients, problem, work);
  append(arguments, more);
  SearchOrder order = problem.indexes.search_order(clients, work);
  // uv refuses to refresh while it is offline.
  if (!problem.refreshed.empty() && clients.is_uv_offline()) {
    arguments.emplace_back("--no-cache");
  } else {
    for (const std::string& name : problem.refreshed) append(arguments, {"--refresh-package", name});
  }
  list_mirror_for_uv(clients, problem, work, order);
  Environ env = problem.build_env;
  if (!problem.build_imports.empty())
    offer_to_builds(clients, problem.build_imports, problem.interpreter, work, order, env);
  return clients.uv(arguments, work, order, env);
}

}  // namespace

// Each file needs its own, because uv takes two files with one hash for the same file.
std::string placeholder_for(const std::string& file_name) {
  return sha256_of("not yet hashed: " + file_name);
}

const Package* locked_with_file(const PipProblem& problem, const std::string& file_name) {
  const auto found = std::ranges::find_if(problem.preferred, [&](const Package& locked) {
    return !locked.is_direct() && locked.file().path == file_name;
  });
  return found == problem.preferred.end() ? nullptr : &*found;
}

UvRun run_uv(const Clients& clients, const PipProblem& problem, bool only_from_cache) {
  const Scratch work(clients.home().scratch());
  Strings more{"--output-file", "pylock.toml"};
  if (only_from_cache && !clients.locations().network.offline) more.emplace_back("--offline");
  UvRun run{run_solver(clients, problem, work.path(), more), {}};
  if (run.finished.ok()) run.entries = parse_pylock(read_file(work.path() / "pylock.toml"));
  return run;
}

PipProblem about_only(PipProblem problem, const Strings& requirements) {
  problem.planned = requirements;
  problem.wanted = problem.constraints = problem.overrides = {};
  problem.holds = problem.left_out = problem.provided = {};
  problem.metadata.clear();
  // With this, uv has no reason to download or to build anything.
  for (const std::string& requirement : requirements)
    problem.metadata.push_back({manifest::package_name(requirement), ""});
  problem.without_dependencies = true;
  return problem;
}

// A file may lie on any server, so its address does not tell. uv tells, but only in its other format.
StringMap places_of(const Clients& clients, const PipProblem& problem,
                    const std::vector<PylockEntry>& entries) {
  Strings pins;
  for (const PylockEntry& entry : entries) {
    if (!entry.is_direct) pins.push_back(entry.name + "===" + entry.version);
  }
  if (pins.empty()) return {};
  PipProblem pinned = about_only(problem, pins);
  pinned.as_of.reset();
  const Scratch work(clients.home().scratch());
  const ProcessResult finished =
      run_solver(clients, pinned, work.path(),
                 {"--output-file", "places.txt", "--no-header", "--no-annotate", "--emit-index-annotation"});
  StringMap places;
  std::string name;
  for (const std::string& line : words(try_read_file(work.path() / "places.txt").value_or(""), "\r\n")) {
    if (trim(line).starts_with("# from ")) places[name] = trim(line).substr(7);
    if (!line.starts_with(' ')) name = manifest::package_name(line);
  }
  if (!finished.ok() || places.size() != pins.size())
    throw failure("uv did not say which index each package is from:\n" + error_output(finished),
                  check_index_connection);
  return places;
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

}  // namespace envforge
