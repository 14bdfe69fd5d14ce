#pragma once

#include <system_error>

#include "util/error.h"

namespace envforge {

/// Says "cannot ACTION SUBJECT: reason", with a next step that suits the reason.
Error system_failure(std::string_view action, std::string_view subject, std::error_code code);
/// The same, for a value of errno.
Error system_failure(std::string_view action, std::string_view subject, int code);

}  // namespace envforge
