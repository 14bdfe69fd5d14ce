// Which of several wheels that fit a machine is the best, by the order of tags in pypa/packaging.
#pragma once

#include "util/text.h"
#include "util/version.h"

namespace envforge {

/// The larger is the better. The fields count in this order.
struct WheelRank {
  bool is_for_one_platform = false;
  int python_kind = 0;
  int python_minor = 0;
  Version glibc{};
  std::optional<std::uint64_t> build_number{};
  std::string rest_of_build{};

  auto operator<=>(const WheelRank&) const = default;
};

WheelRank rank_of_wheel(const std::string& file_name);

}  // namespace envforge
