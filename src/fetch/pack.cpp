#include "fetch/pack.h"

#include <memory>

#include "fetch/archive_calls.h"
#include "os/interrupt.h"
#include "util/error.h"

namespace envforge::fetch {

namespace {

/// An exception must not cross libarchive's frames, so it waits in `error`.
struct Sink {
  File& output;
  std::exception_ptr error{};

  static la_ssize_t write(archive* /*handle*/, void* self, const void* data, std::size_t size) noexcept {
    auto& sink = *static_cast<Sink*>(self);
    try {
      sink.output.write({static_cast<const char*>(data), size});
      return static_cast<la_ssize_t>(size);
    } catch (...) {
      sink.error = std::current_exception();
      return -1;
    }
  }
};

}  // namespace

void pack(const fs::path& root, const Strings& files, File& output) {
  Sink sink{output};
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  const auto must = [&](la_ssize_t result) {
    if (sink.error) std::rethrow_exception(sink.error);
    if (result < 0)
      throw failure(std::string("cannot write the archive: ") + archive_error_string(writer.get()),
                    "check the names of the files");
  };
  must(archive_write_set_format_gnutar(writer.get()));
  must(archive_write_set_bytes_per_block(writer.get(), 0));
  must(archive_write_open(writer.get(), &sink, nullptr, &Sink::write, nullptr));
  std::string buffer(std::size_t{1} << 20U, '\0');
  for (const std::string& path : files) {
    File file = File::open(root / path);
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    archive_entry_set_pathname(entry.get(), path.c_str());
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_entry_set_perm(entry.get(), status_of(root / path).executable ? 0755 : 0644);
    archive_entry_set_size(entry.get(), static_cast<la_int64_t>(file.size()));
    must(archive_write_header(writer.get(), entry.get()));
    while (const std::size_t count = file.read(buffer)) {
      throw_if_interrupted();
      must(archive_write_data(writer.get(), buffer.data(), count));
    }
  }
  must(archive_write_close(writer.get()));
}

}  // namespace envforge::fetch
