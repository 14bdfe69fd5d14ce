#pragma once

#include "image/layer.h"
#include "model/platform.h"
#include "os/process.h"
#include "os/thread_pool.h"
#include "util/reporter.h"

namespace envforge::image {

struct Image {
  std::string name;
  std::string description;
  Platform platform;
  Environ variables;
  std::string working_folder;
  std::vector<Layer> layers;
  Relocation relocation;
};

/// Writes a tar of an OCI layout, which `docker load` reads too. Returns the image's digest.
std::string write_image(const Image& image, File& output, ThreadPool& pool, Reporter& reporter);

bool looks_like_image(const fs::path& file);

}  // namespace envforge::image
