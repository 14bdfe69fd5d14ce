#pragma once

#include "util/text.h"

namespace envforge::doctor {

/// `text` without secrets, addresses, or the names of users and hosts: those given, and those that stand
/// where such names do, since a log may come from another machine.
std::string anonymise(std::string text, Strings users, Strings hosts);

}  // namespace envforge::doctor
