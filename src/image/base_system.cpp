#include "image/base_system.h"

#include <fmt/format.h>

#include "clients/conda.h"
#include "os/disk.h"
#include "util/hash.h"
#include "util/resources.h"

namespace envforge::image {

namespace {

constexpr const char* system_glibc = "2.39";

/// Where a file of the packages goes under /usr. It is empty for one that only a compiler needs.
std::string place_in_usr(const std::string& path) {
  std::string inner = path;
  if (const std::size_t at = path.find("/sysroot/"); at != std::string::npos) {
    inner = replace_all(path.substr(at + 9), "lib64/", "lib/");
    if (inner.starts_with("usr/")) inner.erase(0, 4);
  }
  const fs::path folder = fs::path(inner).parent_path();
  const bool is_library = folder == "lib" && contains(inner, ".so.");
  const bool is_terminal =
      starts_with_any(inner, {"share/terminfo/x/xterm", "share/terminfo/s/screen", "share/terminfo/t/tmux"});
  return folder == "bin" || inner == "sbin/ldconfig" || is_library || is_terminal ? inner : "";
}

void install_system(Supplier& supplier, const Strings& specs, Platform platform, const fs::path& tree) {
  const Clients& clients = supplier.clients();
  platform.glibc = Version(system_glibc);
  const CondaAnswer answer = solve_with_micromamba(clients, specs, platform);
  if (!answer.records)
    throw failure(
        "the packages for the image's base system are not available from conda-forge:\n" + answer.why,
        "a mirror does not hold them, so add `--mirror none`; `--format docker` and `--format "
        "apptainer` start from Debian instead");
  // The rest has no fixed version, and holds nothing that is needed.
  Packages packages = answer.packages();
  std::erase_if(packages, [&](const Package& each) {
    return std::ranges::none_of(specs,
                                [&](const std::string& spec) { return spec.starts_with(each.name + "=="); });
  });
  const Scratch work(clients.home().scratch());
  install_conda(clients, download_conda(clients, packages, work.path(), supplier.pool()), work.path(),
                "/usr");
  const fs::path prefix = work.path() / "prefix";
  for (const std::string& file : files_under(prefix)) {
    const std::string place = place_in_usr(file);
    if (place.empty() || present(tree / place) || !is_file(prefix / file)) continue;
    const fs::path target = link_target(prefix / file);
    if (target.empty()) disk::copy_for_editing(prefix / file, tree / place);
    const std::string real = place_in_usr(real_path(prefix / file).lexically_relative(real_path(prefix)));
    if (!target.empty() && !real.empty() && real != place)
      disk::make_link(fs::path(real).lexically_relative(fs::path(place).parent_path()), tree / place);
  }
}

}  // namespace

Layer base_system(Supplier& supplier, const Platform& platform) {
  if (platform.glibc > Version(system_glibc))
    throw Error(
        ErrorKind::no_stack,
        fmt::format("these packages need glibc {}, and an image has {}", platform.glibc.text(), system_glibc),
        "use `--format docker`, and choose a newer system in its first line");
  Strings specs;
  for (const std::string& line : words(
           replace_all(resource("templates/export/image-system.txt"), "@PLATFORM@", platform.name()), "\n")) {
    if (const Strings fields = words(line); fields[0] != "#")
      specs.push_back(fmt::format("{}=={}[build_number={}]", fields[0], fields[1], fields[2]));
  }
  const fs::path files =
      supplier.make_once("image-system-1-" + sha256_of(join(specs, " ")).substr(0, 32),
                         [&](const fs::path& tree) { install_system(supplier, specs, platform, tree); });

  Layer layer{"base system"};
  for (const std::string& file : files_under(files)) {
    const fs::path target = link_target(files / file);
    layer.items["/usr/" + file] = target.empty() ? Item::from_file(files / file) : Item::link_to(target);
  }
  for (const auto& [link, target] : StringMap{{"/bin", "usr/bin"},
                                              {"/sbin", "usr/sbin"},
                                              {"/lib", "usr/lib"},
                                              {"/lib64", "usr/lib"},
                                              {"/usr/lib64", "lib"},
                                              {"/usr/bin/sh", "bash"}})
    layer.items[link] = Item::link_to(target);
  for (const char* folder : {"/dev", "/home", "/mnt", "/proc", "/root", "/run", "/sys"})
    layer.items[folder] = Item::folder();
  for (const char* folder : {"/tmp", "/var/tmp"}) layer.items[folder] = Item::folder(01777);
  // Triton asks ldconfig where the driver is, and that fails without a cache. This one is empty.
  const std::string cache = "glibc-ld.so.cache1.1" + std::string(32, '\0');
  for (const auto& [file, text] :
       StringMap{{"passwd", "root:x:0:0:root:/root:/bin/bash\n"},
                 {"group", "root:x:0:\n"},
                 {"hosts", "127.0.0.1 localhost\n"},
                 {"nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n"},
                 {"ld.so.conf", "include /etc/ld.so.conf.d/*.conf\n"},
                 {"ld.so.cache", cache},
                 {"os-release", "NAME=envforge\nID=envforge\n"}})
    layer.items["/etc/" + file] = Item::with_text(text);
  layer.items["/etc/ld.so.conf.d"] = Item::folder();
  return layer;
}

}  // namespace envforge::image
