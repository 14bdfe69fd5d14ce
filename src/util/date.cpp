#include "util/date.h"

#include <fmt/format.h>

#include "util/text.h"

namespace envforge {

std::optional<Date> parse_date(std::string_view text) {
  const Strings parts = split(trim(text), '-');
  if (parts.size() != 3 || parts[0].size() != 4 || parts[1].size() > 2 || parts[2].size() > 2)
    return std::nullopt;
  const auto number = [&](std::size_t i) { return static_cast<int>(parse_number(parts[i]).value_or(0)); };
  const std::chrono::year_month_day day = std::chrono::year(number(0)) / number(1) / number(2);
  return day.ok() && number(0) >= 1970 ? std::optional(Date(day)) : std::nullopt;
}

std::string format_date(Date date) {
  const std::chrono::year_month_day day(date);
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(day.year()), static_cast<unsigned>(day.month()),
                     static_cast<unsigned>(day.day()));
}

}  // namespace envforge
