#pragma once

#include "workspace/hosts.h"
#include "workspace/workspace.h"

namespace envforge {

struct MatrixTable {
  std::string name;
  std::vector<Strings> rows;  ///< the first is the heading
};

/// The matrix's table with this name, or all of them if `name` is empty. `filter` is a range of versions, or
/// part of a GPU's name. If hosts are described, only the rows that fit them are kept.
std::vector<MatrixTable> matrix_tables(Workspace& workspace, const std::string& name,
                                       const std::string& filter, const HostOptions& hosts);

}  // namespace envforge
