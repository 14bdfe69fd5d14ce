#pragma once

#include <functional>
#include <map>

#include "os/files.h"

namespace envforge::image {

/// Replaces the folders of this machine with those of the image.
class Relocation {
 public:
  void add(const fs::path& here, const std::string& in_image);

  [[nodiscard]] std::string in_text(std::string_view text) const;
  /// Copies a program or a library. Each string in it keeps its length, since it is filled up with zeros. One
  /// that would grow stays as it is.
  void copy_binary(File& file, const std::function<void(std::string_view)>& write) const;

 private:
  void change_strings(std::string& bytes) const;

  std::map<std::string, std::string, std::greater<>> folders_;  ///< a folder comes after those inside it
};

}  // namespace envforge::image
