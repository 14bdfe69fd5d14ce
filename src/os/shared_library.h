#pragma once

#include <string>
#include <vector>

namespace envforge {

/// A library that is loaded at run time. It is never unloaded, because drivers crash when they are.
class SharedLibrary {
 public:
  SharedLibrary() = default;
  /// `name` is a path, or a file name to search for. The current folder is not searched.
  explicit SharedLibrary(const std::string& name);
  explicit operator bool() const { return handle_ != nullptr; }
  [[nodiscard]] const std::string& error() const { return error_; }

  /// Returns null if the library does not have the function.
  template <class Signature>
  [[nodiscard]] Signature* find(const char* name) const {
    return handle_ == nullptr ? nullptr : reinterpret_cast<Signature*>(address_of(name));
  }

 private:
  [[nodiscard]] void* address_of(const char* name) const;

  void* handle_ = nullptr;
  std::string error_;
};

/// The files of the libraries that this process has loaded. One may be named several times.
std::vector<std::string> loaded_libraries();

}  // namespace envforge
