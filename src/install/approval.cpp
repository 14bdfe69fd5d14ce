#include "install/approval.h"

#include <fmt/format.h>

#include <set>

#include "audit/distributions.h"
#include "clients/uv_compile.h"
#include "generation/conda_packages.h"
#include "layout/conda_variables.h"
#include "manifest/harmless.h"
#include "manifest/requirement.h"
#include "os/conventions.h"
#include "workspace/generations.h"

namespace envforge {
namespace {

using build::CodeToApprove;

/// The user has this very file in the environment already.
bool was_installed(const Package& package, const StackJob& job) {
  if (!job.earlier || !job.earlier->has_entry()) return false;
  const Packages before = job.earlier->entry().packages();
  return std::ranges::find(before, package.content_id(), &Package::content_id) != before.end();
}

/// Release 0.1.0 set most variables unasked. Its environments must still be repaired and rebuilt without a
/// question.
StringMap variables_of_first_release(const StackJob& job, const plan::Matrix& matrix) try {
  if (!job.earlier || job.earlier->record().was_forced.has_value()) return {};
  return stored_manifest(*job.earlier, matrix).rows.at(job.earlier->entry().choice.row).env;
} catch (const Error&) {
  return {};
}

/// The user has consented to these with the base, or the administrator who provides it has.
StringMap variables_of_installed_base(const Recipe& recipe, const plan::Matrix& matrix) {
  if (recipe.base.empty()) return {};
  return stored_manifest(Generation(recipe.base), matrix).rows.at(recipe.base_entry.choice.row).env;
}

bool is_on_this_system(const std::string& program) {
  return std::ranges::any_of(Strings{"/usr/bin", "/bin", "/usr/sbin", "/sbin"}, [&](const fs::path& folder) {
    return !on_windows && is_file(folder / program);
  });
}

/// What a package's files would take the place of.
struct Replaced {
  std::set<std::string> essential;  ///< pip, and the programs that every system has
  std::set<std::string> others;

  void add_program(const fs::path& file) {
    const std::string name = on_windows ? lower(file.stem().string()) : file.filename().string();
    if (manifest::is_system_program(name)) {
      essential.insert(name.starts_with("pip") ? "pip" : name);
    } else if (is_on_this_system(name)) {
      others.insert(name);
    }
  }

  [[nodiscard]] CodeToApprove to_approve(const Package& package) const {
    Strings names(essential.begin(), essential.end());
    names.insert(names.end(), others.begin(), others.end());
    return {CodeToApprove::Kind::replacement,
            fmt::format("{} {} ({})", package.name, package.version, package.content_id()),
            join(names, ", ")};
  }
};

void add_wheels(const Commands& commands, const StackJob& job, Supplier& supplier,
                std::vector<CodeToApprove>& code) {
  const lock::Entry& entry = job.recipe.entry;
  const build::IsPublic is_public = public_packages(entry, job.recipe.request(), supplier);
  for (const Package& package : entry.packages()) {
    if (!package.is_python() || package.is_source() || !commands.contains(package.name) ||
        was_installed(package, job))
      continue;
    Replaced replaced;
    for (const std::string& path : commands.at(package.name))
      replaced.add_program(contains(path, "site-packages/") ? "pip" : path);
    const bool is_plain_pip = package.name == "pip" && replaced.essential == std::set<std::string>{"pip"};
    if (replaced.essential.empty() && replaced.others.empty()) continue;
    // The address of a library's own index is never the manifest's choice.
    const bool is_from_maker =
        package.is_from(Registry::library_index) && !job.recipe.request().names_indexes();
    if ((is_plain_pip || replaced.essential.empty()) && (is_from_maker || is_public(package))) continue;
    code.push_back(replaced.to_approve(package));
  }
}

/// conda-forge's programs are what their names say, and a package is never fetched from another channel than
/// the one that the lock names.
void add_conda_packages(const fs::path& stack, const StackJob& job, const Supplier& supplier,
                        std::vector<CodeToApprove>& code) {
  const Packages& packages = job.recipe.entry.interpreter;
  const auto is_foreign = [&](const Package& package) {
    return !package.is_from(Registry::conda_forge) && !was_installed(package, job);
  };
  if (std::ranges::none_of(packages, is_foreign)) return;
  for (const audit::Distribution& installed :
       audit::distributions_in_prefix(supplier.store().files(store::key_of(packages)))) {
    const auto package = std::ranges::find(
        packages, installed.name, [](const Package& each) { return manifest::package_name(each.name); });
    if (package == packages.end() || !is_foreign(*package)) continue;
    Replaced replaced;
    for (const audit::OwnedFile& file : installed.files) {
      const fs::path path = file.path;
      if (path.parent_path().filename() == scripts_folder &&
          present(stack / scripts_folder / path.filename()))
        replaced.add_program(path);
    }
    if (!replaced.essential.empty() || !replaced.others.empty())
      code.push_back(replaced.to_approve(*package));
  }
}

/// Building a stack runs them. As above, only conda-forge's are trusted.
void add_activation_scripts(const StackJob& job, Supplier& supplier, std::vector<CodeToApprove>& code) {
  Packages foreign = job.recipe.entry.interpreter;
  std::erase_if(foreign, [&](const Package& package) {
    return package.is_from(Registry::conda_forge) || was_installed(package, job);
  });
  if (foreign.empty() || job.recipe.request().conda.empty()) return;
  supplier.interpreter(job.recipe.entry.interpreter);
  for (const CondaPackage& installed :
       conda_packages_in(supplier.store().files(store::key_of(job.recipe.entry.interpreter)))) {
    const auto package = std::ranges::find(foreign, installed.name, &Package::name);
    Strings scripts;
    std::ranges::copy_if(installed.files, std::back_inserter(scripts), is_activation_file);
    if (package != foreign.end() && !scripts.empty())
      code.push_back({CodeToApprove::Kind::activation,
                      fmt::format("{} {} ({})", package->name, package->version, package->content_id()),
                      join(scripts, ", ")});
  }
}

}  // namespace

build::IsPublic public_packages(const lock::Entry& entry, const manifest::Request& request,
                                Supplier& supplier) {
  return [&](const Package& package) {
    if (package.is_from(Registry::pypi) && !request.names_indexes()) return true;
    PipProblem problem;
    problem.python = entry.python_series();
    problem.platform = entry.platform;
    problem.interpreter = supplier.interpreter_to_run(entry);
    return is_on_pypi(supplier.clients(), package, problem);
  };
}

std::vector<CodeToApprove> code_to_run(const StackJob& job, const plan::Matrix& matrix, Supplier& supplier) {
  const Recipe& recipe = job.recipe;
  const fs::path project = recipe.source.parent_path();
  std::vector<CodeToApprove> code =
      build::code_in_manifest(recipe.manifest, recipe.entry.choice.row, project, matrix.libraries);
  StringMap in_force = variables_of_first_release(job, matrix);
  in_force.merge(variables_of_installed_base(recipe, matrix));
  std::erase_if(code, [&](const CodeToApprove& each) {
    return each.kind == CodeToApprove::Kind::variable && in_force.contains(each.name) &&
           in_force.at(each.name) == each.text;
  });
  const build::IsPublic is_public = public_packages(recipe.entry, recipe.request(), supplier);
  std::ranges::copy(build::code_in_source_packages(recipe.own_entry(), matrix, project,
                                                   [&](const Package& package) {
                                                     return was_installed(package, job) || is_public(package);
                                                   }),
                    std::back_inserter(code));
  add_activation_scripts(job, supplier, code);
  return code;
}

std::vector<CodeToApprove> replacements_in(const GenerationBuilder& stack, const StackJob& job,
                                           Supplier& supplier) {
  std::vector<CodeToApprove> code;
  add_wheels(stack.commands(), job, supplier, code);
  add_conda_packages(stack.root(), job, supplier, code);
  return code;
}

}  // namespace envforge
