#include "prefix/venv.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "activate/launch.h"
#include "manifest/requirement.h"
#include "os/disk.h"
#include "util/error.h"
#include "util/resources.h"

namespace envforge::prefix {

namespace {

using nlohmann::json;

/// The programs in an interpreter's folder that come from `asked`, or from packages that only they need.
Strings programs_added_by(const fs::path& prefix, const Strings& asked) {
  std::map<std::string, json> records;
  for (const std::string& file : names_in(prefix / "conda-meta")) {
    json record = file.ends_with(".json")
                      ? json::parse(read_file(prefix / "conda-meta" / file), nullptr, false)
                      : json();
    if (record.is_object()) records.emplace(record.value("name", ""), record);
  }
  // Python's own dependencies bring xz, openssl and clear, which must not shadow the system's.
  std::set<std::string> base;
  for (Strings open{"python"}; !open.empty();) {
    const std::string name = open.back();
    open.pop_back();
    if (!base.insert(name).second || !records.contains(name)) continue;
    for (const std::string& spec : records[name].value("depends", Strings()))
      open.push_back(manifest::conda_name(spec));
  }
  for (const std::string& spec : asked) base.erase(manifest::conda_name(spec));
  Strings programs;
  for (const auto& [name, record] : records) {
    if (base.contains(name)) continue;
    for (const std::string& file : record.value("files", Strings())) {
      const fs::path path = file;
      if (path.parent_path() == scripts_folder && !path.filename().string().starts_with('.'))
        programs.push_back(path.filename());
    }
  }
  return programs;
}

}  // namespace

Venv::Venv(fs::path root, fs::path interpreter, const Packages& packages)
    : root_(std::move(root)),
      interpreter_(std::move(interpreter)),
      version_(std::ranges::find(packages, "python", &Package::name)->version) {}

std::string Venv::series() const {
  return Version::leading(version_).first(2).text();
}

Strings Venv::create_on_windows() const {
  // Python's own stand-in for a venv's interpreter does what the link does on Linux. It came with Python 3.7.
  const fs::path stand_ins = interpreter_ / "Lib/venv/scripts/nt";
  const fs::path stand_in =
      stand_ins / (is_file(stand_ins / "venvlauncher.exe") ? "venvlauncher.exe" : "python.exe");
  if (!is_file(stand_in))
    throw failure(fmt::format("Python {} cannot be used in an environment on Windows", version_),
                  "ask for Python 3.7.3 or later");
  disk::share_file(stand_in, python());
  // From 3.8 on, Python does not look on PATH for the DLLs that a module needs.
  const std::string paths_file = site_packages() + "/_envforge_dlls.pth";
  disk::write_new(root_ / paths_file, resource("templates/python/dlls.pth"));
  return {paths_file};
}

void Venv::start_through(const fs::path& launcher) const {
  disk::remove(python());
  disk::share_file(launcher, python());
  if (!on_windows) return;
  // Without this name, `python3` would open Microsoft's Store.
  disk::remove(root_ / "Scripts/python3.exe");
  disk::share_file(launcher, root_ / "Scripts/python3.exe");
}

Strings Venv::create() const {
  disk::write_new(root_ / "pyvenv.cfg",
                  fmt::format("home = {}\ninclude-system-site-packages = false\nversion = {}\n",
                              native_text(real_python().parent_path()), version_));
  disk::make_folders(root_ / site_packages());
  if (on_windows) return create_on_windows();
  // A plain link while packages are installed, so that the manifest's variables cannot steer that.
  disk::make_link(real_python(), python());
  for (const std::string& alias : {std::string("python3"), "python" + series()})
    disk::make_link("python", root_ / "bin" / alias);
  return {};
}

std::string Venv::expose_conda_packages(const Strings& asked) const {
  // Including the system site packages would let those in ~/.local in as well. A .pth file does not.
  std::string paths_file = site_packages() + "/envforge-conda.pth";
  // Unlike a bare path, addsitedir also follows the .pth files of conda's packages.
  const std::string folder = json((interpreter_ / site_packages()).string())
                                 .dump(-1, ' ', on_windows, json::error_handler_t::replace);
  // Python on Windows reads the file in the user's code page, so there it must be plain ASCII.
  disk::write_new(root_ / paths_file,
                  fmt::format("{}\nimport site; site.addsitedir({})\n",
                              on_windows ? "" : (interpreter_ / site_packages()).string(), folder));
  for (const std::string& name : programs_added_by(interpreter_, asked)) {
    const fs::path program = interpreter_ / scripts_folder / name;
    if (present(root_ / scripts_folder / name) || !is_file(program)) continue;
    if (on_windows) {
      // A Python program is NAME-script.py and NAME.exe. Our launcher takes the place of the second.
      const bool starts_script = is_file(program.parent_path() / (program.stem().string() + "-script.py"));
      disk::share_file(starts_script ? activate::launcher_path(root_) : program,
                       root_ / scripts_folder / name);
      continue;
    }
    const std::string head = File::open(program).read_at(0, 1024);
    if (head.starts_with("#!") && contains(head.substr(0, head.find('\n', head.find('\n') + 1)), "python")) {
      // Run by the venv's Python, so that a conda Jupyter sees the framework.
      disk::write_new(root_ / "bin" / name,
                      fmt::format("#!/bin/sh\nexec {} {} \"$@\"\n", shell_quote(python().string()),
                                  shell_quote(program.string())),
                      0777);
    } else {
      disk::make_link(program, root_ / "bin" / name);
    }
  }
  return paths_file;
}

}  // namespace envforge::prefix
