#include <array>

#include "binary/formats.h"

namespace envforge::binary {
namespace {

// ELF's own records, declared here because not every system has a header for them.
struct FileHeader {
  std::array<char, 16> identity;
  std::uint16_t type;
  std::uint16_t machine;
  std::array<char, 12> unused;
  std::uint64_t segments_offset;
  std::uint64_t sections_offset;
  std::array<char, 8> unused_2;
  std::uint16_t segment_count;
  std::uint16_t unused_3;
  std::uint16_t section_count;
  std::uint16_t names_section;
};

struct Segment {
  std::uint32_t type;
  std::uint32_t flags;
  std::uint64_t offset;
  std::uint64_t address;
  std::uint64_t unused;
  std::uint64_t size;
  std::uint64_t unused_2;
  std::uint64_t alignment;
};

struct Section {
  std::uint32_t name;
  std::uint32_t type;
  std::array<char, 16> unused;
  std::uint64_t offset;
  std::uint64_t size;
  std::array<char, 24> unused_2;
};

enum class Tag : std::uint64_t {
  end = 0,
  needed = 1,
  strings = 5,
  soname = 14,
  rpath = 15,
  runpath = 29,
  version_needs = 0x6ffffffe
};

struct DynamicEntry {
  Tag tag;
  std::uint64_t value;
};

struct VersionNeed {
  std::uint16_t unused;
  std::uint16_t count;
  std::uint32_t file;
  std::uint32_t first_version;
  std::uint32_t next;
};

struct NeededVersion {
  std::array<char, 8> unused;
  std::uint32_t name;
  std::uint32_t next;
};

struct Symbol {
  std::uint32_t name;
  std::uint8_t binding_and_type;
  std::uint8_t unused;
  std::uint16_t section;
  std::array<char, 16> unused_2;
};

static_assert(sizeof(FileHeader) == 64 && sizeof(Segment) == 56 && sizeof(Section) == 64 &&
              sizeof(Symbol) == 24);

constexpr std::uint32_t loaded_segment = 1;
constexpr std::uint32_t dynamic_segment = 2;
constexpr std::uint32_t section_without_bytes = 8;
constexpr unsigned global_binding = 1;
/// Real files stay far below these, and a damaged one must not take long or take much memory.
constexpr std::size_t most_entries = 4096;
constexpr std::size_t longest_text = 4096;
constexpr std::size_t longest_search_path = 1U << 20U;
constexpr std::uint64_t largest_table = std::uint64_t{256} << 20U;

std::optional<std::string> text_at(const ReadAt& read, const Range& table, std::uint64_t offset,
                                   std::size_t limit = longest_text) {
  if (offset >= table.size) return std::nullopt;
  for (const std::size_t length : {std::size_t{128}, limit}) {
    const std::string bytes =
        read(table.start + offset, std::min<std::uint64_t>(length, table.size - offset));
    if (const auto end = bytes.find('\0'); end != std::string::npos) return bytes.substr(0, end);
  }
  return std::nullopt;
}

/// The part of the file from a memory address to the end of its segment.
Range at_address(const std::vector<Segment>& segments, std::uint64_t address) {
  for (const Segment& segment : segments) {
    if (segment.type == loaded_segment && address >= segment.address &&
        address - segment.address < segment.size)
      return Range{segment.offset, segment.size}.after(address - segment.address);
  }
  return {};
}

Version newest_glibc(const ReadAt& read, const Range& needs, const Range& strings) {
  Version newest;
  std::size_t seen = 0;
  for (std::uint64_t at = 0; ++seen < most_entries;) {
    const auto need = record_at<VersionNeed>(read, needs, at);
    if (!need) break;
    for (std::uint64_t inner = at + need->first_version; ++seen < most_entries;) {
      const auto version = record_at<NeededVersion>(read, needs, inner);
      if (!version) break;
      const std::string name = text_at(read, strings, version->name).value_or("");
      if (name.starts_with("GLIBC_")) newest = std::max(newest, Version::leading(name.substr(6)).first(2));
      if (version->next == 0) break;
      inner += version->next;
    }
    if (need->next == 0) break;
    at += need->next;
  }
  return newest;
}

bool read_dynamic(const ReadAt& read, const std::vector<Segment>& segments, Headers& headers) {
  const auto dynamic = std::ranges::find(segments, dynamic_segment, &Segment::type);
  if (dynamic == segments.end()) return true;
  auto entries = records_in<DynamicEntry>(
      read, {dynamic->offset, std::min<std::uint64_t>(dynamic->size, most_entries * sizeof(DynamicEntry))});
  entries.erase(std::ranges::find(entries, Tag::end, &DynamicEntry::tag), entries.end());
  const auto table = std::ranges::find(entries, Tag::strings, &DynamicEntry::tag);
  if (table == entries.end()) return false;
  const Range strings = at_address(segments, table->value);
  unsigned search_paths = 0;
  for (const auto& [tag, value] : entries) {
    if (tag == Tag::version_needs && headers.glibc.empty())
      headers.glibc = newest_glibc(read, at_address(segments, value), strings);
    if (tag != Tag::needed && tag != Tag::soname && tag != Tag::rpath && tag != Tag::runpath) continue;
    const bool is_search_path = tag == Tag::rpath || tag == Tag::runpath;
    if (is_search_path && ++search_paths > 2) return false;
    const auto text = text_at(read, strings, value, is_search_path ? longest_search_path : longest_text);
    if (!text) return false;
    if (tag == Tag::needed) {
      headers.needed.push_back(*text);
    } else if (tag == Tag::soname) {
      headers.soname = *text;
    } else {
      headers.search_paths = words(*text, ":");
    }
  }
  return true;
}

bool read_sections(const ReadAt& read, const Range& file, const FileHeader& header, Headers& headers) {
  if (header.section_count == 0) return true;
  const Range table{header.sections_offset, header.section_count * sizeof(Section)};
  if (!file.holds(table.start, table.size)) return false;
  const auto sections = records_in<Section>(read, table);
  if (header.names_section >= sections.size()) return false;
  const Range names{sections[header.names_section].offset, sections[header.names_section].size};
  if (!file.holds(names.start, names.size)) return false;
  for (const Section& section : std::span(sections).first(std::min(sections.size(), most_entries))) {
    if (section.type == section_without_bytes) continue;
    if (!file.holds(section.offset, section.size)) return false;
    headers.sections.try_emplace(text_at(read, names, section.name).value_or(""),
                                 Range{section.offset, section.size});
  }
  return true;
}

Range table_named(const Headers& headers, const std::string& name) {
  const auto found = headers.sections.find(name);
  return found == headers.sections.end() || found->second.size > largest_table ? Range() : found->second;
}

/// Calls `visit` with each symbol's place in the table, its record and its name.
void for_each_symbol(const ReadAt& read, const Headers& headers,
                     const std::function<void(std::size_t, const Symbol&, std::string_view)>& visit) {
  const Range table = table_named(headers, ".dynstr");
  const std::string names = read(table.start, table.size);
  const auto symbols = records_in<Symbol>(read, table_named(headers, ".dynsym"));
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    if (symbols[i].name >= names.size()) continue;
    const std::string_view rest = std::string_view(names).substr(symbols[i].name, 4 * longest_text);
    visit(i, symbols[i], rest.substr(0, rest.find('\0')));
  }
}

}  // namespace

Headers read_elf(const ReadAt& read, std::uint64_t size) {
  Headers headers;
  const Range file{0, size};
  const std::string start = read(0, std::min<std::uint64_t>(size, 6));
  if (!start.starts_with("\177ELF")) return headers;
  headers.state = Headers::State::damaged;
  const auto header = record_at<FileHeader>(read, file);
  if (!header) return headers;
  if (start[4] == 1 || start[5] == 2) {
    headers.state = Headers::State::other_kind;
    return headers;
  }
  headers.machine = header->machine;
  const Range table{header->segments_offset, header->segment_count * sizeof(Segment)};
  if (!file.holds(table.start, table.size)) return headers;
  const auto segments = records_in<Segment>(read, table);
  for (const Segment& each : segments) {
    if (each.type == loaded_segment && (headers.largest_page == 0 || each.alignment < headers.largest_page))
      headers.largest_page = each.alignment;
  }
  const auto is_inside = [&](const Segment& each) {
    const bool is_read = each.type == dynamic_segment || (each.type == loaded_segment && each.size != 0);
    return !is_read || file.holds(each.offset, each.size);
  };
  if (std::ranges::all_of(segments, is_inside) && read_dynamic(read, segments, headers) &&
      read_sections(read, file, *header, headers))
    headers.state = Headers::State::intact;
  return headers;
}

// The system's symbols carry a version.
Symbols elf_imports(const ReadAt& read, const Headers& headers) {
  const auto versions = records_in<std::uint16_t>(read, table_named(headers, ".gnu.version"));
  std::set<std::string, std::less<>> imports;
  for_each_symbol(read, headers, [&](std::size_t i, const Symbol& symbol, std::string_view name) {
    const bool has_version = i < versions.size() && versions[i] > 1;
    if (symbol.section == 0 && symbol.binding_and_type / 16 == global_binding && !has_version &&
        !name.empty())
      imports.emplace(name);
  });
  return imports;
}

void remove_elf_exports(const ReadAt& read, const Headers& headers,
                        std::set<std::string, std::less<>>& symbols) {
  for_each_symbol(read, headers, [&](std::size_t /*place*/, const Symbol& symbol, std::string_view name) {
    if (const auto found = symbols.find(name); symbol.section != 0 && found != symbols.end())
      symbols.erase(found);
  });
}

}  // namespace envforge::binary
