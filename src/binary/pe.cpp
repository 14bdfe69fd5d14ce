// The records are those of Microsoft's "PE Format".
#include <array>
#include <limits>

#include "binary/cuda_libraries.h"
#include "binary/fatbin.h"
#include "binary/formats.h"

namespace envforge::binary {
namespace {

struct PeHeader {
  std::array<char, 4> signature;
  std::uint16_t machine;
  std::uint16_t section_count;
  std::array<char, 12> unused;
  std::uint16_t optional_size;
  std::uint16_t unused_2;
  std::uint16_t magic;
  std::array<char, 106> unused_3;
  std::uint32_t table_count;
  std::uint32_t exports;
  std::uint32_t unused_4;
  std::uint32_t imports;
};

struct PeSection {
  std::array<char, 8> name;
  std::uint32_t used_size;
  std::uint32_t address;
  std::uint32_t size;
  std::uint32_t offset;
  std::array<char, 16> unused;
};

struct PeImport {
  std::uint32_t symbols;
  std::array<char, 8> unused;
  std::uint32_t name;
  std::uint32_t addresses;
};

struct PeExports {
  std::array<char, 24> unused;
  std::uint32_t name_count;
  std::uint32_t unused_2;
  std::uint32_t names;
};

static_assert(sizeof(PeHeader) == 148 && sizeof(PeSection) == 40 && sizeof(PeImport) == 20);

constexpr std::uint16_t magic_of_64_bits = 0x20b;
/// Real files stay far below these, and a damaged one must not take long.
constexpr std::size_t most_libraries = 1024;
constexpr std::size_t most_symbols = 200'000;

class PeFile {
 public:
  PeFile(const ReadAt& read, std::uint64_t size) : read_(read) {
    const Range file{0, size};
    const std::uint64_t start = record_at<std::uint32_t>(read, file, 0x3c).value_or(0);
    header_ = record_at<PeHeader>(read, file, start).value_or(PeHeader());
    const Range table{start + 24 + header_.optional_size, header_.section_count * sizeof(PeSection)};
    if (header_.signature != std::array<char, 4>{'P', 'E'} || !file.holds(table.start, table.size)) return;
    sections_ = records_in<PeSection>(read, table);
    is_whole_ = !sections_.empty() && std::ranges::all_of(sections_, [&](const PeSection& each) {
      return each.size == 0 || file.holds(each.offset, each.size);
    });
  }

  [[nodiscard]] bool is_whole() const { return is_whole_; }
  [[nodiscard]] const PeHeader& header() const { return header_; }
  [[nodiscard]] const std::vector<PeSection>& sections() const { return sections_; }

  /// The part of the file from a memory address to the end of its section.
  [[nodiscard]] Range at(std::uint64_t address) const {
    for (const PeSection& section : sections_) {
      if (address >= section.address && address - section.address < section.size)
        return Range{section.offset, section.size}.after(address - section.address);
    }
    return {};
  }

  /// It is empty if no text ends there.
  [[nodiscard]] std::string text_at(std::uint64_t address) const {
    const Range range = at(address);
    for (const std::uint64_t length : {256U, 8192U}) {
      const std::string bytes = read_(range.start, std::min(length, range.size));
      if (const auto end = bytes.find('\0'); end != std::string::npos) return bytes.substr(0, end);
    }
    return {};
  }

  /// The DLLs that must be there for it to load. Those that it loads only at their first call are not among
  /// them.
  [[nodiscard]] std::optional<std::vector<PeImport>> imports() const {
    std::vector<PeImport> all;
    if (header_.table_count < 2 || header_.imports == 0) return all;
    while (all.size() < most_libraries) {
      const auto next = record_at<PeImport>(read_, at(header_.imports), all.size() * sizeof(PeImport));
      if (!next) break;
      if (next->name == 0) return all;
      all.push_back(*next);
    }
    return std::nullopt;
  }

 private:
  const ReadAt& read_;
  PeHeader header_{};
  std::vector<PeSection> sections_;
  bool is_whole_ = false;
};

/// A PE section's name has room for eight letters.
std::string name_in_elf(const PeSection& section) {
  const std::string_view field(section.name.data(), section.name.size());
  const std::string name(field.substr(0, field.find('\0')));
  const StringMap others{
      {".nv_fatb", fatbin_section}, {".nvFatBi", ".nvFatBinSegment"}, {".rdata", ".rodata"}};
  return others.contains(name) ? others.at(name) : name;
}

}  // namespace

Headers read_pe(const ReadAt& read, std::uint64_t size) {
  Headers headers;
  headers.is_pe = true;
  headers.state = Headers::State::damaged;
  const PeFile file(read, size);
  if (!file.is_whole()) return headers;
  if (file.header().magic != magic_of_64_bits) {
    headers.state = Headers::State::other_kind;
    return headers;
  }
  headers.machine = file.header().machine;
  // In the file, a section is filled up to a round size.
  for (const PeSection& section : file.sections())
    headers.sections.try_emplace(name_in_elf(section),
                                 Range{section.offset, std::min(section.size, section.used_size)});
  const auto imports = file.imports();
  for (const PeImport& each : imports.value_or(std::vector<PeImport>()))
    headers.needed.push_back(file.text_at(each.name));
  if (imports && !has(headers.needed, "")) headers.state = Headers::State::intact;
  return headers;
}

Symbols pe_imports(const ReadAt& read) {
  const PeFile file(read, std::numeric_limits<std::uint64_t>::max());
  Symbols symbols;
  std::size_t seen = 0;
  for (const PeImport& library : file.imports().value_or(std::vector<PeImport>())) {
    const std::string name = file.text_at(library.name);
    if (is_windows_library(name) || is_driver_library(name)) continue;
    const Range table = file.at(library.symbols != 0 ? library.symbols : library.addresses);
    for (std::uint64_t offset = 0; ++seen < most_symbols; offset += 8) {
      const std::uint64_t entry = record_at<std::uint64_t>(read, table, offset).value_or(0);
      if (entry == 0) break;
      // With the top bit, it asks for a number. Otherwise the name follows a hint of two bytes.
      if (entry >> 63U == 0) symbols.insert(file.text_at(entry + 2));
    }
  }
  symbols.erase("");
  return symbols;
}

void remove_pe_exports(const ReadAt& read, Symbols& symbols) {
  const PeFile file(read, std::numeric_limits<std::uint64_t>::max());
  const auto exports =
      record_at<PeExports>(read, file.at(file.header().table_count > 0 ? file.header().exports : 0));
  if (!exports) return;
  Range table = file.at(exports->names);
  table.size =
      std::min<std::uint64_t>(table.size, 4 * std::min<std::uint64_t>(exports->name_count, most_symbols));
  for (const std::uint32_t name : records_in<std::uint32_t>(read, table)) symbols.erase(file.text_at(name));
}

}  // namespace envforge::binary
