// libcurl and libarchive bring forty libraries with them, and loading those takes longer than all of `run`.
#pragma once

#include "os/shared_library.h"
#include "util/error.h"

namespace envforge::fetch {

template <class Signature>
Signature* deferred_function(const std::string& soname, const char* name) {
  const SharedLibrary library(soname);
  auto* const function = library.find<Signature>(name);
  if (function == nullptr)
    throw failure(
        "cannot load " + soname + ": " + (library ? std::string("it lacks ") + name : library.error()),
        "install that library, or use envforge's tarball, which has it");
  return function;
}

}  // namespace envforge::fetch

/// Declares a function that loads the library at its first call and then calls the real one. The compiler
/// checks its arguments against the library's header.
// NOLINTBEGIN(bugprone-macro-parentheses)
#ifdef _WIN32
// Windows has neither library, so both are linked in.
#define ENVFORGE_DEFERRED(soname, name) inline constexpr auto* name = &::name;
#else
#define ENVFORGE_DEFERRED(soname, name)                                               \
  inline constexpr auto name = [](auto... arguments) {                                \
    static auto* const function = deferred_function<decltype(::name)>(soname, #name); \
    return function(arguments...);                                                    \
  };
#endif
// NOLINTEND(bugprone-macro-parentheses)
