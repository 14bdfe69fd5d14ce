// `mirror` and `bundle`. A bundle is a mirror in one file.
#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/render.h"
#include "pipeline/sharing.h"

namespace envforge::cli {

namespace {

pipeline::ShareOptions read_share_options(const Arguments& arguments, const std::string& target) {
  return {arguments.get("MANIFEST"), arguments.get(target), arguments.has("--locked"),
          read_host_options(arguments), read_source_options(arguments)};
}

Exit fill(const Arguments& arguments, pipeline::Workspace& workspace, Terminal& terminal) {
  const auto [folder, changes] = pipeline::fill_mirror(workspace, read_share_options(arguments, "DIR"));
  for (const std::string& path : changes.replaced)
    terminal.warn(path + " was damaged, and has been fetched again");
  terminal.print(arguments.has("--json") ? check::format_json({{"ok", true},
                                                               {"path", folder.string()},
                                                               {"added", changes.added},
                                                               {"added_bytes", changes.bytes},
                                                               {"verified", changes.verified},
                                                               {"replaced", changes.replaced}})
                                         : fmt::format("{}: added {} ({}), verified {}.\nOn each machine: "
                                                       "envforge create --locked --mirror URL|DIR\n",
                                                       folder.string(), counted(changes.added, "file"),
                                                       format_bytes(changes.bytes), changes.verified));
  return Exit::done;
}

Exit pack(const Arguments& arguments, pipeline::Workspace& workspace, Terminal& terminal) {
  const fs::path bundle = arguments.get("FILE");
  const std::uint64_t bytes = pipeline::write_bundle(workspace, read_share_options(arguments, "FILE"));
  terminal.print(arguments.has("--json")
                     ? check::format_json({{"ok", true}, {"path", bundle.string()}, {"bytes", bytes}})
                     : fmt::format("Wrote {} ({}).\nOn the other machine: envforge create --bundle {}\n",
                                   bundle.string(), format_bytes(bytes),
                                   shell_quote(bundle.filename().string())));
  return Exit::done;
}

Options collecting_options(const Option& target) {
  return Options{{"MANIFEST", Option::Kind::required, "The manifest"}, target} + locked_option() +
         host_options() + source_options() + json_option();
}

}  // namespace

Command mirror_command() {
  return {"mirror", "Collect every file of a lock in a folder, for a lab to install from",
          "envforge mirror lab.yaml /srv/envforge",
          collecting_options({"DIR", Option::Kind::required, "The mirror's folder, new or not"}), fill};
}

Command bundle_command() {
  return {"bundle", "Pack a manifest, its lock and every file, for a machine with no network",
          "envforge bundle lab.yaml lab.tar",
          collecting_options({"FILE", Option::Kind::required, "The archive to write"}), pack};
}

}  // namespace envforge::cli
