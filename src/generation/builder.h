#pragma once

#include "activate/launch.h"
#include "generation/generation.h"
#include "generation/recipe.h"
#include "generation/wheels.h"
#include "layout/venv.h"
#include "plan/matrix.h"
#include "store/store.h"

namespace envforge {

/// Fills a new generation from the store. It uses no network. Call its functions in the order that they have
/// here.
class GenerationBuilder {
 public:
  /// It shares its editable files with `relatives`, which must be stacks of the same environment.
  GenerationBuilder(const Generation& generation, const Recipe& recipe, const store::Store& store,
                    const std::vector<Generation>& relatives = {})
      : generation_(generation),
        root_(generation.root()),
        recipe_(recipe),
        store_(store),
        files_(root_, relatives) {}

  [[nodiscard]] const fs::path& root() const { return root_; }

  /// Fills cuda/, and makes the venv with NVIDIA's wheels and `wheels` in it. The store must have every
  /// package. `project` is the folder that the manifest's paths start at.
  void link_packages(const plan::Matrix& matrix, const Packages& wheels, const fs::path& project,
                     ThreadPool& pool);
  /// Installs more wheels that the store has.
  void link_wheels(const Packages& wheels, const fs::path& project, ThreadPool& pool);
  /// Takes over the bytecode that these generations have for the same files.
  void share_bytecode(const std::vector<Generation>& donors, ThreadPool& pool) const;

  [[nodiscard]] const Commands& commands() const { return commands_; }
  /// The variables with which a source package finds CUDA and its compiler.
  [[nodiscard]] Environ compiler_variables() const;

  /// Adds conda's packages, and writes the launcher, the activation scripts and the records. The generation
  /// can then run programs.
  void make_runnable(Reporter& reporter);
  /// Records every file, for `verify`. Set `was_built_in` if a build script has run in the generation.
  void write_listing(bool was_built_in, ThreadPool& pool);

 private:
  void take(PlacedWheels placed);
  /// Returns the variables that their activation scripts set.
  std::vector<activate::Variable> add_conda_packages(Reporter& reporter);

  const Generation& generation_;
  const fs::path& root_;
  const Recipe& recipe_;
  const store::Store& store_;
  FilePlacer files_;
  std::optional<Venv> venv_;
  std::vector<activate::Variable> toolchain_variables_;
  std::vector<activate::Variable> base_variables_;
  Commands commands_;
  Listing hashed_;
  Strings written_;  ///< the files of packages that `hashed_` lacks
};

}  // namespace envforge
