#pragma once

#include <set>

#include "activate/launch.h"
#include "generation/generation.h"
#include "image/layer.h"

namespace envforge::image {

constexpr const char* environment_folder = "/opt/envforge/env";
constexpr const char* project_folder = "/opt/envforge/project";

struct Source {
  Generation stack;
  fs::path interpreter;  ///< its folder in the store; this and the next may be empty
  fs::path compiler;
  std::set<std::string> framework;  ///< the names of the packages that make up the framework
  Strings shareable_variables{};    ///< those of the manifest that hold no secret
};

struct EnvironmentLayers {
  std::vector<Layer> layers;  ///< those that change least often come first
  Relocation relocation;
  activate::Launch launch;
};

/// The files that envforge has installed in the stack and its bases, as one environment at fixed paths.
EnvironmentLayers layers_of(const Source& source);

}  // namespace envforge::image
