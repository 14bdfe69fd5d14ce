#include "os/shared_library.h"

#include <dlfcn.h>

#include <fstream>

namespace envforge {

SharedLibrary::SharedLibrary(const std::string& name)
    : handle_(::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) error_ = ::dlerror();
}

void* SharedLibrary::address_of(const char* name) const {
  return ::dlsym(handle_, name);
}

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> files;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    const auto path = line.find('/');
    if (path != std::string::npos && line.find(".so", path) != std::string::npos)
      files.push_back(line.substr(path));
  }
  return files;
}

}  // namespace envforge
