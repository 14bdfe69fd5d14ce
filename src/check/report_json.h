#pragma once

#include <nlohmann/json.hpp>

#include "audit/audit.h"
#include "check/report.h"
#include "model/stack.h"

namespace envforge::check {

using Json = nlohmann::ordered_json;

Json text_or_null(const std::string& text);
Json to_json(const Stack& stack, const Platform& platform);
Json to_json(const audit::Report& report);
Json to_json(const Findings& findings);
/// The form of `check --json`, which a generation also stores.
Json to_json(const Report& report);
/// Bytes that are not UTF-8, as in a path, are replaced rather than refused.
std::string format_json(const Json& value);

/// The verdict of the report that a generation keeps in `file`.
Verdict stored_verdict(const fs::path& file);

}  // namespace envforge::check
