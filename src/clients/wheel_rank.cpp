#include "clients/wheel_rank.h"

namespace envforge {
namespace {

Version glibc_of(const std::string& platform) {
  const Strings parts = words(platform, "_");
  if (parts.size() > 2 && parts[0] == "manylinux") return Version::leading(parts[1] + "." + parts[2]);
  const StringMap older_names{{"manylinux1", "2.5"}, {"manylinux2010", "2.12"}, {"manylinux2014", "2.17"}};
  return Version::leading(value_of(older_names, parts.empty() ? "" : parts[0]));
}

/// pip takes cp312-cp312, cp312-abi3, cp312-none, cp311-abi3 and older, py3, and then py311 and older. It
/// puts py312 before py3, but which Python is meant cannot be told here, and no index has both.
WheelRank rank_of_tag(const std::string& python, const std::string& abi, const std::string& platform) {
  const auto minor =
      static_cast<int>(parse_number(python.substr(std::min<std::size_t>(3, python.size()))).value_or(0));
  WheelRank rank{platform != "any", 0, python == "py3" ? 1000 : minor, glibc_of(platform)};
  if (python.starts_with("py2")) rank.python_kind = -1;
  if (python.starts_with("cp")) rank.python_kind = abi.starts_with("cp") ? 2 : 1;
  if (rank.python_kind == 1) rank.python_minor = 2 * minor + (abi == "abi3" ? 1 : 0);
  return rank;
}

}  // namespace

WheelRank rank_of_wheel(const std::string& file_name) {
  const Strings parts = split(file_name.substr(0, file_name.rfind('.')), '-');
  WheelRank best{false, -2};
  if (parts.size() < 5) return best;
  for (const std::string& python : words(parts.end()[-3], ".")) {
    for (const std::string& abi : words(parts.end()[-2], ".")) {
      for (const std::string& platform : words(parts.back(), "."))
        best = std::max(best, rank_of_tag(python, abi, platform));
    }
  }
  const std::string build = parts.size() > 5 ? parts[2] : "";
  const std::size_t digits = std::min(build.find_first_not_of("0123456789"), build.size());
  best.build_number = parse_number(build.substr(0, digits));
  best.rest_of_build = build.substr(digits);
  return best;
}

}  // namespace envforge
