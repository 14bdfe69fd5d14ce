#include "layout/cuda_layout.h"

#include <fmt/format.h>

#include "activate/launch.h"

namespace envforge {
namespace {

std::string after_first(const std::string& path) {
  return contains(path, "/") ? path.substr(path.find('/') + 1) : "";
}

bool is_licence(const std::string& name) {
  return lower(name).starts_with("licen") || lower(name).starts_with("eula");
}

/// The path from the root of a toolkit, once the source's own folders are taken off. Empty for what is no
/// part of one.
std::string toolkit_path(const Package& package, const std::string& path) {
  if (package.is_from(Registry::conda_forge) && path.starts_with("Library/")) return after_first(path);
  if (package.is_from(Registry::conda_forge))
    return path.starts_with("targets/") ? after_first(after_first(path)) : path;
  if (package.is_from(Registry::nvidia)) return after_first(path);
  return path.starts_with("nvidia/") && !path.ends_with(".py") ? after_first(after_first(path)) : "";
}

/// Empty for a file that the environment does not show.
std::string place_of(const Package& package, const std::string& path, bool toolchain) {
  const std::string name = fs::path(path).filename();
  const std::string licences = "licenses/" + package.name + "/";
  if (path.starts_with("info/licenses/")) return licences + path.substr(14);
  if (is_licence(name) && !path.starts_with("info/") && !contains(path, "include/")) return licences + name;

  const std::string inner = toolkit_path(package, path);
  const std::string top = inner.substr(0, inner.find('/'));
  // A script of ours takes nvcc's place in bin/. The driver's stubs are for linking, and on no library path.
  if (toolchain && inner == "bin/nvcc") return "cuda/libexec/nvcc";
  if (toolchain && contains(inner, "/stubs/") && has({"libcuda.so", "libnvidia-ml.so"}, name))
    return "cuda/lib64/stubs/" + name;
  // The stub libcuda loads and then fails. nvcc without its toolchain would only shadow a working one.
  if (top == inner || contains(inner, "/stubs/") || name.starts_with('.') || inner.starts_with("bin/nvcc"))
    return {};
  if (name.starts_with("libdevice.") && name.ends_with(".bc")) return "cuda/nvvm/libdevice/" + name;
  // Each source has folders of its own below bin and lib.
  if (name.ends_with(".dll") && top != "nvvm") return "cuda/bin/" + name;
  if (name.ends_with(".lib") && top != "nvvm") return windows_import_libraries() + "/" + name;
  if (on_windows && top == "lib") return {};
  if (top == "lib" || top == "lib64") return "cuda/lib64/" + after_first(inner);
  return has({"bin", "include", "nvvm", "extras"}, top) ? "cuda/" + inner : "";
}

/// Of a second CUDA or cuDNN, only the libraries are shown, in a folder of their own, so that nothing is
/// compiled against it by mistake.
std::string place_of_second(const Package& package, const std::string& path) {
  std::string usual = place_of(package, path, false);
  if (usual.starts_with("licenses/")) return usual;
  return contains(usual, ".so.") || usual.ends_with(".dll")
             ? fmt::format("{}/{}", second_cudnn_folder, fs::path(usual).filename().string())
             : "";
}

/// These stay off the library path, because on a machine with a newer driver they would break CUDA.
std::string place_of_forward_compat(const Package& package, const std::string& path) {
  const std::string name = fs::path(path).filename();
  if (name.starts_with("lib") && contains(name, ".so"))
    return fmt::format("{}/{}", activate::forward_compat_folder, name);
  const std::string usual = place_of(package, path, false);
  return usual.starts_with("licenses/") ? usual : "";
}

FileRecord link_to(const std::string& target, const std::string& link) {
  return {.target = fs::path(target).lexically_relative(fs::path(link).parent_path())};
}

/// Links are added once what they lead to is there, so that none dangles and none loops.
void add_links(Layout& layout, const std::multimap<std::string, std::string>& links) {
  for (std::size_t before = 0; before != layout.size();) {
    before = layout.size();
    for (const auto& [link, target] : links) {
      const auto inside = layout.lower_bound(link + "/");
      const bool is_folder = inside != layout.end() && inside->first.starts_with(link + "/");
      if (layout.contains(target) && !is_folder)
        layout.try_emplace(link, Placement{{}, link_to(target, link)});
    }
  }
}

/// Wheels hold one name for each library. Linkers want libX.so too. And cuDNN looks for its parts under
/// their longest names first, so without those it would take another installation's.
std::multimap<std::string, std::string> usual_names(const Layout& layout, const Version& cudnn) {
  std::multimap<std::string, std::string> links;
  for (const auto& entry : layout) {
    const std::string& path = entry.first;
    const auto so = path.rfind(".so.");
    if (fs::path(path).parent_path() != "cuda/lib64" || so == std::string::npos) continue;
    const std::string bare = path.substr(0, so + 3);
    links.emplace(bare, path);
    if (contains(path, "/libcudnn") && cudnn[0] >= 9) {
      for (const std::size_t parts : {2U, 3U}) links.emplace(bare + "." + cudnn.first(parts).text(), path);
    }
  }
  return links;
}

}  // namespace

Layout lay_out_cuda(std::vector<Unpacked> packages, const lock::Entry& entry) {
  const Version& cudnn = entry.choice.stack.cudnn;
  const bool toolchain = !entry.toolchain.empty();
  // NVIDIA's archive of the runtime has its headers and static library, and also the one that a wheel
  // provides.
  const bool runtime_is_wheel = std::ranges::any_of(
      packages, [](const Unpacked& each) { return each.package.name.starts_with("nvidia-cuda-runtime"); });
  std::ranges::sort(packages, {}, [](const Unpacked& each) {
    return std::pair(each.package.is_python(), each.package.name);
  });
  Layout layout;
  std::multimap<std::string, std::string> links;
  for (const Unpacked& each : packages) {
    for (const auto& [path, record] : each.listing) {
      const auto place_for = [&](const std::string& file) {
        if (lock::is_forward_compat(each.package)) return place_of_forward_compat(each.package, file);
        return entry.is_second(each.package) ? place_of_second(each.package, file)
                                             : place_of(each.package, file, toolchain);
      };
      const std::string place = place_for(path);
      if (place.empty() || (runtime_is_wheel && !each.package.is_python() && !entry.is_second(each.package) &&
                            (contains(place, "/libcudart.so") || contains(place, "/cudart64_"))))
        continue;
      if (record.is_link()) {
        links.emplace(place, place_for((fs::path(path).parent_path() / record.target).lexically_normal()));
      } else {
        layout.try_emplace(place, Placement{each.folder / path, record});
      }
    }
  }
  add_links(layout, links);
  add_links(layout, usual_names(layout, cudnn));
  if (!entry.platform.is_windows()) layout["cuda/lib"] = {{}, {.target = "lib64"}};
  return layout;
}

}  // namespace envforge
