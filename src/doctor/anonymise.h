#pragma once

#include "util/text.h"

namespace envforge::doctor {

/// Removes secrets, addresses, and the names of users and hosts from `text`. Besides the names that are
/// given, it looks for others in paths and prompts, since a log may come from another machine.
std::string anonymise(std::string text, Strings users, Strings hosts);

}  // namespace envforge::doctor
