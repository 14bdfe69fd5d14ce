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

using Time = std::chrono::sys_seconds;

Time time_now();
/// The time of a file, from the nanoseconds that its status gives.
Time time_of_file(std::uint64_t modified);
/// Gives a text such as 2022-06-01T09:30:00Z.
std::string format_time(Time time);
/// Reads what format_time writes.
std::optional<Time> parse_time(std::string_view text);
/// Gives a text such as "2022-06-01 09:30 UTC".
std::string readable_time(Time time);

}  // namespace envforge
