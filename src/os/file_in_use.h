#pragma once

#include "util/error.h"

namespace envforge {

/// Windows has refused to delete a file, as it does while a program has a DLL loaded under any of its names.
/// All the rest of the tree has been deleted.
class FileInUse : public Error {
 public:
  explicit FileInUse(const Error& error) : Error(error) {}
};

}  // namespace envforge
