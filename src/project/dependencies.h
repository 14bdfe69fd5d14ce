// What a project's files ask for, in one form for every format. Reading them runs nothing.
#pragma once

#include "manifest/requirement.h"
#include "manifest/tasks.h"
#include "os/files.h"
#include "project/names.h"
#include "project/places.h"
#include "util/date.h"

namespace envforge::project {

/// What a container's base image brings. Each field is empty if its name and tag do not say.
struct BaseImage {
  std::string package;  ///< its framework's name on PyPI
  std::string version;
  std::string cuda;
  std::string cudnn;
  std::string python;
};

/// The project takes packages from a place that cannot be used. Without it, their names would be looked for
/// on PyPI.
struct UnusablePlace : Error {
  explicit UnusablePlace(const Error& error) : Error(error) {}
};

/// Paths in here are absolute. The functions that add something check it, and name it under `left` if it
/// cannot be carried.
struct Dependencies {
  std::string name;
  std::string python;  ///< versions as pip writes them, such as >=3.10
  manifest::Requirements pip;
  manifest::Requirements constraints;
  manifest::Requirements overrides;
  std::map<std::string, Strings> hashes;  ///< as in a manifest
  Strings conda;
  Strings channels;  ///< with conda-forge in its place, if the project names it
  Places places;
  StringMap build_tools;  ///< those of its folders that are to come from a place of their own, each with that
  StringMap variables;
  BaseImage image;
  std::string index_cuda;  ///< from the address of a framework's index, or from a channel's label
  std::string asked_cuda;  ///< from an option that says nothing else
  Strings extras;          ///< the extras and dependency groups that the files offer
  Strings left;            ///< what was not carried, each with the reason
  Strings included;        ///< the further files that were read, or looked for
  Names names;
  std::map<std::string, Version> preferred;       ///< as in a manifest
  std::map<std::string, Strings> build_switches;  ///< as in a manifest
  manifest::Tasks tasks;
  std::optional<Date> as_of{};
  bool is_complete =
      false;  ///< the code needs nothing else: no CUDA, unless a package does, and perhaps only Python
  bool reads_as_released = false;  ///< see Reading
  bool guesses_names = false;      ///< see Reading

  void leave(std::string_view what, std::string_view why);
  /// Gives nothing if the text is no requirement, or names a path that does not exist. A path starts at
  /// `folder`.
  std::optional<manifest::Requirement> read_requirement(std::string text, const fs::path& folder);
  void add_requirement(const std::string& text, const fs::path& folder);
  void add_constraint(const std::string& text);
  /// Each hash is ALGORITHM:DIGITS.
  void add_hashes(const manifest::Requirement& requirement, const Strings& written);
  void add_conda(std::string spec, const fs::path& folder);
  void add_channel(const std::string& channel, const fs::path& folder);
  void add_index(const std::string& address, const fs::path& folder);
  void add_find_links(const std::string& address, const fs::path& folder);
  void replace_pypi(const std::string& address, const fs::path& folder, bool lasts = false);
  void bind(const std::string& package, const std::string& address, const fs::path& folder);
  void add_variable(const std::string& variable, const std::string& value);
  /// Takes out the variables that hold a secret, or one of `known`.
  void leave_secret_variables(const Strings& known = {});
  /// Takes the passwords out of every address.
  void leave_credentials();

  [[nodiscard]] bool is_pypi(const std::string& address) const;
  [[nodiscard]] bool is_framework_index(const std::string& address) const;
  [[nodiscard]] bool has_own_channels() const {
    return !channels.empty() && channels != Strings{"conda-forge"};
  }
  [[nodiscard]] bool has_packages() const { return !pip.empty() || !conda.empty() || !image.package.empty(); }
};

/// Reads a file that another file includes. If that fails, it is named under `left`, and the result is empty.
std::optional<std::string> read_included(const fs::path& file, Dependencies& found);

}  // namespace envforge::project
