#include "manifest/requirement.h"

#include "util/text.h"

namespace envforge::manifest {
namespace {

std::size_t name_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size() && made_of(text.substr(length, 1), length == 0 ? "" : "._-")) ++length;
  return length;
}

bool names_a_file(std::string_view name) {
  return std::ranges::any_of(
      Strings{".whl", ".gz", ".zip", ".bz2", ".tgz", ".tar", ".xz", ".zst", ".conda", ".txt"},
      [&](const std::string& end) { return name.ends_with(end); });
}

std::string_view after_name(std::string_view text) {
  text = trim(text.substr(name_length(text)));
  if (const auto close = text.find(']'); text.starts_with('[') && close != std::string_view::npos)
    text.remove_prefix(close + 1);
  return trim(text);
}

}  // namespace

bool is_pip_requirement(std::string_view text) {
  const std::string_view rest = after_name(text);
  return name_length(text) > 0 && made_of(text, "._-[],<>=!~*+;()'\" ") && !contains(text, " -") &&
         !names_a_file(text.substr(0, name_length(text))) &&
         (rest.empty() || contains("<>=!~;(", rest.substr(0, 1)));
}

bool is_conda_spec(std::string_view text) {
  return made_of(text, "._-,<>=!~*+| ") && made_of(text.substr(0, 1), "_") && !names_a_file(text);
}

std::string package_name(std::string_view requirement) {
  return join(words(lower(requirement.substr(0, name_length(requirement))), "._-"), "-");
}

std::string conda_name(std::string_view spec) {
  return lower(spec.substr(0, spec.find_first_of(" <>=!~[")));
}

VersionSpec package_versions(std::string_view requirement) {
  const std::string_view rest = after_name(requirement);
  return VersionSpec::parse(rest.substr(0, rest.find_first_of(";+"))).value_or(VersionSpec());
}

}  // namespace envforge::manifest
