#include "audit/binaries.h"

#include "binary/cuda_libraries.h"
#include "model/platform.h"
#include "os/conventions.h"
#include "util/error.h"

namespace envforge::audit {
namespace {

using binary::Headers;

/// Every system that can run a wheel has these, or its Python has.
bool is_always_there(const std::string& name) {
  static const Strings stems{"libc",    "libm",      "libmvec", "libdl",     "librt",    "libpthread",
                             "libutil", "libresolv", "libanl",  "libstdc++", "libgcc_s", "ld"};
  if (binary::is_dll(name) || binary::is_windows_library(name)) return binary::is_windows_library(name);
  return has(stems, binary::library_stem(name)) || name.starts_with("libpython3");
}

/// The names of DLLs ignore case.
std::string key_for(const std::string& name) {
  return binary::is_dll(name) ? lower(name) : name;
}

std::string damage_of(const File& file, const Headers& headers) {
  if (headers.state == Headers::State::damaged) return "it is truncated, or its headers are wrong";
  if (headers.state != Headers::State::unknown) return {};
  // A linker's script and a library for macOS may have such a name too.
  const std::string start = file.read_at(0, 16);
  const bool is_other = starts_with_any(
      start, {"/*", "INPUT", "GROUP", "OUTPUT_FORMAT", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "!<arch>"});
  return is_other ? "" : "it is not a shared library";
}

void read_binary(Binary& found) {
  const File file = File::open(found.path);
  const binary::ReadAt read = binary::reader_of(file);
  found.headers = binary::read_headers(read, file.size());
  found.damage = damage_of(file, found.headers);
  if (found.headers.state != Headers::State::intact) return;
  found.code = binary::read_fatbin(read, found.headers);
  if (!found.code && found.headers.sections.contains(binary::fatbin_section))
    found.damage = "the list of its GPU code is malformed";
  found.cuda = binary::cuda_major_of(found.name());
  for (const std::string& needed : found.headers.needed) {
    found.cuda = std::max(found.cuda, binary::cuda_major_of(needed));
    if (binary::library_stem(needed) == "libcudart") found.has_runtime = true;
  }
  // NVIDIA's libraries all have the runtime in them, and some hold PTX from an earlier CUDA.
  if (binary::is_nvidia_library(found.name())) return;
  if (found.code) found.generated = binary::read_generated_kernels(read, found.headers);
  if (!found.has_runtime && (found.cuda == 0 || found.code)) {
    const unsigned linked_in = binary::static_runtime_major(read, found.headers);
    found.has_runtime = linked_in != 0;
    if (found.cuda == 0) found.cuda = linked_in;
  }
  if (found.cuda == 0 && found.code) found.cuda = found.code->ptx_cuda[0];
}

}  // namespace

std::vector<fs::path> system_library_folders(const fs::path& root, const std::string& library_path) {
  std::vector<fs::path> folders;
  for (const std::string& folder : words(library_path, list_separator)) folders.emplace_back(folder);
  if (on_windows) {
    folders.push_back(root / "Windows/System32");
    return folders;
  }
  Strings files{"../ld.so.conf"};
  append(files, names_in(root / "etc/ld.so.conf.d"));
  for (const std::string& file : files) {
    for (const std::string& line :
         words(try_read_file(root / "etc/ld.so.conf.d" / file).value_or(""), "\n")) {
      if (trim(line).starts_with('/')) folders.push_back(root / trim(line).substr(1));
    }
  }
  for (const std::string& folder : {std::string("lib64"), std::string("lib"),
                                    "lib/" + Platform::of_this_program().system_library_folder()})
    folders.insert(folders.end(), {root / folder, root / "usr" / folder});
  return folders;
}

Binaries::Binaries(const std::vector<Distribution>& distributions, const SearchPlaces& places)
    : places_(places) {
  // A link is only another name for a file, so the files come first.
  for (const bool links : {false, true}) {
    for (const Distribution& distribution : distributions) {
      for (const OwnedFile& file : distribution.files) {
        if (is_library_name(file.path) && is_windows_name(file.path) == places.is_windows &&
            !contains(file.path, "/stubs/") && link_target(file.path).empty() != links)
          add(file.path, distribution);
      }
    }
  }
  for (const Binary& each : all_) {
    if (binary::library_stem(each.name()) == "libcudart" && each.cuda != 0) runtimes_.insert(each.cuda);
  }
  for (Binary& each : all_) {
    for (const std::string& needed : each.headers.needed) resolve(each, needed);
  }
}

void Binaries::add(const fs::path& path, const Distribution& owner) {
  const auto [known, is_new] = by_real_path_.try_emplace(real_path(path));
  if (is_new) {
    Binary& found = all_.emplace_back(Binary{path, &owner});
    known->second = &found;
    try {
      if (is_file(path)) read_binary(found);
      if (!present(path)) found.damage = "it is missing";
    } catch (const Error& error) {
      found.damage = error.what();
    }
    if (!found.headers.soname.empty()) by_name_.emplace(found.headers.soname, &found);
  }
  if (present(path)) {
    by_name_.emplace(key_for(path.filename()), known->second);
    if (places_.is_windows) by_name_.emplace(binary::linux_name(path.filename().string()), known->second);
  }
}

bool Binaries::has_library(const std::string& name) const {
  const auto next = by_name_.lower_bound(name);
  return next != by_name_.end() && (next->first == name || next->first.starts_with(name + "."));
}

bool Binaries::system_has(const std::string& name) const {
  return std::ranges::any_of(places_.system, [&](const fs::path& folder) { return is_file(folder / name); });
}

void Binaries::resolve(Binary& binary, const std::string& needed) const {
  if (is_always_there(needed)) return;
  if (binary::is_driver_library(needed)) return binary.from_system.push_back(needed);
  const std::string origin = binary.path.parent_path();
  const auto filled = [&](const std::string& path) {
    return fs::path(replace_all(replace_all(path, "${ORIGIN}", origin), "$ORIGIN", origin));
  };
  std::vector<fs::path> files;
  if (contains(needed, "/")) files.push_back(filled(needed));
  for (const std::string& folder : binary.headers.search_paths) files.push_back(filled(folder) / needed);
  bool is_elsewhere = false;
  for (const fs::path& file : files) {
    if (!file.is_absolute() || !is_file(file)) continue;
    if (const auto known = by_real_path_.find(real_path(file)); known != by_real_path_.end())
      return binary.links.push_back(known->second);
    is_elsewhere = true;
  }
  // Python packages load what they need from each other before they load their own libraries.
  if (const auto [first, last] = by_name_.equal_range(key_for(needed)); first != last) {
    const auto own =
        std::find_if(first, last, [&](const auto& each) { return each.second->owner == binary.owner; });
    return binary.links.push_back((own == last ? first : own)->second);
  }
  const bool is_in_own_folder =
      std::ranges::any_of(places_.own, [&](const fs::path& folder) { return is_file(folder / needed); });
  // A second CUDA that happens to be on this machine does not make the environment sound.
  const bool is_other_cuda = !runtimes_.empty() && binary.cuda != 0 && !runtimes_.contains(binary.cuda);
  const bool system_counts =
      !binary::is_nvidia_library(needed) || (places_.may_use_system_cuda && !is_other_cuda);
  (is_in_own_folder || (system_counts && (is_elsewhere || system_has(needed))) ? binary.from_system
                                                                               : binary.missing)
      .push_back(needed);
}

std::vector<const Binary*> closure_of(const Binary& binary) {
  std::vector<const Binary*> closure{&binary};
  for (std::size_t i = 0; i < closure.size(); ++i) {
    for (const Binary* link : closure[i]->links) {
      if (std::ranges::find(closure, link) == closure.end()) closure.push_back(link);
    }
  }
  return closure;
}

}  // namespace envforge::audit
