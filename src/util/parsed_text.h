#pragma once

#include <mutex>
#include <optional>
#include <string>

namespace envforge {

/// Keeps what a text was last parsed into. A file is still read each time, so a change to it is never missed.
template <class Value>
class ParsedText {
 public:
  template <class Parse>
  Value get(std::string text, const Parse& parse) {
    const std::lock_guard lock(mutex_);
    if (!value_ || text != text_) {
      value_ = parse(text);
      text_ = std::move(text);
    }
    return *value_;
  }

 private:
  std::mutex mutex_;
  std::string text_;
  std::optional<Value> value_;
};

}  // namespace envforge
