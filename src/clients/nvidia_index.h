#pragma once

#include <map>

#include "model/package.h"
#include "model/platform.h"
#include "plan/matrix.h"

namespace envforge {

/// One of NVIDIA's redistrib_*.json files: the archives that it lists for one platform.
class NvidiaIndex {
 public:
  /// `product` is cuda or cudnn; `file` names the text in errors.
  NvidiaIndex(std::string_view text, const std::string& product, const Platform& platform,
              const std::string& file);

  /// cuDNN has an archive for each CUDA major version; CUDA's own components have one.
  [[nodiscard]] std::optional<Package> find(const std::string& component, unsigned cuda_major) const;

 private:
  std::map<std::pair<std::string, unsigned>, Package>
      archives_;  ///< major version 0 means that the archive is for any CUDA
};

/// Returns the paths of NVIDIA's index files for a release, in the order in which to try them.
Strings cuda_index_paths(const Version& cuda, const plan::CudaRow& releases);
Strings cudnn_index_paths(const Version& cudnn);

}  // namespace envforge
