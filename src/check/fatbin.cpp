#include "check/fatbin.h"

#include <array>
#include <cstring>

namespace envforge::check {
namespace {

// ELF's own records, declared here because not every system has a header for them.
struct ElfHeader {
  std::array<char, 16> identity;
  std::array<char, 24> unused;
  std::uint64_t sections_offset;
  std::array<char, 12> unused_2;
  std::uint16_t section_count;
  std::uint16_t names_section;
};

struct ElfSection {
  std::uint32_t name;
  std::array<char, 20> unused;
  std::uint64_t offset;
  std::uint64_t size;
  std::array<char, 24> unused_2;
};

static_assert(sizeof(ElfHeader) == 64 && sizeof(ElfSection) == 64);
constexpr std::string_view elf64_mark = "\177ELF\2";

struct Container {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_size;
  std::uint64_t size;
};

struct Image {
  std::uint16_t kind;
  std::uint16_t unused;
  std::uint32_t header_size;
  std::uint64_t size;
  std::uint64_t unused_2;
  std::uint32_t isa_version;
  std::uint32_t arch;
  std::uint64_t unused_3;
  std::uint64_t flags;
};

constexpr std::uint32_t container_magic = 0xBA55ED50;

/// A part of the file. Every size in it is checked against this before it is used.
struct Range {
  std::uint64_t start;
  std::uint64_t size;

  [[nodiscard]] bool holds(std::uint64_t offset, std::uint64_t length) const {
    return offset <= size && length <= size - offset;
  }
  [[nodiscard]] Range after(std::uint64_t bytes) const { return {start + bytes, size - bytes}; }
};

template <class Record>
std::optional<Record> record_at(const ReadAt& read, const Range& range, std::uint64_t offset = 0) {
  if (!range.holds(offset, sizeof(Record))) return std::nullopt;
  const std::string bytes = read(range.start + offset, sizeof(Record));
  if (bytes.size() != sizeof(Record)) return std::nullopt;
  Record record{};
  std::memcpy(&record, bytes.data(), sizeof record);
  return record;
}

std::optional<Range> find_section(const ReadAt& read, const Range& file) {
  constexpr std::string_view wanted{".nv_fatbin\0", 11};
  const auto elf = record_at<ElfHeader>(read, file);
  if (!elf || std::string_view(elf->identity.data(), elf64_mark.size()) != elf64_mark ||
      elf->sections_offset > file.size)
    return std::nullopt;
  const auto section_at = [&](std::uint64_t index) {
    return record_at<ElfSection>(read, file, elf->sections_offset + index * sizeof(ElfSection));
  };
  const auto names = section_at(elf->names_section);
  if (!names || !file.holds(names->offset, names->size)) return std::nullopt;
  for (unsigned i = 0; i < elf->section_count; ++i) {
    const auto section = section_at(i);
    if (!section) break;
    if (!file.holds(names->offset + section->name, wanted.size()) ||
        read(names->offset + section->name, wanted.size()) != wanted)
      continue;
    if (file.holds(section->offset, section->size)) return Range{section->offset, section->size};
  }
  return std::nullopt;
}

bool count_images(const ReadAt& read, Range range, FatbinCounts& counts) {
  while (range.size > 0) {
    const auto image = record_at<Image>(read, range);
    if (!image || image->header_size < sizeof(Image) || !range.holds(image->header_size, image->size) ||
        image->arch > 9999)
      return false;
    Arch arch{static_cast<Capability>(image->arch)};
    if ((image->flags & 0x100000U) != 0) arch.suffix = 'a';
    if ((image->flags & 0x200000U) != 0) arch.suffix = 'f';
    if (image->kind == 1) ++counts.ptx[arch];
    if (image->kind == 2) ++counts.sass[arch];
    range = range.after(image->header_size + image->size);
  }
  return true;
}

std::vector<Arch> common(const std::map<Arch, std::size_t>& counts, std::size_t most) {
  std::vector<Arch> archs;
  for (const auto& [arch, count] : counts) {
    if (count * 20 >= most) archs.push_back(arch);
  }
  return archs;
}

}  // namespace

GpuCode FatbinCounts::code() const {
  std::size_t most = 0;
  for (const auto* counts : {&sass, &ptx}) {
    for (const auto& entry : *counts) most = std::max(most, entry.second);
  }
  return {common(sass, most), common(ptx, most)};
}

std::optional<FatbinCounts> read_fatbin(const ReadAt& read, std::uint64_t size) {
  auto range = find_section(read, {0, size});
  if (!range) return std::nullopt;
  FatbinCounts counts;
  while (const auto container = record_at<Container>(read, *range)) {
    std::uint64_t length = 8;  // containers are aligned to this, with zeros between them
    if (container->magic != 0) {
      if (container->magic != container_magic || container->header_size < sizeof(Container) ||
          !range->holds(container->header_size, container->size) ||
          !count_images(read, {range->start + container->header_size, container->size}, counts)) {
        return std::nullopt;
      }
      length = (container->header_size + container->size + 7) / 8 * 8;
    }
    range = range->after(std::min(length, range->size));
  }
  return counts;
}

std::optional<FatbinCounts> read_fatbin(const fs::path& library) {
  const File file = File::open(library);
  return read_fatbin([&](std::uint64_t offset, std::size_t count) { return file.read_at(offset, count); },
                     file.size());
}

}  // namespace envforge::check
