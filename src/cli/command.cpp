#include "cli/command.h"

#include <fmt/format.h>

namespace envforge::cli {

Options operator+(Options a, const Options& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

std::string fill_in_frameworks(const std::string& help) {
  const Libraries libraries = builtin_libraries();
  return replace_all(replace_all(help, "{framework}", libraries.default_library().id), "{frameworks}",
                     join(libraries.ids(), ", "));
}

unsigned Arguments::number(const std::string& name, unsigned fallback) const {
  if (!has(name)) return fallback;
  const auto value = parse_number(get(name));
  if (!value || *value > 10'000'000)
    throw bad_input(fmt::format("`{}` is not a valid value for {}", get(name), name),
                    "give a whole number, up to ten million");
  return static_cast<unsigned>(*value);
}

}  // namespace envforge::cli
