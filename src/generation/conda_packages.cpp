#include "generation/conda_packages.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "activate/launch.h"
#include "layout/wheel_scripts.h"
#include "manifest/requirement.h"
#include "os/disk.h"
#include "os/interrupt.h"

namespace envforge {
namespace {

using nlohmann::json;

/// The files of Python and of what only it needs. Among them are xz, openssl and clear, which must not shadow
/// the system's. Libraries, headers, certificates and modules are not counted, since the other packages use
/// those too.
struct FilesOfPython {
  std::set<std::string> left_out;
  std::set<std::string> libraries;
};

FilesOfPython files_of_python(const std::vector<CondaPackage>& packages, const Strings& asked) {
  std::set<std::string> base;
  for (Strings open{"python"}; !open.empty();) {
    const auto package = std::ranges::find(packages, open.back(), &CondaPackage::name);
    open.pop_back();
    if (package != packages.end() && base.insert(package->name).second) append(open, package->needs);
  }
  for (const std::string& spec : asked) base.erase(manifest::conda_name(spec));
  FilesOfPython files;
  for (const CondaPackage& package : packages) {
    // The venv has its own of these.
    const bool is_in_venv = has({"python", "pip", "setuptools", "wheel"}, package.name);
    if (!is_in_venv && !base.contains(package.name)) continue;
    for (const std::string& file : package.files) {
      const bool is_library = fs::path(file).parent_path() == "lib" && is_compiled_library(file);
      const bool is_shared =
          starts_with_any(file, {"include/", "lib/pkgconfig/", "ssl/"}) || contains(file, "/site-packages/");
      if (!is_library && (is_in_venv || !is_shared)) files.left_out.insert(file);
      if (is_library) files.libraries.insert(file);
    }
  }
  return files;
}

bool is_wanted(const std::string& path) {
  // DLLs are found in the store, through PATH.
  if (on_windows) return starts_with_any(path, {"Lib/site-packages/", "Scripts/", "share/", "etc/"});
  return contains(path, "/") && !starts_with_any(path, {".", "bin/.", "conda-meta/", "cuda/", "toolchain/"});
}

class CondaPlacer {
 public:
  CondaPlacer(StoredFiles source, const Venv& venv, fs::path stable_root, const FilePlacer& files)
      : source_(std::move(source)), venv_(venv), stable_root_(std::move(stable_root)), files_(files) {}

  PlacedWheels place(const Listing& listing, const Strings& asked) {
    const std::vector<CondaPackage> packages = conda_packages_in(source_.folder.path());
    const FilesOfPython of_python = files_of_python(packages, asked);
    const std::set<std::string>& left_out = of_python.left_out;
    for (const CondaPackage& package : packages) {
      // Python's own libraries keep the store's folder, where their data is.
      std::ranges::copy_if(package.relocated, std::inserter(relocated_, relocated_.end()),
                           [&](const std::string& file) { return !of_python.libraries.contains(file); });
    }
    std::vector<const Listing::value_type*> wanted;
    for (const auto& file : listing) {
      if (left_out.contains(file.first) || !is_wanted(file.first)) continue;
      wanted.push_back(&file);
      for (std::string_view path = file.first; paths_.emplace(path).second && contains(path, "/");)
        path = path.substr(0, path.rfind('/'));
    }
    for (const char* alias : {"", "3"}) paths_.insert(std::string("bin/python") + alias);
    paths_.insert("bin/python" + venv_.series());
    std::string last_folder;
    for (const Listing::value_type* file : wanted) {
      const std::string to = place_of_conda_file(file->first);
      if (const std::string folder = to.substr(0, to.rfind('/')); folder != last_folder) {
        throw_if_interrupted();
        disk::make_folders(venv_.root() / folder);
        last_folder = folder;
      }
      if (to != file->first || files_.root().status_of(to).kind == FileStatus::Kind::absent)
        place_file(file->first, to, file->second);
    }
    return std::move(result_);
  }

 private:
  void place_file(const std::string& from, const std::string& to, const FileRecord& record) {
    const fs::path stored = source_.folder.path() / from;
    bool is_as_stored = false;
    if (record.is_link()) {
      files_.place_link(target_for(from, to, record.target), to);
    } else if (on_windows && to.starts_with("Scripts/") &&
               is_file(stored.parent_path() / (stored.stem().string() + "-script.py"))) {
      // A Python program is NAME-script.py and NAME.exe. Our launcher takes the place of the second.
      disk::share_file(activate::launcher_path(venv_.root()), venv_.root() / to);
    } else if (!on_windows && relocated_.contains(from) &&
               files_.reuse_relocated(to, source_.folder.path(), result_.listing)) {
      return;
    } else if (!is_editable(to, record.size) && (on_windows || !relocated_.contains(from))) {
      files_.place(source_, from, to, record);
      is_as_stored = !FilePlacer::becomes_link(source_.is_borrowed, to, record);
    } else if (files_.reuse(to, record)) {
      is_as_stored = true;
    } else {
      const std::string text = read_file(stored);
      const std::string moved =
          text.find('\0') == std::string::npos ? text_for_generation(to, text) : binary_for_environment(text);
      is_as_stored = moved == text;
      is_as_stored ? files_.place(source_, from, to, record)
                   : disk::write_new(venv_.root() / to, moved, record.executable ? 0777 : 0666);
    }
    is_as_stored ? void(result_.listing.emplace(to, record)) : result_.written.push_back(to);
  }

  /// A link to something that the generation lacks leads into the store.
  [[nodiscard]] fs::path target_for(const std::string& from, const std::string& to,
                                    const fs::path& target) const {
    const fs::path& store = source_.folder.path();
    fs::path whole = ((store / from).parent_path() / target).lexically_normal();
    const std::string inner = whole.lexically_relative(store);
    if (!paths_.contains(inner)) return whole;
    return fs::path(place_of_conda_file(inner)).lexically_relative(fs::path(to).parent_path());
  }

  /// conda writes its folder into scripts, settings and programs. That must become `root`, or they would read
  /// and write the store. Only what the generation lacks is still taken from there.
  [[nodiscard]] std::string moved_to(const fs::path& root, std::string_view text) const {
    const std::string store = source_.folder.path();
    std::string result;
    for (std::size_t start = text.find(store); start != std::string_view::npos; start = text.find(store)) {
      result += text.substr(0, start);
      text.remove_prefix(start + store.size());
      const std::string tail(text.substr(0, text.find_first_of(" \t\r\n\"':;,)")));
      const std::string inner = join(words(tail, "/"), "/");
      const bool is_only_there =
          !inner.empty() && !paths_.contains(inner) && present(source_.folder.path() / inner);
      result +=
          is_only_there
              ? store + tail
              : root.string() + (tail.starts_with('/') ? "/" + place_of_conda_file(tail.substr(1)) : tail);
      text.remove_prefix(tail.size());
    }
    return result.append(text);
  }

  [[nodiscard]] std::string text_for_generation(const std::string& path, std::string_view text) const {
    const std::string_view first_line = text.substr(0, text.find('\n'));
    const bool is_python = path.starts_with("bin/") && first_line.starts_with("#!") &&
                           contains(first_line.substr(first_line.rfind('/') + 1), "python");
    return moved_to(venv_.root(), is_python ? with_interpreter(text, venv_.python()) : text);
  }

  /// A program names the stable path, so that the environment's generations can share it. conda leaves zero
  /// bytes after each such string, up to the room that its builder has reserved.
  [[nodiscard]] std::string binary_for_environment(std::string bytes) const {
    const std::string store = source_.folder.path();
    for (std::size_t start = bytes.find(store); !on_windows && start != std::string::npos;
         start = bytes.find(store, start + 1)) {
      const std::size_t end = std::min(bytes.find('\0', start), bytes.size());
      std::string text = moved_to(stable_root_, std::string_view(bytes).substr(start, end - start));
      text.resize(std::max(text.size(), end - start));
      if (start + text.size() < std::min(bytes.find_first_not_of('\0', end), bytes.size()))
        bytes.replace(start, text.size(), text);
    }
    return bytes;
  }

  StoredFiles source_;
  const Venv& venv_;
  fs::path stable_root_;
  const FilePlacer& files_;
  std::set<std::string> relocated_;
  std::set<std::string> paths_;  ///< the files and folders of the store's entry that the generation gets
  PlacedWheels result_;
};

}  // namespace

std::string place_of_conda_file(const std::string& path) {
  constexpr std::string_view usual = "/site-packages";
  const std::size_t start = path.find(usual);
  const bool is_module = start != std::string::npos &&
                         (on_windows ? path.substr(0, start) == "Lib"
                                     : path.starts_with("lib/python3.") && path.find('/', 4) == start);
  return is_module ? path.substr(0, start + 1) + conda_modules_folder + path.substr(start + usual.size())
                   : path;
}

std::vector<CondaPackage> conda_packages_in(const fs::path& interpreter) {
  std::vector<CondaPackage> packages;
  for (const std::string& file : names_in(interpreter / "conda-meta")) {
    if (!file.ends_with(".json")) continue;
    const json record = json::parse(read_file(interpreter / "conda-meta" / file), nullptr, false);
    if (!record.is_object()) continue;
    packages.push_back({record.value("name", ""), record.value("version", ""),
                        record.value("depends", Strings()), record.value("files", Strings())});
    for (const json& path : record.value("/paths_data/paths"_json_pointer, json::array())) {
      if (path.value("sha256_in_prefix", "") != path.value("sha256", ""))
        packages.back().relocated.push_back(path.value("_path", ""));
    }
    for (std::string& need : packages.back().needs) need = manifest::conda_name(need);
  }
  return packages;
}

PlacedWheels place_conda_packages(const fs::path& interpreter, const Listing& listing, bool is_borrowed,
                                  const Strings& asked, const Venv& venv, const fs::path& stable_root,
                                  const FilePlacer& files) {
  PlacedWheels placed =
      CondaPlacer({OpenFolder(interpreter), is_borrowed}, venv, stable_root, files).place(listing, asked);
  const std::string paths_file = venv.site_packages() + "/envforge-conda.pth";
  const std::string modules = venv.root() / place_of_conda_file(venv.site_packages());
  disk::make_folders(modules);
  // Editors read the first line. addsitedir also follows the .pth files of conda's packages. Python on
  // Windows reads the file in the user's code page, so there it must be plain ASCII.
  disk::write_new(venv.root() / paths_file,
                  fmt::format("../{}\nimport site; site.addsitedir({})\n", conda_modules_folder,
                              json(modules).dump(-1, ' ', on_windows, json::error_handler_t::replace)));
  placed.written.push_back(paths_file);
  return placed;
}

}  // namespace envforge
