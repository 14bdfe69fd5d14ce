#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace envforge {

/// The command line turns each kind into an exit status.
enum class ErrorKind { failed, bad_input, no_stack, program_not_found, program_not_runnable };

/// What a caller may want to know of a failure, beyond its kind.
enum class Fault { other, disk_full, network, build };

/// Every failure that users see: what went wrong, and what they should do next.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message, std::string fix, Fault fault = Fault::other)
      : std::runtime_error(message), kind_(kind), fix_(std::move(fix)), fault_(fault) {}

  [[nodiscard]] ErrorKind kind() const { return kind_; }
  [[nodiscard]] const std::string& fix() const { return fix_; }
  [[nodiscard]] Fault fault() const { return fault_; }
  /// The package that cannot be installed, by its name or its place. It is empty if no one package is to
  /// blame.
  [[nodiscard]] const std::string& package() const { return package_; }
  void blame(std::string package, Fault fault) {
    package_ = std::move(package);
    fault_ = fault;
  }

 private:
  ErrorKind kind_;
  std::string fix_;
  Fault fault_;
  std::string package_;
};

/// A later release of envforge wrote the file. It is not damaged, so nothing may repair or delete it.
class NewerFormat : public Error {
 public:
  using Error::Error;
};

Error failure(const std::string& message, std::string fix, Fault fault = Fault::other);
Error bad_input(const std::string& message, std::string fix);

/// Throws NewerFormat if `found` is above `supported`.
void require_format(std::uint64_t found, std::uint64_t supported, std::string_view file);

}  // namespace envforge
