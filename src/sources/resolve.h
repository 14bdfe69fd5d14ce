// Turns a planned stack into exact files.
#pragma once

#include "plan/candidate.h"
#include "sources/supplier.h"

namespace envforge::sources {

struct ResolveOptions {
  Platform platform;
  bool allow_build = false;
  const lock::Entry* previous = nullptr;  ///< its Python packages keep their versions where they can
  bool keep_interpreter = false;          ///< `previous` was resolved from the same `python` and `conda` keys
};

/// The entry's stack is that of `choice`, corrected where a framework's real wheels differ from the tables.
lock::Entry resolve(Supplier& supplier, const plan::Matrix& matrix, const manifest::Request& request,
                    const Choice& choice, const ResolveOptions& options);

/// Returns a hash of everything that resolving depends on. Locks store it, so it must never change.
std::string inputs_digest(const manifest::Request& request, const Stack& stack);

}  // namespace envforge::sources
