#pragma once

#include "image/layer.h"
#include "supply/supplier.h"

namespace envforge::image {

/// glibc, the C++ library, bash and the basic commands, from fixed builds of conda-forge. They are fetched
/// into the store once.
Layer base_system(Supplier& supplier, const Platform& platform);

}  // namespace envforge::image
