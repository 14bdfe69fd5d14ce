#include "binary/fatbin.h"

#include <fmt/format.h>

#include <algorithm>

namespace envforge::binary {
namespace {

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
  std::uint16_t isa_minor;
  std::uint16_t isa_major;
  std::uint32_t arch;
  std::uint64_t unused_3;
  std::uint64_t flags;
};

constexpr std::uint32_t container_magic = 0xBA55ED50;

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
    // PTX 7.0 came with CUDA 11.0, and since then the two have been numbered in step.
    if (image->kind == 1 && image->isa_major >= 7 && image->isa_major < 20 && image->isa_minor < 20)
      counts.ptx_cuda =
          std::max(counts.ptx_cuda, Version(fmt::format("{}.{}", image->isa_major + 4, image->isa_minor)));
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

std::optional<FatbinCounts> read_fatbin(const ReadAt& read, const Headers& headers) {
  if (!headers.sections.contains(fatbin_section)) return std::nullopt;
  Range range = headers.sections.at(fatbin_section);
  FatbinCounts counts;
  while (const auto container = record_at<Container>(read, range)) {
    std::uint64_t length = 8;  // containers are aligned to this, with zeros between them
    if (container->magic != 0) {
      if (container->magic != container_magic || container->header_size < sizeof(Container) ||
          !range.holds(container->header_size, container->size) ||
          !count_images(read, {range.start + container->header_size, container->size}, counts)) {
        return std::nullopt;
      }
      length = (container->header_size + container->size + 7) / 8 * 8;
    }
    range = range.after(std::min(length, range.size));
  }
  return counts;
}

std::optional<FatbinCounts> read_fatbin(const fs::path& library) {
  const File file = File::open(library);
  return read_fatbin(reader_of(file), read_headers(reader_of(file), file.size()));
}

FatbinCounts read_generated_kernels(const ReadAt& read, const Headers& headers) {
  FatbinCounts counts;
  const auto constants = headers.sections.find(".rodata");
  if (constants == headers.sections.end()) return counts;
  // The magic number, the version and the header's size.
  constexpr std::string_view mark("\x50\xed\x55\xba\x01\x00\x10\x00", 8);
  constexpr std::size_t step = 1U << 16U;
  const std::boyer_moore_horspool_searcher searcher(mark.begin(), mark.end());
  for (Range range = constants->second; range.size > sizeof(Container);) {
    const std::string bytes = read(range.start, std::min<std::uint64_t>(step + mark.size(), range.size));
    const auto found = std::search(bytes.begin(), bytes.end(), searcher);
    if (found == bytes.end()) {
      range = range.after(std::min<std::uint64_t>(step, range.size));
      continue;
    }
    range = range.after(static_cast<std::uint64_t>(found - bytes.begin()));
    const auto container = record_at<Container>(read, range);
    const bool is_whole = container && range.holds(sizeof(Container), container->size);
    // Bytes that only look like a container add nothing.
    if (FatbinCounts more = counts;
        is_whole && count_images(read, {range.start + sizeof(Container), container->size}, more))
      counts = std::move(more);
    range = range.after(is_whole ? sizeof(Container) + container->size : mark.size());
  }
  return counts;
}

}  // namespace envforge::binary
