#pragma once

#include <map>
#include <optional>

#include "fetch/pack.h"
#include "image/relocation.h"

namespace envforge::image {

/// Every file has this time, so that the digest does not depend on the day. It is 2 January 1980, since a zip
/// file can hold none before that year.
constexpr std::time_t file_time = 315'619'200;

struct Item {
  using Kind = fetch::TarMember::Kind;
  Kind kind = Kind::file;
  unsigned mode = 0644;
  fs::path source{};                ///< the file that has its contents, if `text` does not
  std::string text{};               ///< the contents, or the target of a link
  bool is_program_to_move = false;  ///< `source` is a binary file that may name folders of this machine

  static Item with_text(std::string text, bool executable = false) {
    return {Kind::file, executable ? 0755U : 0644U, {}, std::move(text)};
  }
  static Item from_file(const fs::path& file) {
    return {Kind::file, status_of(real_path(file)).executable ? 0755U : 0644U, file};
  }
  static Item link_to(std::string target) { return {Kind::link, 0777, {}, std::move(target)}; }
  static Item folder(unsigned mode = 0755) { return {Kind::folder, mode}; }
};

struct Layer {
  std::string title;
  std::map<std::string, Item> items{};  ///< by their full paths in the image
};

/// Makes one file with several names of each set of files with the same contents.
void join_equal_files(Layer& layer);

/// Writes the layer as a tar. The same items always give the same bytes.
void write_layer(const Layer& layer, const Relocation& relocation, const fetch::TarWriter::Sink& sink);

}  // namespace envforge::image
