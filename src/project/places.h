// Where a project's installer would look for its Python packages.
#pragma once

#include <utility>

#include "manifest/requirement.h"

namespace envforge::project {

/// The addresses in here have been checked, and none of them is PyPI's or a framework's.
class Places {
 public:
  void add_index(const std::string& address);
  void add_find_links(const std::string& address);
  /// An index takes PyPI's place for this install. With `lasts`, it does so for the later ones too.
  void replace_pypi(const std::string& address, bool lasts);
  /// This install may use no index at all.
  void forbid_indexes() { install_.has_no_index = true; }
  /// This install names PyPI itself, or a framework's index, for which envforge uses PyPI too.
  void name_pypi() { install_.names_pypi = true; }
  /// The package comes only from this index. An empty address stands for PyPI.
  void bind(const std::string& name, const std::string& address);
  /// An install command, or a file, has ended. `asked` is what it asks for.
  void end_install(const manifest::Requirements& asked);
  /// Something that pip does not install, such as a base image's framework, has to come from PyPI.
  void need_pypi() { is_pypi_named_ = true; }
  /// Adds those of another file, whose options hold for both.
  void merge(const Places& other);

  /// In the order of searching. One that replaces PyPI is often a copy of it, so it comes last.
  [[nodiscard]] Strings indexes() const;
  [[nodiscard]] const Strings& find_links() const { return find_links_; }
  [[nodiscard]] StringMap bound() const;
  [[nodiscard]] bool is_without_pypi() const {
    return is_pypi_replaced_ && !is_pypi_named_ && !is_pypi_implied_;
  }
  /// The packages that are bound to PyPI, although it is left out.
  [[nodiscard]] Strings from_pypi() const { return is_without_pypi() ? bound_to_pypi_ : Strings(); }
  [[nodiscard]] bool empty() const { return in_order_.empty() && find_links_.empty() && !is_without_pypi(); }

  /// As release 0.1.0 understood them: each index is one more beside PyPI.
  [[nodiscard]] Places of_first_release() const;
  /// Takes the passwords out, and returns the addresses that had one.
  Strings remove_credentials();

 private:
  struct Install {
    Strings indexes{};
    std::string default_index{};
    bool has_links = false;
    bool has_no_index = false;
    bool names_pypi = false;
  };

  Install install_;
  std::string lasting_default_;
  Strings in_order_;  ///< every index, as it first appeared
  Strings extra_;
  Strings defaults_;
  Strings find_links_;
  StringMap bound_;
  StringMap installed_without_pypi_;  ///< the packages whose install had only one index, each with that
  Strings bound_to_pypi_;
  bool is_pypi_replaced_ = false;  ///< by some install
  bool is_pypi_named_ = false;
  bool is_pypi_implied_ = false;  ///< some install has nothing in its place
};

}  // namespace envforge::project
