#include "fetch/pack.h"

#include <memory>

#include "fetch/archive_calls.h"
#include "os/interrupt.h"
#include "util/error.h"

namespace envforge::fetch {

struct TarWriter::State {
  Sink sink;
  std::exception_ptr error{};
  std::unique_ptr<archive, int (*)(archive*)> writer{archive_write_new(), archive_write_free};

  /// An exception must not cross libarchive's frames, so it waits in `error`.
  static la_ssize_t write(archive* /*handle*/, void* self, const void* data, std::size_t size) noexcept {
    auto& state = *static_cast<State*>(self);
    try {
      if (!state.error) state.sink({static_cast<const char*>(data), size});
      return state.error ? -1 : static_cast<la_ssize_t>(size);
    } catch (...) {
      state.error = std::current_exception();
      return -1;
    }
  }

  void must(la_ssize_t result) const {
    if (error) std::rethrow_exception(error);
    if (result < 0)
      throw failure(std::string("cannot write the archive: ") + archive_error_string(writer.get()),
                    "check the names of the files");
  }
};

TarWriter::TarWriter(Sink sink) : state_(new State{std::move(sink)}) {
  state_->must(archive_write_set_format_gnutar(state_->writer.get()));
  state_->must(archive_write_set_bytes_per_block(state_->writer.get(), 0));
  state_->must(archive_write_open(state_->writer.get(), state_.get(), nullptr, &State::write, nullptr));
}

TarWriter::~TarWriter() {
  // libarchive would otherwise fill up an unfinished member, which may have gigabytes.
  if (!state_->error) state_->error = std::make_exception_ptr(Interrupted());
}

void TarWriter::add(const TarMember& member) {
  using enum TarMember::Kind;
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  archive_entry_set_pathname(entry.get(), member.path.c_str());
  archive_entry_set_filetype(entry.get(),
                             member.kind == folder ? AE_IFDIR : (member.kind == link ? AE_IFLNK : AE_IFREG));
  archive_entry_set_perm(entry.get(), static_cast<decltype(archive_entry_perm(nullptr))>(member.mode));
  archive_entry_set_size(entry.get(), static_cast<la_int64_t>(member.size));
  archive_entry_set_mtime(entry.get(), member.time, 0);
  if (member.kind == link) archive_entry_set_symlink(entry.get(), member.target.c_str());
  if (member.kind == second_name) archive_entry_set_hardlink(entry.get(), member.target.c_str());
  state_->must(archive_write_header(state_->writer.get(), entry.get()));
}

void TarWriter::write(std::string_view data) {
  throw_if_interrupted();
  state_->must(archive_write_data(state_->writer.get(), data.data(), data.size()));
}

void TarWriter::close() {
  state_->must(archive_write_close(state_->writer.get()));
}

void pack(const fs::path& root, const Strings& files, File& output) {
  TarWriter tar([&](std::string_view data) { output.write(data); });
  std::string buffer(std::size_t{1} << 20U, '\0');
  for (const std::string& path : files) {
    File file = File::open(root / path);
    tar.add({path, TarMember::Kind::file, status_of(root / path).executable ? 0755U : 0644U, file.size()});
    while (const std::size_t count = file.read(buffer)) tar.write({buffer.data(), count});
  }
  tar.close();
}

}  // namespace envforge::fetch
