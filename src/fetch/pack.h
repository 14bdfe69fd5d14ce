#pragma once

#include <ctime>
#include <functional>
#include <memory>

#include "os/files.h"

namespace envforge::fetch {

struct TarMember {
  enum class Kind { file, folder, link, second_name };
  std::string path;
  Kind kind = Kind::file;
  unsigned mode = 0644;
  std::uint64_t size = 0;
  std::string target{};  ///< of a link, or the first name of a file
  std::time_t time = 0;
};

/// Writes an uncompressed tar in which everything belongs to root.
class TarWriter {
 public:
  using Sink = std::function<void(std::string_view)>;
  explicit TarWriter(Sink sink);
  TarWriter(const TarWriter&) = delete;
  TarWriter& operator=(const TarWriter&) = delete;
  ~TarWriter();

  /// The contents of a file follow, through write().
  void add(const TarMember& member);
  void write(std::string_view data);
  void close();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Writes these files of `root` as an uncompressed tar, in this order, with no owners or times.
void pack(const fs::path& root, const Strings& files, File& output);

}  // namespace envforge::fetch
