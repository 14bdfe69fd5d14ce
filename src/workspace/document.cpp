#include "workspace/document.h"

#include "os/disk.h"
#include "util/error.h"

namespace envforge {

void save_document(const Document& document, const fs::path& file, bool force) {
  if (present(file) && try_read_file(file) != document.text && !force)
    throw bad_input(file.string() + " exists already", "give another path, or --force to replace it");
  if (document.is_private) disk::make_private(file);
  disk::rewrite_file(file, document.text, document.is_private ? 0600 : 0666);
}

}  // namespace envforge
