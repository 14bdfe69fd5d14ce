// What an attempt to resolve gives when it gives no entry.
#pragma once

#include <variant>

#include "model/finding.h"
#include "util/error.h"
#include "util/version.h"

namespace envforge {

/// Something that the next attempt should be given. The loop in locking/locker.cpp applies each kind.
struct Need {
  enum class Kind {
    framework,            ///< the library `subject`, at `version` if that is set
    stack,                ///< a stack that goes with the requirement `subject`
    cuda,                 ///< a stack with the CUDA `version`, for the package `subject`
    cudnn,                ///< the same for cuDNN
    second_library,       ///< the library file `subject` of another CUDA or cuDNN, beside the stack's own
    build_tools,          ///< the requirements on the lines of `subject`, with which an extension is built
    older_packages,       ///< leave to take older releases under `pip`, since no other stack can be had
    other_base_packages,  ///< leave to replace packages of the base, since nothing fits beside them
    extension,            ///< the package or place `subject` is to be built against the framework
    compiler,             ///< the package `subject` needs nvcc while it runs
    component,            ///< the part of CUDA `subject`
    cuda_from_wheels,     ///< a package brings NVIDIA's wheels anyway
    glibc,                ///< `version`, or the hosts' own if that is empty
    given_consent,        ///< for the build scripts on the lines of `subject`, if the user need not be asked
    consent,              ///< the same, even if they must
    build_environment,    ///< the stack itself, installed with the Python `version`
    pypi_build,           ///< the framework's own index cannot supply the planned build
  };

  Kind kind;
  std::string subject{};
  Version version{};

  bool operator==(const Need&) const = default;
};

/// A package whose pin must change to this version.
struct PinMove {
  enum class Kind {
    pip,
    conda,
    framework,  ///< `name` is a library's id. The packages need this release, which does not fit the hosts
    override,   ///< the pin is another package's own
  };
  Kind kind = Kind::pip;
  std::string name;
  std::string version;
  std::string reason;
};

struct Refusal {
  Error error;                   ///< why it failed; the user sees this if no need can be met
  std::vector<Need> needs{};     ///< any one of these may help; the best comes first
  std::vector<PinMove> moves{};  ///< changes to the manifest that would; only --relax looks for them
  Findings findings{};           ///< why no stack fits
};

/// A source has packages, but no set of them meets the request. It may have one for a newer glibc.
inline Refusal no_solution(const std::string& message, std::string fix) {
  return {{ErrorKind::no_stack, message, std::move(fix)}, {{Need::Kind::glibc}}};
}
/// An index is missing, or lacks the file.
inline Refusal not_listed(const std::string& message, std::string fix) {
  return {failure(message, std::move(fix))};
}
inline Refusal does_not_fit(const std::string& message, std::string fix) {
  return {{ErrorKind::no_stack, message, std::move(fix)}};
}
/// For a need that can always be met, so that its error is seen only if it comes a second time.
inline Refusal asking_for(Need need, const std::string& why) {
  return {failure(why, "this may be a fault in envforge; run the command with -v, and report what it shows"),
          {std::move(need)}};
}

/// What a step returns if it has no result of its own. It is empty if the attempt can go on.
using Stop = std::optional<Refusal>;

/// A value or a refusal. Faults that no need can mend, as of the network, are still thrown.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}            // NOLINT(google-explicit-constructor)
  Result(Refusal refusal) : value_(std::move(refusal)) {}  // NOLINT(google-explicit-constructor)

  explicit operator bool() const { return value_.index() == 0; }
  T& operator*() { return std::get<0>(value_); }
  T* operator->() { return &std::get<0>(value_); }
  Refusal& refusal() { return std::get<1>(value_); }

 private:
  std::variant<T, Refusal> value_;
};

}  // namespace envforge
