#include "image/layer.h"

#include <set>

#include "util/hash.h"

namespace envforge::image {

namespace {

void copy_contents(File& file, const fetch::TarWriter::Sink& sink) {
  std::string buffer(std::min<std::uint64_t>(file.size(), 1U << 20U), '\0');
  while (const std::size_t count = file.read(buffer)) sink({buffer.data(), count});
}

}  // namespace

void join_equal_files(Layer& layer) {
  std::map<std::pair<std::uint64_t, unsigned>, Strings> by_size;
  for (const auto& [path, item] : layer.items) {
    if (!item.source.empty()) by_size[{status_of(real_path(item.source)).size, item.mode}].push_back(path);
  }
  for (const auto& [size, paths] : by_size) {
    StringMap first_names;
    for (const std::string& path : paths.size() > 1 && size.first > 0 ? paths : Strings()) {
      Item& item = layer.items.at(path);
      ContentHash hash;
      File file = File::open(item.source);
      copy_contents(file, [&](std::string_view data) { hash.add(data); });
      if (const auto [first, is_new] = first_names.try_emplace(hash.finish(), path); !is_new)
        item = {Item::Kind::second_name, item.mode, {}, first->second.substr(1)};
    }
  }
}

void write_layer(const Layer& layer, const Relocation& relocation, const fetch::TarWriter::Sink& sink) {
  fetch::TarWriter tar(sink);
  const auto write = [&](std::string_view data) { tar.write(data); };
  std::set<std::string> folders;
  for (const auto& [full_path, item] : layer.items) {
    const std::string path = full_path.substr(1);
    for (std::size_t end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
      if (folders.insert(path.substr(0, end)).second)
        tar.add({path.substr(0, end), Item::Kind::folder, 0755, 0, "", file_time});
    }
    if (item.kind != Item::Kind::file) {
      if (item.kind == Item::Kind::folder) folders.insert(path);
      tar.add({path, item.kind, item.mode, 0, item.text, file_time});
    } else if (item.source.empty()) {
      tar.add({path, item.kind, item.mode, item.text.size(), "", file_time});
      write(item.text);
    } else {
      File file = File::open(item.source);
      tar.add({path, item.kind, item.mode, file.size(), "", file_time});
      item.is_program_to_move ? relocation.copy_binary(file, write) : copy_contents(file, write);
    }
  }
  tar.close();
}

}  // namespace envforge::image
