#include "project/places.h"

namespace envforge::project {
namespace {

void add_once(Strings& list, const std::string& item) {
  if (!item.empty() && !has(list, item)) list.push_back(item);
}

}  // namespace

void Places::add_index(const std::string& address) {
  add_once(in_order_, address);
  add_once(install_.indexes, address);
}

void Places::add_find_links(const std::string& address) {
  add_once(find_links_, address);
  install_.has_links = true;
}

void Places::replace_pypi(const std::string& address, bool lasts) {
  add_once(in_order_, address);
  // Where a second one takes the place of the first, both may still be private.
  add_once(install_.indexes, std::exchange(install_.default_index, address));
  if (lasts) lasting_default_ = address;
}

void Places::bind(const std::string& name, const std::string& address) {
  if (address.empty()) return add_once(bound_to_pypi_, name);
  add_once(in_order_, address);
  bound_.emplace(name, address);
}

void Places::end_install(const manifest::Requirements& asked) {
  Install install = std::exchange(install_, {});
  if (install.default_index.empty()) install.default_index = lasting_default_;
  if (!install.has_no_index) {
    for (const std::string& address : install.indexes) add_once(extra_, address);
    add_once(defaults_, install.default_index);
  }
  // A command that only raises pip says nothing of where the project's packages are.
  const auto is_tool = [](const manifest::Requirement& each) {
    return has({"pip", "setuptools", "wheel", "uv"}, each.name);
  };
  if (std::ranges::all_of(asked, is_tool)) return;
  if (install.names_pypi && !(install.has_no_index && install.has_links)) {
    is_pypi_named_ = true;
  } else {
    (install.has_no_index || !install.default_index.empty() ? is_pypi_replaced_ : is_pypi_implied_) = true;
  }
  const bool has_one_index = !install.default_index.empty() && !install.has_no_index && !install.names_pypi &&
                             !install.has_links && extra_.empty();
  for (const manifest::Requirement& each : has_one_index ? asked : manifest::Requirements()) {
    if (each.location.empty() && !is_tool(each))
      installed_without_pypi_.emplace(each.name, install.default_index);
  }
}

void Places::merge(const Places& other) {
  is_pypi_implied_ =
      !is_without_pypi() && !other.is_without_pypi() && (is_pypi_implied_ || other.is_pypi_implied_);
  is_pypi_replaced_ = is_pypi_replaced_ || other.is_pypi_replaced_;
  is_pypi_named_ = is_pypi_named_ || other.is_pypi_named_;
  for (const auto list : {&Places::in_order_, &Places::extra_, &Places::defaults_, &Places::find_links_,
                          &Places::bound_to_pypi_}) {
    for (const std::string& item : other.*list) add_once(this->*list, item);
  }
  for (const auto map : {&Places::bound_, &Places::installed_without_pypi_})
    (this->*map).insert((other.*map).begin(), (other.*map).end());
}

Strings Places::indexes() const {
  Strings all = extra_;
  std::erase_if(all, [&](const std::string& address) { return has(defaults_, address); });
  append(all, defaults_);
  return all;
}

StringMap Places::bound() const {
  StringMap all = bound_;
  if (!is_without_pypi()) all.insert(installed_without_pypi_.begin(), installed_without_pypi_.end());
  return all;
}

Places Places::of_first_release() const {
  Places older;
  older.extra_ = older.in_order_ = in_order_;
  older.find_links_ = find_links_;
  return older;
}

Strings Places::remove_credentials() {
  Strings changed;
  const auto clean = [&](std::string& address) {
    if (redact(address) != address) add_once(changed, address = redact(address));
  };
  for (Strings* list : {&in_order_, &extra_, &defaults_, &find_links_}) std::ranges::for_each(*list, clean);
  for (StringMap* map : {&bound_, &installed_without_pypi_}) {
    for (auto& each : *map) clean(each.second);
  }
  return changed;
}

}  // namespace envforge::project
