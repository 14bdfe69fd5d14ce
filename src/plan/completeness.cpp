#include "plan/completeness.h"

#include <fmt/format.h>

#include "manifest/hashes.h"
#include "manifest/requirement.h"

namespace envforge::plan {
namespace {

bool is_in_archives(const lock::Entry& entry, const std::string& part) {
  return has({"nvidia", "conda-forge"}, value_of(entry.sources, part));
}

void add_missing_cuda(const lock::Entry& entry, const Strings& names, const Matrix& matrix, bool has_counts,
                      Strings& missing) {
  if ((is_in_archives(entry, "cuda") && entry.cuda.empty()) || (!has_counts && names.empty()))
    return missing.push_back("CUDA");
  if (is_in_archives(entry, "cudnn") && !contains(join(names, " "), "cudnn")) missing.emplace_back("cuDNN");
  // Up to CUDA 11, conda-forge has one package for all the components.
  if (has_counts || value_of(entry.sources, "cuda").empty() || has(names, "cudatoolkit")) return;
  for (const Component& part : matrix.components) {
    const auto provides_it = [&](const std::string& name) {
      return name == manifest::package_name(part.nvidia) || name == part.conda ||
             name.starts_with(part.wheel);
    };
    if (part.by_default && has(entry.components, part.name) && std::ranges::none_of(names, provides_it))
      missing.push_back(part.name);
  }
}

void add_missing_python(const lock::Entry& entry, const Strings& names, const Matrix& matrix,
                        const manifest::Request& request, Strings& missing) {
  Strings wanted{"pip", "setuptools", "wheel"};
  for (manifest::Requirement& item : manifest::parse_requirements(request.pip)) {
    if (item.location.empty() && matrix.facts().wrong_names.contains(item.name))
      item.name = matrix.facts().wrong_names.at(item.name);
    // A marker may rule a package out, and a GPU package may be locked under the name of one of its builds.
    if (item.marker.empty() && !item.name.empty() && matrix.gpu_packages().find(item.name) == nullptr &&
        !matrix.libraries.has_package(item.name) && !item.name.starts_with("nvidia-"))
      wanted.push_back(item.name);
  }
  for (const std::string& name : wanted) {
    // conda brings its own pip, which the environment does not see.
    const bool is_there = has({"pip", "setuptools", "wheel"}, name)
                              ? std::ranges::find(entry.python, name, &Package::name) != entry.python.end()
                              : has(names, name);
    if (!is_there && !has(missing, name)) missing.push_back(name);
  }
  for (const StackLibrary& library : entry.choice.stack.libraries) {
    const Strings& packages = matrix.libraries.at(library.id).packages;
    if (std::ranges::find_first_of(names, packages) == names.end()) missing.push_back(library.title);
  }
}

}  // namespace

std::string find_wrong_hash(const std::vector<lock::Entry>& entries, const manifest::Manifest& manifest) {
  for (const lock::Entry& entry : entries) {
    if (entry.choice.row >= manifest.rows.size()) continue;
    if (std::string fault = manifest::find_wrong_hash(manifest.rows[entry.choice.row], entry.packages());
        !fault.empty())
      return fault;
  }
  return {};
}

bool folders_need_more(const lock::Entry& entry, const manifest::Request& request) {
  if (request.folders.digest.empty()) return false;
  if (!entry.folder_inputs().empty()) return entry.folder_inputs() != request.folders.digest;
  Strings locked;
  for (const Package& package : entry.packages()) locked.push_back(manifest::package_name(package.name));
  return !std::ranges::all_of(request.folders.names,
                              [&](const std::string& name) { return has(locked, name); });
}

bool folders_need_more(const std::vector<lock::Entry>& entries, const manifest::Manifest& manifest) {
  return std::ranges::any_of(entries, [&](const lock::Entry& entry) {
    return entry.choice.row < manifest.rows.size() &&
           folders_need_more(entry, manifest.rows[entry.choice.row]);
  });
}

void require_complete(const lock::Lock& lock, const Matrix& matrix, const manifest::Manifest& manifest) {
  for (const lock::Entry& entry : lock.entries) {
    if (entry.choice.row >= manifest.rows.size()) continue;
    const manifest::Request& request = manifest.rows[entry.choice.row];
    Strings names;
    for (const Package& package : entry.packages()) names.push_back(manifest::package_name(package.name));
    Strings missing;
    add_missing_cuda(entry, names, matrix, lock.has_counts, missing);
    if (!entry.choice.stack.python.empty()) add_missing_python(entry, names, matrix, request, missing);
    if (request.toolchain && !entry.choice.stack.cuda.empty() && entry.toolchain.empty())
      missing.emplace_back("the compiler");
    if (!missing.empty())
      throw bad_input(fmt::format("the lock is incomplete: its entry for {} lacks {}",
                                  entry.choice.stack.summary(), join(missing, ", ")),
                      lock::restore_or_relock);
  }
}

}  // namespace envforge::plan
