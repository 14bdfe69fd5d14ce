// The words that stored hashes are taken over. They must never change, so they are kept apart from the words
// that envforge shows. tests/unit/stored_test.cpp pins every such hash.
#pragma once

#include "model/stack.h"

namespace envforge::hashed {

/// Whether the first release of envforge knew this library.
bool knows_library(std::string_view id);
/// The library's title in the first release. For a later library it is the id.
std::string title_of(const std::string& id);
/// Whether the first release took this PyPI package for a framework.
bool is_framework_package(std::string_view name);

std::string stack_text(const Stack& stack);

}  // namespace envforge::hashed
