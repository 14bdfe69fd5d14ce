// Prints what the fatbin reader counts in a library, for comparison with cuobjdump.
#include <fmt/format.h>

#include "binary/fatbin.h"

int main(int argc, char** argv) try {
  const auto counts = argc == 2 ? envforge::binary::read_fatbin(argv[1]) : std::nullopt;
  if (!counts) return 1;
  for (const auto& [arch, count] : counts->sass) fmt::print("sass {} {}\n", arch.capability, count);
  for (const auto& [arch, count] : counts->ptx) fmt::print("ptx {} {}\n", arch.capability, count);
  return 0;
} catch (...) {
  return 1;
}
