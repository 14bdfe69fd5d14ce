#include "fetch/unpack.h"

#include <fmt/format.h>

#include "fetch/archive_calls.h"
#include "fetch/tree.h"
#include "fetch/xz.h"
#include "os/interrupt.h"

namespace envforge::fetch {
namespace {

/// libarchive reading from a Stream. It is itself the Stream of its current entry, so readers nest.
class Reader : public Stream {
 public:
  enum class Format { tar, zip };

  Reader(Stream& input, std::string name, Format format) : input_(input), name_(std::move(name)) {
    if (format == Format::zip) {
      archive_read_support_format_zip_streamable(handle_.get());
      // The SHA-256 of the whole file covers this.
      archive_read_set_options(handle_.get(), "zip:ignorecrc32");
    } else {
      archive_read_support_format_tar(handle_.get());
      archive_read_support_filter_xz(handle_.get());
      archive_read_support_filter_bzip2(handle_.get());
      archive_read_support_filter_gzip(handle_.get());
      archive_read_support_filter_zstd(handle_.get());
    }
    must(archive_read_open(handle_.get(), this, nullptr, &Reader::supply, nullptr));
  }

  /// Null after the last.
  archive_entry* next_entry() {
    block_ = {};
    position_ = hole_ = 0;
    archive_entry* entry = nullptr;
    return must(archive_read_next_header(handle_.get(), &entry)) == ARCHIVE_EOF ? nullptr : entry;
  }

  std::string_view next() override {
    throw_if_interrupted();
    // The block is libarchive's own, or even our input's: nothing is copied.
    while (block_.empty() && hole_ == 0) {
      const void* data = nullptr;
      std::size_t size = 0;
      la_int64_t offset = 0;
      const bool ended = must(archive_read_data_block(handle_.get(), &data, &size, &offset)) == ARCHIVE_EOF;
      hole_ = std::max<la_int64_t>(offset - position_, 0);
      position_ += hole_ + static_cast<la_int64_t>(size);
      block_ = {static_cast<const char*>(data), size};
      if (ended && hole_ == 0) return {};
    }
    if (hole_ == 0) return std::exchange(block_, {});
    zeros_.resize(static_cast<std::size_t>(std::min<la_int64_t>(hole_, 1 << 18)));
    hole_ -= std::ssize(zeros_);
    return zeros_;
  }

 private:
  // An exception must not cross libarchive's frames, so it waits in `pending_`.
  static la_ssize_t supply(archive* /*handle*/, void* self, const void** data) noexcept {
    auto& reader = *static_cast<Reader*>(self);
    if (reader.pending_) return -1;
    try {
      const std::string_view bytes = reader.input_.next();
      *data = bytes.data();
      return static_cast<la_ssize_t>(bytes.size());
    } catch (...) {
      reader.pending_ = std::current_exception();
      return -1;
    }
  }

  int must(int status) {
    if (pending_) std::rethrow_exception(pending_);
    // Warnings are about names that the locale cannot show; we take names as bytes.
    if (status == ARCHIVE_OK || status == ARCHIVE_EOF || status == ARCHIVE_WARN) return status;
    const char* why = archive_error_string(handle_.get());
    throw BadArchive(name_, fmt::format("it is damaged ({})", why != nullptr ? why : "no detail"));
  }

  Stream& input_;
  std::string name_;
  std::exception_ptr pending_;
  std::string_view block_;
  la_int64_t position_ = 0;
  la_int64_t hole_ = 0;  ///< of a sparse file, before `block_`
  std::string zeros_;
  std::unique_ptr<archive, int (*)(archive*)> handle_{archive_read_new(), archive_read_free};
};

std::string text_of(const char* text) {
  return text != nullptr ? text : "";
}

void add_entry(archive_entry* entry, Stream& data, Tree& tree) {
  tree.count_entry();
  const std::string path = text_of(archive_entry_pathname(entry));
  const auto type = archive_entry_filetype(entry);
  if (const char* original = archive_entry_hardlink(entry)) return tree.add_hard_link(path, original);
  if (type == AE_IFDIR) return tree.add_folder(path);
  if (type == AE_IFLNK) return tree.add_link(path, text_of(archive_entry_symlink(entry)));
  if (type != AE_IFREG) tree.refuse(fmt::format("{} is a device or another special file", printable(path)));
  std::optional<std::uint64_t> size;
  if (archive_entry_size_is_set(entry) != 0) size = static_cast<std::uint64_t>(archive_entry_size(entry));
  tree.add_file(path, size, (archive_entry_perm(entry) & 0100U) != 0, data);
}

void add_archive(Stream& input, Tree& tree, Reader::Format format = Reader::Format::tar) {
  Reader reader(input, tree.name(), format);
  while (archive_entry* entry = reader.next_entry()) add_entry(entry, reader, tree);
}

}  // namespace

BadArchive::BadArchive(std::string_view archive, const std::string& problem)
    : Error(ErrorKind::failed, fmt::format("cannot unpack {}: {}", archive, problem),
            "nothing of it was installed; do not trust the mirror or lock that it came from") {}

bool link_stays_inside(std::string_view path, std::string_view target) {
  auto depth = std::ranges::count(path, '/');
  bool descended = false;
  for (const std::string& part : words(target, "/")) {
    // After a name, which may itself be a link, ".." could lead anywhere.
    if (part == ".." && (descended || --depth < 0)) return false;
    if (part != ".." && part != ".") descended = true;
  }
  return !target.empty() && target.size() <= 1024 && !target.starts_with('/') &&
         target.find_first_of("\t\n") == std::string_view::npos;
}

std::string read_member(Stream& input, const std::string& name, const std::string& member) {
  const bool nested = name.ends_with(".conda");
  Reader reader(input, name, nested ? Reader::Format::zip : Reader::Format::tar);
  while (archive_entry* entry = reader.next_entry()) {
    const std::string path = text_of(archive_entry_pathname(entry));
    if (nested && path.starts_with("info-")) return read_member(reader, name + ", " + path + "/", member);
    if (path != member) continue;
    std::string text;
    for (auto bytes = reader.next(); !bytes.empty() && text.size() < (1U << 20U); bytes = reader.next())
      text += bytes;
    return text;
  }
  return {};
}

Listing unpack(Stream& input, const std::string& name, const fs::path& folder, const Limits& limits) {
  Tree tree(name, folder, limits);
  if (name.ends_with(".conda")) {
    Reader zip(input, name, Reader::Format::zip);
    bool has_payload = false;
    while (archive_entry* entry = zip.next_entry()) {
      tree.count_entry();
      const std::string member = text_of(archive_entry_pathname(entry));
      if (member.ends_with(".tar.zst")) add_archive(zip, tree);
      has_payload = has_payload || member.starts_with("pkg-");
    }
    if (!has_payload) throw BadArchive(name, "it holds no package");
  } else if (name.ends_with(".whl") || name.ends_with(".zip")) {
    add_archive(input, tree, Reader::Format::zip);
  } else if (name.ends_with(".xz")) {
    add_archive(*open_xz(input, name), tree);
  } else {
    add_archive(input, tree);
  }
  return tree.finish();
}

}  // namespace envforge::fetch
