#pragma once

#include "util/error.h"
#include "util/text.h"
#include "util/version.h"

namespace envforge::sources {

/// A package whose pin must change to this version.
struct PinMove {
  bool is_conda = false;
  std::string name;
  std::string version;
  std::string reason;
};

/// A source answered, and it does not have what was asked for. Unlike after a network fault, another source
/// may be tried.
class Unavailable : public Error {
 public:
  enum class Reason {
    no_solution,  ///< it has packages, but no set of them meets the request
    not_listed,   ///< an index is missing, or lacks the file
    needs_build,  ///< only a source package would do, and building was not allowed
  };

  Unavailable(Reason reason, const std::string& message, std::string fix)
      : Error(kind_of(reason), message, std::move(fix)), reason_(reason) {}

  [[nodiscard]] Reason reason() const { return reason_; }

  std::vector<PinMove> moves;  ///< what would give a solution; they are looked for only with --relax
  bool may_depend_on_glibc = true;
  Version glibc;                   ///< if this is set, there is a solution with this newer glibc
  bool lacks_index_build = false;  ///< the framework's own index cannot supply the planned build
  Strings scripts;                 ///< for needs_build: the packages or places whose build scripts would run

 private:
  static ErrorKind kind_of(Reason reason) {
    if (reason == Reason::needs_build) return ErrorKind::bad_input;
    return reason == Reason::no_solution ? ErrorKind::no_stack : ErrorKind::failed;
  }

  Reason reason_;
};

}  // namespace envforge::sources
