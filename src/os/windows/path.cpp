#include "os/windows/path.h"

#include "os/windows/win32.h"

namespace envforge {
namespace {

std::filesystem::path standard(const WindowsPath& path) {
  return win32::wide(path.native());
}

}  // namespace

WindowsPath::WindowsPath(std::string text) : text_(std::move(text)) {
  std::ranges::replace(text_, '\\', '/');
}

std::size_t WindowsPath::root_size() const {
  if (text_.size() > 2 && is_letter(text_[0]) && text_[1] == ':' && text_[2] == '/') return 3;
  if (!text_.starts_with("//")) return text_.starts_with('/') ? 1 : 0;
  // The server and the share together are the root.
  const auto share = text_.find('/', 2);
  const auto end = share == std::string::npos ? share : text_.find('/', share + 1);
  return end == std::string::npos ? text_.size() : end + 1;
}

WindowsPath WindowsPath::parent_path() const {
  const auto slash = text_.rfind('/');
  const auto last = slash == std::string::npos ? slash : text_.find_last_not_of('/', slash);
  return text_.substr(0, std::max(last + 1, root_size()));
}

WindowsPath WindowsPath::filename() const {
  return text_.substr(std::max(text_.rfind('/') + 1, root_size()));
}

WindowsPath WindowsPath::stem() const {
  const std::string name = filename();
  const auto dot = name.rfind('.');
  return dot == 0 || name == ".." ? name : name.substr(0, dot);
}

WindowsPath WindowsPath::extension() const {
  return filename().text_.substr(stem().text_.size());
}

WindowsPath WindowsPath::lexically_normal() const {
  if (!is_absolute()) return win32::narrow(standard(*this).lexically_normal().native());
  const std::wstring below_root = standard("/" / relative_path()).lexically_normal().native();
  return text_.substr(0, root_size()) + win32::narrow(below_root.substr(1));
}

WindowsPath WindowsPath::lexically_relative(const WindowsPath& base) const {
  // The standard class would tell c:/users from C:/Users.
  const std::string start = (base / "").text_;
  const WindowsPath same_case =
      lower(text_).starts_with(lower(start)) ? start + text_.substr(start.size()) : text_;
  return win32::narrow(standard(same_case).lexically_relative(standard(base)).native());
}

WindowsPath& WindowsPath::operator/=(const WindowsPath& more) {
  if (more.is_absolute() || empty()) return *this = more;
  if (!text_.ends_with('/')) text_ += '/';
  text_ += more.text_;
  return *this;
}

std::weak_ordering WindowsPath::compare(const WindowsPath& other) const {
  return lower(text_) <=> lower(other.text_);
}

}  // namespace envforge
