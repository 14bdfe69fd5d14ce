// Splits an installer's arguments into options and packages. An option's value must never be taken for a
// package.
#pragma once

#include "project/dependencies.h"

namespace envforge::project {

struct Argument {
  std::string option;  ///< empty for a word that belongs to no option
  std::string value;
};

/// `installer` is pip or conda, whose options are in names.yaml. An unknown option is named under `left`,
/// together with the word after it.
std::vector<Argument> split_arguments(const Strings& words, const std::string& installer,
                                      Dependencies& found);

}  // namespace envforge::project
