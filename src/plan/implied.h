// What a request means beyond what its keys say outright.
#pragma once

#include "plan/matrix.h"

namespace envforge::plan {

/// Whether an item under `pip` installs a framework without its GPU code.
bool is_cpu_build(const Matrix& matrix, const manifest::Requirement& item);

/// Returns the request as it is planned and resolved:
/// - well-known wrong names under `pip` are corrected;
/// - a framework's own package under `pip`, or one that needs it, adds that framework;
/// - overrides, constraints and pinned companions narrow the framework's version.
/// An installed stack, `previous`, keeps its framework, or its lack of one.
manifest::Request with_implied(const Matrix& matrix, manifest::Request request,
                               const Stack* previous = nullptr);

/// Says what with_implied has done to the request, in sentences.
Strings describe_implied(const Matrix& matrix, const manifest::Request& request);

}  // namespace envforge::plan
