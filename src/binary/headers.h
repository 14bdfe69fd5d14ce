// Reads what a 64-bit program or library, ELF or PE, needs in order to be loaded. It runs none of the file's
// code.
#pragma once

#include <set>

#include "binary/bytes.h"
#include "util/version.h"

namespace envforge::binary {

struct Headers {
  enum class State {
    intact,
    unknown,
    other_kind,  ///< for a 32-bit or a big-endian processor
    damaged,
  };

  State state = State::unknown;
  unsigned machine = 0;  ///< the format's number for the processor
  std::uint64_t largest_page =
      0;  ///< of the memory pages with which it can be loaded; zero if it is not loaded
  std::string soname;
  Strings needed;
  Strings search_paths;                   ///< as they are written, with $ORIGIN
  Version glibc;                          ///< the newest that it asks for
  std::map<std::string, Range> sections;  ///< PE's go by the names that ELF has for them
  bool is_pe = false;
};

Headers read_headers(const ReadAt& read, std::uint64_t size);

/// The symbols that another file must define, apart from the system's.
std::set<std::string, std::less<>> unversioned_imports(const ReadAt& read, const Headers& headers);
/// Removes from `symbols` those that the file defines.
void remove_defined(const ReadAt& read, const Headers& headers, std::set<std::string, std::less<>>& symbols);

}  // namespace envforge::binary
