#include "binary/formats.h"

namespace envforge::binary {

Headers read_headers(const ReadAt& read, std::uint64_t size) {
  return size >= 2 && read(0, 2) == "MZ" ? read_pe(read, size) : read_elf(read, size);
}

Symbols unversioned_imports(const ReadAt& read, const Headers& headers) {
  return headers.is_pe ? pe_imports(read) : elf_imports(read, headers);
}

void remove_defined(const ReadAt& read, const Headers& headers, Symbols& symbols) {
  headers.is_pe ? remove_pe_exports(read, symbols) : remove_elf_exports(read, headers, symbols);
}

}  // namespace envforge::binary
