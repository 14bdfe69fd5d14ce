#pragma once

#include "image/layer.h"
#include "util/version.h"

namespace envforge::image {

/// Compiles the layer's Python modules with the interpreter `python`, into the new folder `work`, and adds
/// the results to the layer.
void add_bytecode(Layer& layer, const fs::path& python, const Version& version, const fs::path& work);

}  // namespace envforge::image
