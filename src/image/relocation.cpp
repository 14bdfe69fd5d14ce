#include "image/relocation.h"

#include <algorithm>

namespace envforge::image {

void Relocation::add(const fs::path& here, const std::string& in_image) {
  if (here.has_relative_path()) folders_[here] = in_image;
}

std::string Relocation::in_text(std::string_view text) const {
  std::map<std::size_t, const std::pair<const std::string, std::string>*> found;
  for (const auto& folder : folders_) {
    for (std::size_t at = text.find(folder.first); at != std::string::npos;
         at = text.find(folder.first, at + 1)) {
      // It must not be the start of another name, as /a/1 is of /a/12.
      const std::string_view next = text.substr(at + folder.first.size(), 1);
      if (next.empty() || !made_of(next, "_-.")) found.try_emplace(at, &folder);
    }
  }
  std::string result;
  std::size_t done = 0;
  for (const auto& [at, folder] : found) {
    if (at < done) continue;
    result.append(text, done, at - done).append(folder->second);
    done = at + folder->first.size();
  }
  return result.append(text, done);
}

void Relocation::change_strings(std::string& bytes) const {
  for (const auto& folder : folders_) {
    for (std::size_t at = bytes.find(folder.first); at != std::string::npos;
         at = bytes.find(folder.first, at + 1)) {
      const std::size_t end = bytes.find('\0', at);
      if (end == std::string::npos) break;
      std::string moved = in_text(std::string_view(bytes).substr(at, end - at));
      if (moved.size() > end - at) continue;
      moved.resize(end - at);
      bytes.replace(at, moved.size(), moved);
    }
  }
}

void Relocation::copy_binary(File& file, const std::function<void(std::string_view)>& write) const {
  constexpr std::size_t piece = 1U << 20U;
  std::string buffer(piece, '\0');
  std::string bytes;
  while (const std::size_t count = file.read(buffer)) {
    bytes.append(buffer, 0, count);
    change_strings(bytes);
    // The last string may go on in the next piece.
    const std::size_t whole = std::max(bytes.rfind('\0') + 1, bytes.size() - std::min(bytes.size(), piece));
    write(std::string_view(bytes).substr(0, whole));
    bytes.erase(0, whole);
  }
  write(bytes);
}

}  // namespace envforge::image
