#include "project/base_key.h"

#include <fmt/format.h>

#include "lock/lock_file.h"
#include "manifest/location.h"
#include "manifest/requirement.h"
#include "project/merging.h"
#include "util/hash.h"
#include "util/url.h"

namespace envforge::project {

namespace {

using yaml::Node;

Node text_node(const std::string& value) {
  Node node;
  node.kind = Node::Kind::text;
  node.value = value;
  return node;
}

/// Turns the paths of the base into paths that start at the layer's folder.
class PathMover {
 public:
  PathMover(const fs::path& base_file, const fs::path& layer)
      : from_(base_file.parent_path()), to_(real_path(absolute_path(layer).parent_path())) {}

  [[nodiscard]] std::string moved(const std::string& path) const {
    if (from_ == to_ || has_scheme(path) || is_full_path(path)) return path;
    const std::string relative = (from_ / path).lexically_normal().lexically_relative(to_);
    return relative.starts_with('.') ? relative : "./" + relative;
  }

  void move_keys(Node& row) const {
    for (Node& key : row.children) {
      const std::string name = lower(key.key);
      for (Node& item : key.kind == Node::Kind::text ? std::span(&key, 1) : std::span(key.children)) {
        if (name == "pip") item.value = moved_requirement(item.value);
        if (name == "build_switches" && item.key.starts_with('.')) item.key = moved(item.key);
        if (has({"indexes", "find_links", "python_path"}, name) ||
            (name == "channels" && manifest::is_channel_folder(item.value)))
          move_address(item);
      }
    }
  }

 private:
  void move_address(Node& item) const {
    if (item.kind == Node::Kind::text) item.value = moved(item.value);
    if (item.kind == Node::Kind::map) put(item, text_node(moved(item["url"].text())), "url");
  }

  [[nodiscard]] std::string moved_requirement(const std::string& item) const {
    std::optional<manifest::Requirement> requirement = manifest::parse_requirement(item);
    if (!requirement || requirement->location.empty()) return item;
    requirement->location = moved(requirement->location);
    return requirement->text();
  }

  fs::path from_;
  fs::path to_;
};

/// What the layer asks of a package takes the place of what the base asks.
Node joined(const Node& of_base, const Node& own, const std::string& key) {
  Node both = own;
  if (own.kind == Node::Kind::map) {
    for (const Node& entry : of_base.entries()) {
      if (std::ranges::count(own.children, entry.key, &Node::key) == 0) both.children.push_back(entry);
    }
    return both;
  }
  if (has({"toolchain", "as_of", "pypi"}, key)) return own;
  const auto name_in = [&](const Node& item) {
    if (key == "conda") return manifest::conda_name(item.value);
    return has({"pip", "constraints", "overrides"}, key) ? manifest::parse_requirements({item.value})[0].name
                                                         : item.value;
  };
  const auto own_items = own.items();
  both.kind = Node::Kind::list;
  both.children.assign(own_items.begin(), own_items.end());
  for (const Node& item : of_base.items()) {
    // To name a package that the base takes from a folder or a URL does not send it to an index.
    const auto has_place = [&](const Node& each) {
      return key == "pip" && !manifest::parse_requirements({each.value})[0].location.empty();
    };
    const bool keeps_place = has_place(item) && std::ranges::none_of(own_items, [&](const Node& each) {
                               return has_place(each) && name_in(each) == name_in(item);
                             });
    if (keeps_place || name_in(item).empty() || std::ranges::count(own_items, name_in(item), name_in) == 0)
      both.children.push_back(item);
  }
  return both;
}

/// A layer may repeat what its base has, as a project's own files often do.
void require_same_stack(const Node& root, const manifest::Request& own,
                        const std::vector<lock::Entry>& entries) {
  const std::string fix =
      "take it out, or change it in the base; a manifest without `base` may have any stack";
  for (const char* key : {"matrix", "platforms", "driver", "gpu", "source", "jit", "forward_compat"}) {
    if (!root[key].empty())
      throw root[key].error(fmt::format("a layer has the stacks of its base, so it cannot set `{}`", key),
                            fix);
  }
  for (const lock::Entry& entry : entries) {
    const Stack& stack = entry.choice.stack;
    const auto is_there = [&](const manifest::Framework& each) {
      return stack.find(each.id) != nullptr && each.version.admits(stack.find(each.id)->version);
    };
    const auto admits = [](const VersionSpec& spec, const Version& version) {
      return spec.any() || spec.overlaps(version);
    };
    for (const auto& [key, fits] :
         {std::pair{"framework", std::ranges::all_of(own.frameworks(), is_there)},
          {"python", admits(own.python, stack.python)},
          {"cuda", own.without_cuda
                       ? stack.cuda.empty()
                       : own.cuda.any() || (!stack.cuda.empty() && admits(own.cuda, stack.cuda))},
          {"cudnn", admits(own.cudnn, stack.cudnn)}}) {
      if (!fits)
        throw Error(ErrorKind::no_stack,
                    fmt::format("{}: `{}` asks for another stack than the base has: {}", *root.file, key,
                                stack.summary()),
                    fix);
    }
  }
}

lock::Lock lock_beside(const fs::path& manifest) {
  const fs::path file = lock::lock_path_for(manifest);
  return present(file) ? lock::read_lock(file) : lock::Lock();
}

Node describe_base(const manifest::Manifest& own, const manifest::Manifest& base, const lock::Lock& lock) {
  std::string entries;
  for (const lock::Entry& entry : lock.entries) entries += lock::hash_text(entry);
  const bool has_steps = !base.steps.empty() || (base.base && base.base->has_steps);
  return yaml::parse(
      fmt::format("{{path: {}, name: {}, manifest: \"{}\", lock: \"{}\", pip: {}, steps: {}}}",
                  yaml::quote(own.base.value().path), yaml::quote(base.name), manifest::digest(base),
                  sha256_of(entries), yaml::flow_list(own.rows[0].pip), has_steps),
      "base");
}

}  // namespace

fs::path base_path_of(const manifest::Base& base, const fs::path& layer) {
  const fs::path path = real_path(absolute_path(layer).parent_path() / base.path);
  return is_folder(path) ? real_path(path / "envforge.yaml") : path;
}

manifest::Manifest merge_with_base(const manifest::Manifest& own, const fs::path& file,
                                   const manifest::Manifest& base, const fs::path& base_file,
                                   const plan::Matrix& matrix) {
  const Node own_root = yaml::parse(own.text, file);
  const lock::Lock lock = lock_beside(base_file);
  require_same_stack(own_root, own.rows[0],
                     lock.manifest == manifest::digest(base) ? lock.entries : std::vector<lock::Entry>());

  Node whole = yaml::parse(base.text, base_file);
  const PathMover paths(base_file, file);
  std::vector<Node*> rows{&whole};
  Strings of_project{"name", "notes", "format", "build", "code", "optional"};
  // A base's tasks run the files beside it, so only a variant of the same project takes them.
  if (!is_same_file(base_file.parent_path(), absolute_path(file).parent_path()))
    of_project.emplace_back("tasks");
  for (const std::string& key : of_project) put(whole, own_root[key], key);
  put(whole, {}, "relaxed");
  put(whole, describe_base(own, base, lock), "merged_base");
  Node matrix_rows = whole["matrix"];
  for (Node& row : matrix_rows.children) rows.push_back(&row);
  for (Node* row : rows) {
    paths.move_keys(*row);
    for (const Node& ours : own_root.entries()) {
      const std::string key = lower(ours.key);
      const bool is_of_stack =
          has({"base", "relaxed", "framework", "python", "cuda", "cudnn", "prefer"}, key);
      // A row that lacks the key gets it from the top.
      if (!ours.empty() && !is_of_stack && !has(of_project, key) && (row == &whole || !(*row)[key].empty()))
        put(*row, joined((*row)[key], ours, key), key);
    }
  }
  put(whole, matrix_rows, "matrix");

  manifest::Manifest merged = manifest::parse_manifest(
      "# The manifest under `base` has been merged into this copy." + yaml::format(whole) + "\n", file,
      matrix.vocabulary());
  merged.remarks = own.remarks;
  merged.asked_by_files = own.asked_by_files;
  merged.readers = readers_of_both(own.readers, base.readers);
  for (const Strings& files :
       {own.merged_files, base.merged_files, Strings{base_file, lock::lock_path_for(base_file)}})
    append(merged.merged_files, files);
  return merged;
}

std::vector<lock::Entry> entries_of_base(const manifest::Base& base, const fs::path& layer) {
  const fs::path file = base_path_of(base, layer);
  lock::Lock lock = lock_beside(file);
  if (lock.manifest != base.manifest_digest)
    throw bad_input(fmt::format("the base {} has no lock, or has changed since it was locked", file.string()),
                    fmt::format("run `envforge lock {}`, or ask its owner to", typed_path(file.string())));
  const PathMover paths(file, layer);
  for (lock::Entry& entry : lock.entries) {
    for (Package& package : entry.python) {
      if (auto* local = std::get_if<LocalPath>(&package.origin)) local->path = paths.moved(local->path);
    }
    for (Packages* list : {&entry.python, &entry.interpreter}) {
      for (Package& package : *list) {
        auto* listed = std::get_if<IndexFile>(&package.origin);
        if (listed != nullptr &&
            (listed->registry == Registry::index ||
             (listed->registry == Registry::channel && manifest::is_channel_folder(listed->index))))
          listed->index = paths.moved(listed->index);
      }
    }
  }
  return lock.entries;
}

}  // namespace envforge::project
