#include "logs/conditions.h"

#include "util/version.h"

namespace envforge::logs {

Judgement judge(const Strings& conditions, const Values& values, const StringMap& packages) {
  Strings evidence;
  bool is_open = false;
  for (const std::string& condition : conditions) {
    if (condition.starts_with('!')) {
      if (values.contains(condition.substr(1))) return {false};
      continue;
    }
    const std::string name = condition.substr(0, condition.find_first_of("<>="));
    const std::string test = condition.substr(name.size());
    const std::string value = value_of(values.contains(name) ? values : packages, name);
    if (value.empty()) {
      is_open = true;
      continue;
    }
    const bool is_text = test.starts_with('=') && !test.starts_with("==");
    if (!test.empty() && !(is_text ? value == test.substr(1)
                                   : VersionSpec::parse(test).value().admits(Version::leading(value))))
      return {false};
    evidence.push_back(test.empty() ? value : replace_all(name, "_", " ") + " is " + value);
  }
  if (is_open || evidence.empty()) return {};
  return {true, join(evidence, ", and ")};
}

}  // namespace envforge::logs
