#include "sync/lock_search.h"

#include <fmt/format.h>

#include "locking/no_stack.h"
#include "manifest/location.h"
#include "project/requirements_key.h"
#include "sync/older_code.h"
#include "sync/optional_packages.h"

namespace envforge {

bool LockSearch::Attempt::is_promising() {
  return relaxed.lock || std::ranges::any_of(relaxed.lock.refusal().needs, [](const Need& need) {
           return need.kind == Need::Kind::consent;
         });
}

LockSearch::Attempt LockSearch::attempt(bool relax, bool may_ask) const {
  ManifestFile file{files_.path(), files_.bytes()};
  Strings unasked;
  Strings* const collected = may_ask ? nullptr : &unasked;
  const lock::Lock& old = files_.lock().content();
  try {
    Relaxed relaxed =
        relax ? relax_and_lock(matrix_, file, request_.hosts, solver_, consent_, old, request_.relocking,
                               collected)
              : Relaxed{{},
                        relock(Locker(matrix_, files_.manifest(), solver_, consent_, false, collected), old,
                               request_.hosts, request_.relocking)};
    return {file, std::move(relaxed), unasked};
  } catch (const NoStack& refused) {
    return {file, {{}, Refusal{refused, {}, {}, refused.findings()}}, {}};
  }
}

void LockSearch::ask(const Attempt& preview, bool needs_relax) const {
  using build::CodeToApprove;
  const manifest::Manifest& manifest = files_.manifest();
  const fs::path project = real_path(solver_.locations().project);
  std::vector<CodeToApprove> code = build::code_in_manifest(manifest, 0, project, matrix_.libraries);
  std::set<std::string> scripts(preview.unasked.begin(), preview.unasked.end());
  for (const manifest::Requirement& each : manifest::parse_requirements(manifest.rows[0].pip)) {
    const auto place = manifest::parse_location(each.location);
    if (place && place->kind == manifest::Location::Kind::path && is_folder(project / place->address))
      scripts.insert(real_path(project / place->address));
  }
  for (const std::string& script : scripts) code.push_back({CodeToApprove::Kind::build_script, "", script});
  std::erase_if(code, [&](const CodeToApprove& each) { return consent_.covers(each); });

  std::string text = needs_relax ? "change these pinned versions:" : "";
  for (const Relaxation& change : needs_relax ? preview.relaxed.changes : Relaxations())
    text += "\n  " + describe(change);
  if (!code.empty())
    text += std::string(needs_relax ? "\nand " : "") + "run this code with your permissions:";
  for (const CodeToApprove& each : code) text += "\n  " + each.description();
  if (!request_.frontend->confirm("To set this project up, envforge would " + text + "\nGo on?"))
    throw Error(needs_relax ? ErrorKind::no_stack : ErrorKind::bad_input,
                "to set this project up, envforge needs your consent to " + text,
                fmt::format("if you agree, run the command again with{}{}", needs_relax ? " --relax" : "",
                            code.empty() ? "" : " --allow-build"));
  consent_.remember(code);
}

LockSearch::Attempt LockSearch::attempt_with_one_question() {
  Attempt preview = attempt(relax_, false);
  bool needs_relax = false;
  if (!preview.is_promising() && !relax_ && files_.manifest().rows.size() == 1 &&
      preview.relaxed.lock.refusal().error.fault() != Fault::build) {
    Attempt relaxed = attempt(true, false);
    needs_relax = relaxed.is_promising();
    if (needs_relax) preview = std::move(relaxed);
  }
  if (!preview.is_promising() || (!needs_relax && preview.unasked.empty())) return preview;
  ask(preview, needs_relax);
  relax_ = relax_ || needs_relax;
  // The scripts may show that more is needed.
  return attempt_with_one_question();
}

Refusal LockSearch::with_true_advice(Refusal refusal) const {
  if (relax_) plan::drop_relax_advice(refusal.findings);
  const bool is_of_versions = refusal.error.kind() == ErrorKind::no_stack ||
                              std::ranges::count(refusal.needs, Need::Kind::pypi_build, &Need::kind) > 0;
  // The tables have judged a plan's findings already, and such a refusal must not wait for the network.
  if (relax_ || !is_of_versions || !refusal.findings.empty() || files_.manifest().rows.size() > 1)
    return refusal;
  solver_.reporter().note("No match. Looking for other versions that fit");
  Strings moves;
  try {
    Attempt relaxed = attempt(true, false);
    if (!relaxed.is_promising()) return refusal;
    for (const Relaxation& change : relaxed.relaxed.changes)
      moves.push_back(change.subject + " to " + change.to);
  } catch (const Error&) {
    // The error that the user has run into is the one to show.
    return refusal;
  }
  const std::string offer = moves.empty() ? "add --relax, which takes PyPI's build, with several GB of CUDA"
                                          : "add --relax, which changes " + join(moves, ", ");
  Error error(refusal.error.kind(), refusal.error.what(), offer + "; or " + refusal.error.fix());
  error.blame(refusal.error.package(), refusal.error.fault());
  refusal.error = error;
  return refusal;
}

lock::Lock LockSearch::run() {
  require_stack_for_older_code(matrix_, files_.manifest(), files_.path(), request_.hosts);
  const bool is_setup = request_.frontend != nullptr && !request_.locked;
  // Each round takes one item out of `optional`.
  for (;;) {
    Attempt last =
        is_setup && !files_.manifest().code.empty() ? attempt_with_one_question() : attempt(relax_, true);
    if (last.relaxed.lock) {
      changes_ = last.relaxed.changes;
      for (const Relaxation& change : changes_) solver_.reporter().note("Relaxed " + describe(change));
      files_.set_manifest(last.file.bytes);
      return *last.relaxed.lock;
    }
    const Refusal& refusal = last.relaxed.lock.refusal();
    if (!is_setup || !leave_out_optional(files_, refusal.error, solver_.reporter()))
      raise_refusal(with_true_advice(refusal));
  }
}

}  // namespace envforge
