#include "os/bulk_writer.h"

namespace envforge {

BulkWriter::BulkWriter(const fs::path& path, unsigned mode, std::uint64_t /*size*/)
    : path_(path), file_(File::create(path, mode)) {}

void BulkWriter::write(std::string_view data) {
  file_.write(data);
}

void BulkWriter::finish() {
  file_.close();
}

}  // namespace envforge
