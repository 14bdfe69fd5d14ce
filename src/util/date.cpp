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

Time time_now() {
  return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
}

Time time_of_file(std::uint64_t modified) {
  return Time(std::chrono::seconds(modified / 1'000'000'000));
}

std::string format_time(Time time) {
  const Date date = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::hh_mm_ss clock(time - date);
  return fmt::format("{}T{:02}:{:02}:{:02}Z", format_date(date), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count());
}

std::optional<Time> parse_time(std::string_view text) {
  const Strings parts = words(text, "T:Z");
  const std::optional<Date> date = parts.size() == 4 ? parse_date(parts[0]) : std::nullopt;
  if (!date) return std::nullopt;
  std::uint64_t seconds = 0;
  for (std::size_t i = 1; i < parts.size(); ++i)
    seconds = seconds * 60 + parse_number(parts[i]).value_or(0) % 60;
  const Time time = *date + std::chrono::seconds(seconds);
  return format_time(time) == text ? std::optional(time) : std::nullopt;
}

std::string readable_time(Time time) {
  return replace_all(format_time(time).substr(0, 16), "T", " ") + " UTC";
}

}  // namespace envforge
