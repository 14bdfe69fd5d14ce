// What the words after `add`, `drop` and `update` mean for a project.
#pragma once

#include "generation/contents.h"
#include "locking/relocking.h"
#include "manifest/editor.h"

namespace envforge {

struct PackageEdit {
  enum class Kind { add, drop, update, amend };
  Kind kind;
  Strings packages;  ///< as they were typed
  bool from_conda = false;
  std::vector<manifest::Amendment> amendments{};  ///< what the trial has found, in place of `packages`
};

/// A project before the edit.
struct ProjectState {
  fs::path path;
  std::string bytes;
  manifest::Manifest manifest;
  lock::Lock lock;
  std::vector<PackageChange> by_hand;
};

struct PlannedEdit {
  std::string manifest_text;
  Strings edits{};
  RelockOptions relocking{};
  Strings dropped_by_hand{};
};

PlannedEdit plan_edit(const PackageEdit& edit, const ProjectState& project, const plan::Matrix& matrix);

}  // namespace envforge
