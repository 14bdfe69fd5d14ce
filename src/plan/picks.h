// The versions of each part of a stack that a request allows, before they are combined.
#pragma once

#include "plan/matrix.h"

namespace envforge::plan {

template <class Row>
struct Pick {
  const Row* row;
  Version version;
};

std::vector<Pick<CudaRow>> cuda_picks(const Matrix& matrix, const VersionSpec& spec);
std::vector<Pick<CudnnRow>> cudnn_picks(const Matrix& matrix, const manifest::Request& request);
/// The best release of each row of the tables. With `every_release`, the earlier ones of a row are there too.
std::vector<Pick<LibraryRow>> framework_picks(const Matrix& matrix, const manifest::Request& request,
                                              const manifest::Framework& framework, bool every_release);
/// The best Python that both the request and `supported` allow. It is empty if there is none.
Version python_pick(const Matrix& matrix, const manifest::Request& request, const VersionSpec& supported);

}  // namespace envforge::plan
