#include "convert/runbook.h"

#include "cli/command.h"
#include "cli/holding.h"
#include "cli/inputs.h"
#include "cli/output/document.h"
#include "pipeline/inspect.h"
#include "pipeline/locking.h"

namespace envforge::cli {
namespace {

Exit write_runbook(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  const plan::Matrix matrix = load_matrix(env);
  const std::string given = arguments.get("MANIFEST");
  if (!given.empty() && !present(given) && has(prefix::Environment::names(Home(env)), given)) {
    const Held held = hold_current(prefix::Environment(Home(env), given));
    deliver(convert::format_runbook(pipeline::stored_manifest(held.generation, matrix), "envforge.yaml",
                                    lock::read_lock(held.generation.lock_path()).entries, matrix),
            {}, arguments, terminal);
    return Exit::done;
  }
  const fs::path path = manifest_path(arguments);
  const manifest::Manifest manifest = load_manifest(path, matrix);
  lock::Lock lock =
      present(lock::lock_path_for(path)) ? lock::read_lock(lock::lock_path_for(path)) : lock::Lock();
  if (lock.manifest != manifest::digest(manifest) || lock.entries.empty()) {
    const plan::Plan plan =
        plan::make_plan(matrix, manifest, choose_hosts(arguments, matrix, detect_machine(env, matrix).host));
    if (!plan.ok()) throw pipeline::NoStack(plan);
    terminal.warn(
        "the manifest has no current lock, so the page has the plan and no sizes; run `envforge lock` first");
    lock.entries.clear();
    for (const plan::Choice& choice : plan.choices()) lock.entries.emplace_back().choice = choice;
  }
  deliver(convert::format_runbook(manifest, path.filename(), lock.entries, matrix), {}, arguments, terminal);
  return Exit::done;
}

}  // namespace

Command runbook_command() {
  const Options own{
      {"MANIFEST", Option::Kind::value, "The manifest (default: envforge.yaml), or an environment's name"}};
  return {"runbook", "Write a Markdown page that tells a colleague what to install, and why",
          "envforge runbook lab.yaml -o SETUP.md", own + host_options() + output_options(), write_runbook};
}

}  // namespace envforge::cli
