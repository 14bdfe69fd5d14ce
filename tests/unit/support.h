#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <random>

#include "cli/exit.h"
#include "plan/planner.h"

namespace envforge::test {

inline const plan::Matrix& matrix() {
  static const plan::Matrix built_in = plan::builtin_matrix();
  return built_in;
}

inline manifest::Manifest read(const std::string& text) {
  return manifest::parse_manifest(text, "m.yaml", matrix().vocabulary());
}

/// "exit status, message | fix" of the Error that `action` throws.
inline std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return std::to_string(static_cast<int>(cli::exit_for(error))) + ", " + error.what() + " | " + error.fix();
  }
  return "no error";
}

inline host::Host machine(const std::string& driver, const Strings& gpus) {
  host::Host host;
  host.driver = Version::leading(driver);
  host.wsl2 = driver.ends_with("wsl2");
  for (const std::string& name : gpus) host.gpus.push_back(matrix().gpus.find(name).value());
  return host;
}

template <class Item>
const Item& any_of(const std::vector<Item>& items, std::mt19937& random) {
  return items[random() % items.size()];
}

}  // namespace envforge::test

#define CHECK_HAS(text, part)                              \
  do {                                                     \
    const std::string whole = (text);                      \
    CHECK_MESSAGE(envforge::contains(whole, part), whole); \
  } while (false)
