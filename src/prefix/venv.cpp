#include "prefix/venv.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "manifest/requirement.h"
#include "os/disk.h"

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
      if (file.starts_with("bin/") && !file.starts_with("bin/.") && std::ranges::count(file, '/') == 1)
        programs.push_back(file.substr(4));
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

void Venv::create() const {
  disk::write_new(root_ / "pyvenv.cfg",
                  fmt::format("home = {}\ninclude-system-site-packages = false\nversion = {}\n",
                              (interpreter_ / "bin").string(), version_));
  disk::make_folders(root_ / site_packages());
  // A plain link while packages are installed, so that the manifest's variables cannot steer that.
  disk::make_link(real_python(), python());
  for (const std::string& alias : {std::string("python3"), "python" + series()})
    disk::make_link("python", root_ / "bin" / alias);
}

std::string Venv::expose_conda_packages(const Strings& asked) const {
  // Including the system site packages would let those in ~/.local in as well. A .pth file does not.
  std::string paths_file = site_packages() + "/envforge-conda.pth";
  // Unlike a bare path, addsitedir also follows the .pth files of conda's packages.
  const std::string folder =
      json((interpreter_ / site_packages()).string()).dump(-1, ' ', false, json::error_handler_t::replace);
  disk::write_new(root_ / paths_file, fmt::format("{}\nimport site; site.addsitedir({})\n",
                                                  (interpreter_ / site_packages()).string(), folder));
  for (const std::string& name : programs_added_by(interpreter_, asked)) {
    const fs::path program = interpreter_ / "bin" / name;
    if (present(root_ / "bin" / name) || !is_file(program)) continue;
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
