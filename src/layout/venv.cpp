#include "layout/venv.h"

#include <fmt/format.h>

#include "os/disk.h"
#include "util/error.h"
#include "util/resources.h"

namespace envforge {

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

}  // namespace envforge
