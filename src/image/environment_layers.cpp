#include "image/environment_layers.h"

#include "activate/caches.h"
#include "activate/forwarding.h"
#include "activate/stack_table.h"
#include "generation/contents.h"
#include "host/detect.h"
#include "util/resources.h"

namespace envforge::image {

namespace {

constexpr const char* interpreter_folder = "/opt/envforge/python";
constexpr const char* compiler_folder = "/opt/envforge/compiler";

/// A script starts its Python in another way if that has a long path. Here the path is short.
std::string with_plain_first_line(std::string script, const std::string& path) {
  const std::string python = fs::path(path).parent_path() / "python";
  constexpr std::string_view by_shell = "#!/bin/sh\n'''exec' ";
  constexpr std::string_view by_search = "#!/usr/bin/env python";
  if (const std::size_t end = script.find("'''\n", by_shell.size());
      script.starts_with(by_shell) && end != std::string::npos)
    return script.replace(0, end + 3, "#!" + python);
  if (path.starts_with(interpreter_folder) &&
      (script.starts_with(by_search) || script.starts_with("#!" + python)))
    return script.replace(0, script.find_first_of(" \n", by_search.size()), "#!" + python);
  return script;
}

/// Whether a file of site-packages may name the folder of the project, or of a package.
bool names_project(const std::string& path) {
  return path.ends_with(".pth") || path.ends_with(".egg-link") || path.ends_with("direct_url.json") ||
         contains(path, "__editable__");
}

/// The hashes of the files that named this machine's folders are no longer true, and a RECORD may leave them
/// out.
std::string without_moved_hashes(const std::string& record) {
  std::set<std::string> lines;
  for (const std::string& line : words(record, "\r\n")) {
    const std::string file = line.substr(0, line.find(",sha256="));
    if (contains(file, "__pycache__") || contains(file, "/uv_cache.json")) continue;
    lines.insert(file != line && (file.starts_with("../") || names_project(file)) ? file + ",," : line);
  }
  return join({lines.begin(), lines.end()}, "\n") + "\n";
}

class Gatherer {
 public:
  explicit Gatherer(const Source& source) : source_(source), stacks_(source.stack.with_bases()) {
    moves_.add(source.interpreter, interpreter_folder);
    moves_.add(source.compiler, compiler_folder);
    for (const Generation& stack : stacks_) {
      moves_.add(stack.root(), environment_folder);
      moves_.add(activate::stable_path_of(stack.root()), environment_folder);
      if (const fs::path python = activate::read_launch(stack.root()).interpreter; !python.empty())
        moves_.add(python.parent_path().parent_path(), interpreter_folder);
    }
    with_project_ = moves_;
    with_project_.add(fs::path(source.stack.record().manifest).parent_path(), project_folder);
  }

  EnvironmentLayers run() {
    add_prefix(source_.interpreter, interpreter_folder, interpreter_);
    add_prefix(source_.compiler, compiler_folder, compiler_);
    for (const Generation& stack : stacks_) add_stack(stack);
    // The loader must see that a library in cuda/ and the one in its wheel are the same file.
    join_equal_files(cuda_);
    const activate::Launch launch = add_records();
    EnvironmentLayers result{{}, moves_, launch};
    for (Layer* layer : {&cuda_, &compiler_, &interpreter_, &framework_, &rest_}) {
      if (!layer->items.empty()) result.layers.push_back(std::move(*layer));
    }
    return result;
  }

 private:
  [[nodiscard]] Item item_for(const fs::path& file, const std::string& path,
                              bool may_be_moved_program) const {
    constexpr std::uint64_t largest_text = 8U << 20U;
    // A link into a shared store stands for the file that it leads to.
    const std::string target = link_target(file);
    if (!target.empty() && (!target.starts_with('/') || moves_.in_text(target) != target || !is_file(file)))
      return Item::link_to(moves_.in_text(target));
    Item item = Item::from_file(file);
    const File open = File::open(file);
    const std::string text =
        open.size() <= largest_text && open.read_at(0, 512).find('\0') == std::string::npos
            ? read_file(file)
            : std::string(1, '\0');
    if (text.find('\0') != std::string::npos) {
      item.is_program_to_move = may_be_moved_program;
      return item;
    }
    std::string moved = (names_project(path) ? with_project_ : moves_).in_text(text);
    if (fs::path(path).parent_path().filename() == "bin") moved = with_plain_first_line(moved, path);
    if (path.ends_with(".dist-info/RECORD")) moved = without_moved_hashes(moved);
    return moved == text ? item : Item{Item::Kind::file, item.mode, {}, moved};
  }

  void add_prefix(const fs::path& folder, const std::string& in_image, Layer& layer) const {
    for (const auto& file : folder.empty() ? Listing() : read_listing(folder.parent_path() / "listing")) {
      const std::string path = in_image + "/" + file.first;
      if (!file.first.starts_with("conda-meta/"))
        layer.items[path] = item_for(folder / file.first, path, true);
    }
  }

  /// Whether the file serves only to start the environment from a shell, to find its base, or to tell uv when
  /// a folder was changed.
  static bool is_of_this_machine(const std::string& path) {
    return starts_with_any(path, {std::string(activate::records_folder) + "/", "activate", "bin/activate"}) ||
           has({"modulefile", "pip.conf"}, path) || path.ends_with("/zz_envforge_base.pth") ||
           path.ends_with(".dist-info/uv_cache.json");
  }

  void add_stack(const Generation& stack) {
    const StringMap packages = files_of_python_packages(stack);
    const Packages of_cuda = stack.entry().cuda;
    for (const auto& [file, record] : stack.listing()) {
      const std::string package = value_of(packages, file);
      const auto leads_there = [&, &record = record](const Generation& base) {
        return base.root() != stack.root() && is_within(record.target, base.root());
      };
      if (is_of_this_machine(file) || replaced_.contains(package) ||
          (record.is_link() && std::ranges::any_of(stacks_, leads_there)) || !taken_.insert(file).second)
        continue;
      const bool is_cuda = file.starts_with("cuda/") || package.starts_with("nvidia-") ||
                           std::ranges::count(of_cuda, package, &Package::name) > 0;
      Layer& layer = is_cuda ? cuda_ : (source_.framework.contains(package) ? framework_ : rest_);
      const std::string path = fs::path(environment_folder) / file;
      layer.items[path] = item_for(stack.root() / file, path, &layer == &rest_);
    }
    for (const auto& each : versions_in_site_packages(stack)) replaced_.insert(each.first);
  }

  /// What bin/python needs to start.
  activate::Launch add_records() {
    const fs::path& root = source_.stack.root();
    activate::Launch launch = activate::read_launch(root);
    launch.interpreter = moves_.in_text(launch.interpreter.string());
    for (activate::Variable& variable : launch.variables)
      variable.is_private = variable.is_private && !has(source_.shareable_variables, variable.name);
    std::erase_if(launch.variables, [](const activate::Variable& each) {
      return each.is_private || each.name == "UV_CONSTRAINT" || each.value == host::wsl_library_folder ||
             (each.name == "SSL_CERT_FILE" && each.value.ends_with("/ssl/cacert.pem"));
    });
    for (activate::Variable& variable : launch.variables) {
      variable.value = with_project_.in_text(variable.value);
      // A folder in a flag has quotes only if its path here needs them.
      if (variable.mode == activate::Variable::Mode::flag) std::erase(variable.value, '"');
    }
    rest_.items[activate::launch_path(environment_folder)] =
        Item::with_text(activate::format_launch(launch, false));
    rest_.items[activate::in_use_path(environment_folder)] = Item::with_text("");
    if (present(activate::forward_compat_table_path(root)))
      rest_.items[activate::forward_compat_table_path(environment_folder)] =
          Item::from_file(activate::forward_compat_table_path(root));
    rest_.items[activate::caches_record(environment_folder)] =
        Item::with_text(std::string(resource("templates/kernel_caches.txt")));
    if (!launch.interpreter.empty())
      rest_.items[fs::path(environment_folder) / "bin/python"] =
          Item::with_text(std::string(resource("envforge-launcher")), true);
    return launch;
  }

  const Source& source_;
  std::vector<Generation> stacks_;
  Relocation moves_;
  Relocation with_project_;
  std::set<std::string> taken_;     ///< the files that a stack above has
  std::set<std::string> replaced_;  ///< and its packages
  Layer cuda_{"CUDA"};
  Layer compiler_{"compiler"};
  Layer interpreter_{"interpreter"};
  Layer framework_{"framework"};
  Layer rest_{"other packages"};
};

}  // namespace

EnvironmentLayers layers_of(const Source& source) {
  return Gatherer(source).run();
}

}  // namespace envforge::image
