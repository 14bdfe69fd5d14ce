#include "model/stack.h"

#include <fmt/format.h>

#include "util/text.h"

namespace envforge {

std::string StackLibrary::label() const {
  return fmt::format("{} {}{}", title, version.text(), build.empty() ? "" : " (" + build + ")");
}

const StackLibrary& Stack::framework() const {
  static const StackLibrary none;
  return libraries.empty() ? none : libraries.front();
}

std::string Stack::summary() const {
  Strings parts;
  for (const StackLibrary& library : libraries) parts.push_back(library.label());
  if (!python.empty()) parts.push_back("Python " + python.text());
  if (!cuda.empty()) parts.push_back("CUDA " + cuda.text());
  if (!cudnn.empty()) parts.push_back("cuDNN " + cudnn.text());
  return join(parts, ", ");
}

}  // namespace envforge
