#include "manifest/requirement.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "manifest/location.h"
#include "manifest/marker.h"
#include "util/url.h"

namespace envforge::manifest {

namespace {

std::size_t name_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size() && made_of(text.substr(length, 1), length == 0 ? "" : "._-")) ++length;
  return length;
}

bool is_name(std::string_view text) {
  return name_length(text) == text.size() && !text.empty() && made_of(text.substr(text.size() - 1), "");
}

bool names_a_file(std::string_view name) {
  return is_archive_name(name) || lower(name).ends_with(".conda") ||
         (may_name_a_file(name) &&
          starts_with_any(lower(name), {"requirements", "constraints", "environment", "pyproject"}));
}

/// Reads what stands between `[` and `]`.
bool read_extras(std::string_view text, Strings& extras) {
  if (trim(text).empty()) return true;
  for (const std::string& extra : split(text, ',')) {
    if (!is_name(trim(extra))) return false;
    extras.push_back(package_name(trim(extra)));
  }
  return true;
}

/// PEP 440 allows only a few words in a version, except after a `+`.
bool is_version(std::string_view text) {
  const Strings known{"a", "b", "c", "rc", "alpha", "beta", "pre", "preview", "post", "rev", "r", "dev"};
  return made_of(text, "._-+!*") && is_digit(text[0]) &&
         std::ranges::all_of(words(text.substr(0, text.find('+')), "0123456789._-!*"),
                             [&](const std::string& word) { return has(known, word); });
}

bool read_versions(std::string_view text, std::string& versions) {
  if (text.starts_with('(') && text.ends_with(')')) text = trim(text.substr(1, text.size() - 2));
  if (text.ends_with(',')) text.remove_suffix(1);
  if (text.empty()) return true;
  Strings clauses;
  for (const std::string& part : split(text, ',')) {
    const std::string clause = lower(trim(part));
    const std::string op = clause.substr(0, clause.find_first_not_of("<>=!~"));
    std::string_view version = trim(std::string_view(clause).substr(op.size()));
    if (version.starts_with('v') && op != "===") version.remove_prefix(1);
    // === compares plain text, which need not be a version.
    if (op == "===" ? !made_of(version, "._-+!")
                    : !has({"==", "!=", "~=", "<=", ">=", "<", ">"}, op) || !is_version(version))
      return false;
    clauses.push_back(op + std::string(version));
  }
  versions = join(clauses, ",");
  return true;
}

/// Reads a path or a URL that has no name before it, with extras at its end.
bool read_bare_location(std::string_view text, Requirement& requirement) {
  if (const auto open = text.rfind('['); text.ends_with(']') && open != std::string_view::npos) {
    if (!read_extras(text.substr(open + 1, text.size() - open - 2), requirement.extras)) return false;
    text = trim(text.substr(0, open));
  }
  const auto location = parse_location(text);
  if (!location) return false;
  requirement.location = text;
  requirement.name = package_name(location->egg);
  return true;
}

bool read_named(std::string_view text, Requirement& requirement) {
  const std::string_view name = text.substr(0, name_length(text));
  if (!is_name(name) || names_a_file(name)) return false;
  requirement.name = package_name(name);
  text = trim(text.substr(name.size()));
  if (text.starts_with('[')) {
    const auto close = text.find(']');
    if (close == std::string_view::npos || !read_extras(text.substr(1, close - 1), requirement.extras))
      return false;
    text = trim(text.substr(close + 1));
  }
  if (!text.starts_with('@')) return read_versions(text, requirement.versions);
  requirement.location = trim(text.substr(1));
  return parse_location(requirement.location).has_value();
}

bool starts_with_location(std::string_view text) {
  const std::string_view first = text.substr(0, text.find_first_of(" @[<>=!~("));
  return text.starts_with('.') || contains(first, "/") || is_archive_name(first);
}

}  // namespace

std::string Requirement::text() const {
  const std::string brackets = extras.empty() ? "" : "[" + join(extras, ",") + "]";
  if (location.empty()) return name + brackets + versions + (marker.empty() ? "" : "; " + marker);
  const bool needs_no_name = name.empty() || editable || (extras.empty() && contains(location, "egg="));
  return (editable ? "-e " : "") +
         (needs_no_name ? location + brackets : name + brackets + " @ " + location) +
         (marker.empty() ? "" : " ; " + marker);
}

std::string Requirement::exact_version() const {
  const bool is_exact = versions.starts_with("==") && versions.find_first_of(",*") == std::string::npos;
  return is_exact ? versions.substr(versions.find_first_not_of('=')) : "";
}

VersionSpec Requirement::spec() const {
  VersionSpec result;
  for (const std::string& clause : words(versions, ",")) {
    const auto start = std::min(clause.find_first_not_of("<>=!~"), clause.size());
    const std::string op = clause.substr(0, std::min<std::size_t>(start, 2));
    std::string version = Version::leading(clause.substr(start)).text();
    // To pip 1.7 is 1.7.0, but to the planner it is every 1.7.x.
    if (std::ranges::count(version, '.') == 1 && !clause.ends_with('*') && has({"==", "!=", "<=", ">"}, op))
      version += ".0";
    result.narrow(VersionSpec::parse(op + version).value_or(VersionSpec()));
  }
  return result;
}

std::optional<Requirement> parse_requirement(std::string_view text) {
  text = trim(text);
  if (printable(text) != text || contains(text, "\n")) return std::nullopt;
  Requirement requirement;
  for (const std::string_view option : {"-e ", "--editable ", "--editable="}) {
    if (!text.starts_with(option)) continue;
    requirement.editable = true;
    text = trim(text.substr(option.size()));
  }
  // A URL may have a `;` of its own, so its marker is set apart by a space.
  const auto mark = has_scheme(text) ? std::min(text.find(" ;"), text.find("; ")) : text.find(';');
  if (mark != std::string_view::npos) {
    requirement.marker = trim(text.substr(text.find(';', mark) + 1));
    text = trim(text.substr(0, mark));
    if (!is_marker(requirement.marker)) return std::nullopt;
  }
  const bool is_valid = requirement.editable || starts_with_location(text)
                            ? read_bare_location(text, requirement)
                            : read_named(text, requirement);
  return is_valid ? std::optional(requirement) : std::nullopt;
}

Requirements parse_requirements(const Strings& items) {
  Requirements requirements;
  for (const std::string& item : items)
    requirements.push_back(parse_requirement(item).value_or(Requirement{package_name(item)}));
  return requirements;
}

Strings texts_of(const Requirements& requirements) {
  Strings texts;
  for (const Requirement& requirement : requirements) texts.push_back(requirement.text());
  return texts;
}

bool is_cuda_extra(const std::string& extra) {
  return contains(extra, "cuda") || extra == "gpu";
}

bool asks_for_cpu(const Requirement& requirement) {
  return requirement.name.ends_with("-cpu") || contains(requirement.versions, "+cpu") ||
         has(requirement.extras, "cpu");
}

std::string cuda_named_by(std::string_view text) {
  const auto digits_after = [&](std::string_view mark) {
    const std::string_view rest = contains(text, mark) ? text.substr(text.find(mark) + mark.size()) : "";
    return std::string(rest.substr(0, rest.find_first_not_of("0123456789")));
  };
  std::string build = digits_after("+cu");
  if (build.size() == 2 || build.size() == 3) return build.insert(build.size() - 1, ".");
  return (digits_after("[cuda") + digits_after(",cuda")).substr(0, 2);
}

std::string fault_in_versions(const std::string& versions) {
  for (const std::string& clause : words(versions, ",")) {
    const std::string op = clause.substr(0, clause.find_first_not_of("<>=!~"));
    const std::string version = clause.substr(op.size());
    const bool is_comparison = op != "==" && op != "!=";
    if (op == "===") continue;
    if (is_comparison && contains(version, "*")) return fmt::format("`*` cannot follow `{}`", op);
    if (is_comparison && contains(version, "+"))
      return fmt::format("a build after `+` cannot follow `{}`", op);
    static const RE2 form(
        R"((\d+!)?\d+(\.\d+)*(\.\*|([._-]?(a|b|c|rc|alpha|beta|pre|preview)[._-]?\d*)?)"
        R"((-\d+|[._-]?(post|rev|r)[._-]?\d*)?([._-]?dev[._-]?\d*)?(\+[a-z0-9]+([._-][a-z0-9]+)*)?))");
    if (!RE2::FullMatch(version, form)) return fmt::format("`{}` is not a version", version);
    if (op == "~=" && Version::leading(version.substr(version.find('!') + 1)).size() < 2)
      return "`~=` needs two numbers, as in ~=1.0";
  }
  return {};
}

bool may_name_a_file(std::string_view item) {
  return made_of(item, "._-") && has({".txt", ".in", ".yml", ".yaml", ".toml"},
                                     lower(item.substr(std::min(item.rfind('.'), item.size()))));
}

bool is_conda_spec(std::string_view text) {
  if (contains(text, "::") && !is_channel(conda_channel(text))) return false;
  text = without_channel(text);
  return made_of(text, "._-,<>=!~*+| ") && made_of(text.substr(0, 1), "_") && !names_a_file(text);
}

std::string conda_channel(std::string_view spec) {
  return contains(spec, "::") ? std::string(spec.substr(0, spec.rfind("::"))) : "";
}

std::string_view without_channel(std::string_view spec) {
  return contains(spec, "::") ? spec.substr(spec.rfind("::") + 2) : spec;
}

std::string package_name(std::string_view requirement) {
  return join(words(lower(requirement.substr(0, name_length(requirement))), "._-"), "-");
}

std::string conda_name(std::string_view spec) {
  spec = without_channel(spec);
  return lower(spec.substr(0, spec.find_first_of(" <>=!~[")));
}

}  // namespace envforge::manifest
