#pragma once

#include "doctor/places.h"

namespace envforge::doctor {

/// One page with no script and no link: the verdict, the user's lines, charts of the GPU and the CPU, and a
/// flame graph.
std::string watch_page(const Observation& seen, const WatchVerdict& verdict, const Places& places,
                       const Stacks& stacks);

}  // namespace envforge::doctor
