#include "activate/bases.h"

#include <fmt/format.h>

#include "activate/forwarding.h"
#include "activate/launch.h"
#include "util/error.h"

namespace envforge::activate {

namespace {

constexpr std::string_view base_heading = "envforge-base ";
constexpr unsigned base_format = 1;

}  // namespace

fs::path base_record(const fs::path& stack) {
  return stack / records_folder / "base";
}

std::string format_base_record(const fs::path& base) {
  return fmt::format("{}{}\n{}", base_heading, base_format, base.string());
}

std::vector<fs::path> bases_of(const fs::path& stack) {
  // A freed base leads to its environment's current generation, which may itself have become a layer on this
  // one.
  constexpr std::size_t deepest = 16;
  std::vector<fs::path> bases;
  while (bases.size() < deepest) {
    const fs::path file = base_record(bases.empty() ? stack : bases.back());
    const std::string record = try_read_file(file).value_or("");
    if (!record.starts_with(base_heading)) break;
    std::string_view rest = std::string_view(record).substr(base_heading.size());
    require_format(parse_number(take_until(rest, '\n')).value_or(0), base_format, file.string());
    bases.emplace_back(rest);
  }
  return bases;
}

bool has_current_bases(const fs::path& stack) {
  return std::ranges::all_of(bases_of(stack), [](const fs::path& base) {
    return present(launch_path(base)) && real_path(stable_path_of(base)) == base;
  });
}

std::vector<File> hold_bases(const fs::path& stack) {
  std::vector<File> files;
  for (const fs::path& base : bases_of(stack)) {
    std::optional<File> held = hold(generation_of(real_path(base)));
    if (!held)
      throw failure(fmt::format("the base environment of {} is no longer in {}", read_launch(stack).name,
                                base.string()),
                    "run `envforge create` in the project's folder");
    files.push_back(std::move(*held));
  }
  return files;
}

}  // namespace envforge::activate
