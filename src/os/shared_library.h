#pragma once

#include <dlfcn.h>

#include <string>

namespace envforge {

/// A library that is loaded at run time. It is never unloaded, because drivers crash when they are.
class SharedLibrary {
 public:
  SharedLibrary() = default;
  explicit SharedLibrary(const std::string& name) : handle_(::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) error_ = ::dlerror();
  }
  explicit operator bool() const { return handle_ != nullptr; }
  [[nodiscard]] const std::string& error() const { return error_; }

  /// Returns null if the library does not have the function.
  template <class Signature>
  [[nodiscard]] Signature* find(const char* name) const {
    return handle_ == nullptr ? nullptr : reinterpret_cast<Signature*>(::dlsym(handle_, name));
  }

 private:
  void* handle_ = nullptr;
  std::string error_;
};

}  // namespace envforge
