// Where each source's files go in cuda/, which has NVIDIA's usual layout whatever the source.
#pragma once

#include "home/listing.h"
#include "lock/lock.h"

namespace envforge::prefix {

/// A package as it lies in the store.
struct Unpacked {
  lock::Package package;
  fs::path folder;
  Listing listing;
};

struct Placement {
  fs::path from;  ///< empty for a link
  FileRecord record;
};

/// By path in the generation.
using Layout = std::map<std::string, Placement>;

/// cuda/ and licenses/. Where packages have the same path, the first wins, and wheels come last.
Layout lay_out_cuda(std::vector<Unpacked> packages, const Version& cudnn, bool toolchain);

}  // namespace envforge::prefix
