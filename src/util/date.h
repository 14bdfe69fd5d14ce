#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace envforge {

using Date = std::chrono::sys_days;

/// Reads a day of the calendar, written as 2022-06-01.
std::optional<Date> parse_date(std::string_view text);
std::string format_date(Date date);

}  // namespace envforge
