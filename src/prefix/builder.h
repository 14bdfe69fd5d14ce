#pragma once

#include "activate/launch.h"
#include "plan/matrix.h"
#include "prefix/generation.h"
#include "prefix/recipe.h"
#include "prefix/venv.h"
#include "store/store.h"

namespace envforge::prefix {

/// Fills a new generation from the store. It uses no network. Call its functions in the order that they have
/// here.
class GenerationBuilder {
 public:
  GenerationBuilder(const Generation& generation, const Recipe& recipe, const store::Store& store)
      : generation_(generation), root_(generation.root()), recipe_(recipe), store_(store) {}

  [[nodiscard]] const fs::path& root() const { return root_; }

  /// Makes an empty venv, and returns its Python. The store must have the interpreter.
  fs::path create_venv();
  /// Hashes the files that are there so far. Doing that while the store is still being filled saves time
  /// later.
  void hash_files(ThreadPool& pool);

  /// Fills cuda/, and puts NVIDIA's wheels into the venv. The store must have every package by now.
  void link_packages(const plan::Matrix& matrix);
  /// The variables with which a source package finds CUDA and its compiler.
  [[nodiscard]] Environ compiler_variables() const;

  /// Writes the launcher, the activation scripts and the records. The generation can then run programs.
  void make_runnable();
  /// Records every file, for `verify`. Set `was_built_in` if a build script has run in the generation.
  void write_listing(bool was_built_in, ThreadPool& pool);

 private:
  const Generation& generation_;
  const fs::path& root_;
  const Recipe& recipe_;
  const store::Store& store_;
  std::optional<Venv> venv_;
  std::vector<activate::Variable> toolchain_variables_;
  Listing hashed_;
};

}  // namespace envforge::prefix
