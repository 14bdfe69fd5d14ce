#pragma once

#include <compare>
#include <filesystem>
#include <string>
#include <vector>

namespace envforge {

/// A path that is UTF-8 text with forward slashes, as on Linux and in locks, listings and archives. The
/// standard class has UTF-16 and backslashes on Windows, so every use of it would need a conversion. This one
/// offers the same functions, and leaves the hard ones to it.
class WindowsPath {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  WindowsPath() = default;
  WindowsPath(std::string text);
  WindowsPath(std::string_view text) : WindowsPath(std::string(text)) {}
  WindowsPath(const char* text) : WindowsPath(std::string(text)) {}
  operator std::string() const { return text_; }
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] std::string string() const { return text_; }
  [[nodiscard]] const std::string& native() const { return text_; }
  [[nodiscard]] const char* c_str() const { return text_.c_str(); }
  [[nodiscard]] bool empty() const { return text_.empty(); }
  void clear() { text_.clear(); }

  /// It is true for C:/x, //server/share and /x.
  [[nodiscard]] bool is_absolute() const { return root_size() > 0; }
  [[nodiscard]] bool has_parent_path() const { return !parent_path().empty(); }
  [[nodiscard]] bool has_relative_path() const { return text_.size() > root_size(); }
  [[nodiscard]] WindowsPath relative_path() const { return text_.substr(root_size()); }
  [[nodiscard]] WindowsPath parent_path() const;
  [[nodiscard]] WindowsPath filename() const;
  [[nodiscard]] WindowsPath stem() const;
  [[nodiscard]] WindowsPath extension() const;
  [[nodiscard]] WindowsPath lexically_normal() const;
  [[nodiscard]] WindowsPath lexically_relative(const WindowsPath& base) const;
  WindowsPath& replace_filename(const WindowsPath& name) { return *this = parent_path() / name; }
  WindowsPath& replace_extension(const WindowsPath& ending) {
    return replace_filename(stem().text_ + ending.text_);
  }

  WindowsPath& operator/=(const WindowsPath& more);
  WindowsPath& operator+=(const std::string& more) { return *this = text_ + more; }
  friend WindowsPath operator/(WindowsPath path, const WindowsPath& more) { return path /= more; }
  /// Names ignore case.
  friend std::weak_ordering operator<=>(const WindowsPath& a, const WindowsPath& b) { return a.compare(b); }
  friend bool operator==(const WindowsPath& a, const WindowsPath& b) { return std::is_eq(a.compare(b)); }

 private:
  [[nodiscard]] std::size_t root_size() const;
  [[nodiscard]] std::weak_ordering compare(const WindowsPath& other) const;

  std::string text_;
};

}  // namespace envforge
