// The system that this program is compiled for. Code tests `on_windows` with a plain `if`, so that every
// build compiles both ways.
#pragma once

namespace envforge {

#ifdef _WIN32
constexpr bool on_windows = true;
#else
constexpr bool on_windows = false;
#endif

}  // namespace envforge
