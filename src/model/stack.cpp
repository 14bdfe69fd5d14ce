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

const StackLibrary* Stack::find(std::string_view id) const {
  const auto found = std::ranges::find(libraries, id, &StackLibrary::id);
  return found == libraries.end() ? nullptr : &*found;
}

std::string Stack::summary() const {
  Strings parts;
  for (const StackLibrary& library : libraries) parts.push_back(library.label());
  if (!python.empty()) parts.push_back("Python " + python.text());
  parts.push_back(cuda.empty() ? "no CUDA" : "CUDA " + cuda.text());
  if (!cudnn.empty()) parts.push_back("cuDNN " + cudnn.text());
  if (!forward_compat.empty()) parts.push_back("forward compatibility " + forward_compat.text());
  return join(parts, ", ");
}

}  // namespace envforge
