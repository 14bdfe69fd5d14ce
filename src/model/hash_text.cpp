#include "model/hash_text.h"

#include <fmt/format.h>

#include "util/yaml_tables.h"

namespace envforge::hashed {

namespace {

const yaml::Node& frozen_words() {
  static const yaml::Node table = yaml::builtin("manifests/formats/v1.yaml");
  return table;
}

}  // namespace

bool knows_library(std::string_view id) {
  return frozen_words()["titles"].find(id) != nullptr;
}

std::string title_of(const std::string& id) {
  return knows_library(id) ? frozen_words()["titles"][id].text() : id;
}

bool is_framework_package(std::string_view name) {
  return has(frozen_words()["packages"].texts(), name);
}

std::string stack_text(const Stack& stack) {
  std::string text;
  for (const StackLibrary& library : stack.libraries)
    text += fmt::format("{} {}{}, ", title_of(library.id), library.version.text(),
                        library.build.empty() ? "" : " (" + library.build + ")");
  if (!stack.python.empty()) text += "Python " + stack.python.text() + ", ";
  text += "CUDA " + stack.cuda.text();
  return stack.cudnn.empty() ? text : text + ", cuDNN " + stack.cudnn.text();
}

}  // namespace envforge::hashed
