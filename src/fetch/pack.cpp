#include "fetch/pack.h"

#include <memory>

#include "fetch/archive_calls.h"
#include "os/interrupt.h"
#include "os/system_error.h"

namespace envforge::fetch {

void pack(const fs::path& root, const Strings& files, File& output) {
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  const auto must = [&](la_ssize_t result) {
    if (result < 0) throw system_failure("write", "the archive", archive_errno(writer.get()));
  };
  must(archive_write_set_format_gnutar(writer.get()));
  must(archive_write_set_bytes_per_block(writer.get(), 0));
  must(archive_write_open_fd(writer.get(), output.descriptor()));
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
