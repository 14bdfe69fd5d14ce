// The two formats behind headers.h. Each reader leaves the state unknown for a file of another format.
#pragma once

#include "binary/headers.h"

namespace envforge::binary {

using Symbols = std::set<std::string, std::less<>>;

Headers read_elf(const ReadAt& read, std::uint64_t size);
Symbols elf_imports(const ReadAt& read, const Headers& headers);
void remove_elf_exports(const ReadAt& read, const Headers& headers, Symbols& symbols);

Headers read_pe(const ReadAt& read, std::uint64_t size);
Symbols pe_imports(const ReadAt& read);
void remove_pe_exports(const ReadAt& read, Symbols& symbols);

}  // namespace envforge::binary
