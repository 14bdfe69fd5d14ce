// `mirror` and `bundle`. A bundle is a mirror in one file.
#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/render.h"
#include "commands/sharing.h"

namespace envforge::cli {

namespace {

ShareOptions read_share_options(const Arguments& arguments, const std::string& manifest,
                                const std::string& target) {
  return {manifest,
          target,
          arguments.has("--locked"),
          read_host_options(arguments),
          read_source_options(arguments),
          arguments.has("--only")};
}

lab::MirrorChanges fill_for_each(const Arguments& arguments, const Strings& manifests,
                                 const std::string& target, Workspace& workspace) {
  lab::MirrorChanges all;
  for (const std::string& manifest : manifests) {
    const lab::MirrorChanges changes =
        fill_mirror(workspace, read_share_options(arguments, manifest, target));
    all.added += changes.added;
    all.bytes += changes.bytes;
    all.verified += changes.verified;
    append(all.replaced, changes.replaced);
  }
  return all;
}

Exit fill(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  // The parser gives every word to MANIFEST.
  Strings manifests = arguments.all("MANIFEST");
  if (manifests.size() < 2)
    throw bad_input(manifests.empty() ? "MANIFEST is required" : "DIR is required",
                    "see `envforge mirror --help`");
  const std::string target = manifests.back();
  manifests.pop_back();
  const bool dry_run = arguments.has("--dry-run");
  if ((dry_run || arguments.has("--users")) && !arguments.has("--prune"))
    throw bad_input("--dry-run and --users work only with --prune", "add --prune, or leave them out");

  const lab::MirrorChanges changes =
      fill_for_each(arguments, dry_run ? Strings() : manifests, target, workspace);
  for (const std::string& path : changes.replaced)
    terminal.warn(path + " was damaged, and has been fetched again");
  const PrunedMirror pruned =
      arguments.has("--prune") ? prune_mirror(workspace, manifests, target, arguments.all("--users"), dry_run)
                               : PrunedMirror();
  std::vector<Strings> rows;
  Strings removed;
  std::uint64_t bytes = 0;
  for (const auto& [path, size] : pruned.files) {
    rows.push_back({path, format_bytes(size)});
    removed.push_back(path);
    bytes += size;
  }
  const std::string folder = real_path(target);
  if (arguments.has("--json")) {
    terminal.print(check::format_json({{"ok", true},
                                       {"path", folder},
                                       {"added", changes.added},
                                       {"added_bytes", changes.bytes},
                                       {"verified", changes.verified},
                                       {"replaced", changes.replaced},
                                       {"dry_run", dry_run},
                                       {"removed", removed},
                                       {"removed_bytes", bytes},
                                       {"used_by", pruned.users}}));
    return Exit::done;
  }
  if (!dry_run)
    terminal.print(fmt::format("{}: added {} ({}), verified {}.\n", folder, counted(changes.added, "file"),
                               format_bytes(changes.bytes), changes.verified));
  terminal.print(arguments.has("--prune")
                     ? fmt::format("{}{} {} ({}).\n{}", format_table(rows, "  "),
                                   dry_run ? "Would remove" : "Removed", counted(rows.size(), "file"),
                                   format_bytes(bytes), format_users(pruned.users))
                     : "On each machine: envforge create --locked --mirror URL|DIR\n");
  return Exit::done;
}

/// Sums the files up by their first folder, so that a stray one stands out among thousands.
std::string format_packed(const std::map<std::string, std::uint64_t>& files) {
  std::map<std::string, std::pair<std::size_t, std::uint64_t>> tops;
  for (const auto& [path, size] : files) {
    auto& [count, bytes] = tops[contains(path, "/") ? path.substr(0, path.find('/') + 1) : path];
    ++count;
    bytes += size;
  }
  std::string text = files.empty() ? "" : "Packed from the project, besides the manifest and the lock:\n";
  for (const auto& [top, sum] : tops)
    text +=
        fmt::format("  {}  ({}{})\n", printable(top),
                    top.ends_with('/') ? counted(sum.first, "file") + ", " : "", format_bytes(sum.second));
  return text;
}

Exit pack(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const fs::path bundle = arguments.get("FILE");
  const Bundled bundled =
      write_bundle(workspace, read_share_options(arguments, arguments.get("MANIFEST"), bundle));
  if (!bundled.left_out.empty()) terminal.note("Left out:\n  " + join(bundled.left_out, "\n  "));
  terminal.print(arguments.has("--json")
                     ? check::format_json({{"ok", true},
                                           {"path", bundle.string()},
                                           {"bytes", bundled.bytes},
                                           {"project_files", bundled.project_files},
                                           {"left_out", bundled.left_out}})
                     : fmt::format("{}Wrote {} ({}).\nOn the other machine: envforge create --bundle {}\n",
                                   format_packed(bundled.project_files), bundle.string(),
                                   format_bytes(bundled.bytes), typed_path(bundle.filename().string())));
  return Exit::done;
}

Options collecting_options(const Options& own) {
  return own + locked_option() + host_options() + source_options() + json_option();
}

}  // namespace

Command mirror_command() {
  return {"mirror", "Collect every file of a lock in a mirror: a folder that a lab installs from",
          "envforge mirror lab.yaml /srv/envforge",
          collecting_options(
              Options{{"MANIFEST", Option::Kind::values, "The manifest, or several"},
                      {"DIR", Option::Kind::value, "The mirror's folder; it is created if it does not exist"},
                      {"--prune", Option::Kind::flag,
                       "Also delete the mirror's files that none of these locks needs"},
                      {"--dry-run", Option::Kind::flag, "Say what --prune would remove, and who uses it"}} +
              users_option()),
          fill};
}

Command bundle_command() {
  return {"bundle", "Pack a manifest, its lock and every file, for a machine with no network",
          "envforge bundle lab.yaml lab.tar",
          collecting_options({{"MANIFEST", Option::Kind::required, "The manifest"},
                              {"FILE", Option::Kind::required, "The archive to write"},
                              {"--only", Option::Kind::flag,
                               "Pack only what the given hosts need (default: this machine)"}}),
          pack};
}

}  // namespace envforge::cli
