#include "pipeline/locking.h"

#include <fmt/format.h>

#include "pipeline/aside.h"
#include "pipeline/bindings.h"
#include "plan/implied.h"
#include "plan/keeping.h"
#include "plan/lock_entries.h"
#include "sources/resolve.h"

namespace envforge::pipeline {

namespace {

Findings refusals_in(const plan::Plan& plan) {
  Findings findings;
  for (const plan::HostPlan& each : plan.hosts) {
    if (each.choice) continue;
    for (Finding finding : each.findings) {
      if (plan.hosts.size() > 1) finding.message = each.host.name + ": " + finding.message;
      findings.push_back(std::move(finding));
    }
  }
  return findings;
}

/// The hosts' platform, with the oldest glibc among them.
Platform common_platform(const std::vector<host::Host>& hosts) {
  return std::ranges::min(hosts, {}, [](const host::Host& host) { return host.platform.glibc; }).platform;
}

/// Resolves for the default glibc if it can, so that the lock also serves older machines than those at hand.
lock::Entry resolve_portably(sources::Supplier& supplier, const plan::Matrix& matrix,
                             const manifest::Request& request, const Choice& choice,
                             sources::ResolveOptions options) {
  options.hosts_glibc = options.platform.glibc;
  options.platform.glibc = std::min(options.hosts_glibc, Platform().glibc);
  for (;;) {
    try {
      return sources::resolve(supplier, matrix, request, choice, options);
    } catch (const sources::Unavailable& refusal) {
      const bool may_help =
          refusal.reason() != sources::Unavailable::Reason::not_listed && refusal.may_depend_on_glibc;
      if (!may_help || options.platform.glibc == options.hosts_glibc || refusal.glibc > options.hosts_glibc)
        throw;
      options.platform.glibc = refusal.glibc.empty() ? options.hosts_glibc : refusal.glibc;
      if (!refusal.glibc.empty())
        supplier.clients().reporter().warn(
            fmt::format("{}; this entry of the lock will not install on an older system", refusal.what()));
    }
  }
}

}  // namespace

NoStack::NoStack(const plan::Plan& plan)
    : NoStack(plan.hosts.size() == 1
                  ? fmt::format("no stack fits this host ({})", plan.hosts[0].host.summary())
                  : "no stack fits some of these hosts",
              refusals_in(plan)) {}

plan::Plan require_plan(const plan::Matrix& matrix, const manifest::Manifest& manifest,
                        const std::vector<host::Host>& hosts, const Stack* previous) {
  plan::Plan plan = plan::make_plan(matrix, manifest, hosts, previous);
  if (!plan.ok()) throw NoStack(plan);
  return plan;
}

lock::Entry Locker::resolve_with_consent(const manifest::Request& request, const Choice& choice,
                                         sources::ResolveOptions options) const {
  const auto code_of = [](const Strings& scripts) {
    std::vector<build::CodeToApprove> code;
    for (const std::string& script : scripts)
      code.push_back({build::CodeToApprove::Kind::build_script, "", script});
    return code;
  };
  // Asking is left until no other way is found, such as a wheel for a newer glibc.
  options.require_consent = [&](const Strings& scripts) {
    if (std::ranges::all_of(code_of(scripts),
                            [&](const build::CodeToApprove& code) { return consent_.covers(code); }))
      return consent_.require(code_of(scripts));
    if (consent_.covers(build::code_for_resolving(manifest_.rows.at(choice.row)))) return;
    sources::Unavailable refusal(sources::Unavailable::Reason::needs_build, "a build script needs consent",
                                 "add --allow-build");
    refusal.scripts = scripts;
    throw sources::Unavailable(refusal);
  };
  AsideEnvironments aside(matrix_, manifest_, supplier_, consent_);
  options.install_aside = [&](const lock::Entry& entry) { return aside.install(entry); };
  for (;;) {
    try {
      return resolve_portably(supplier_, matrix_.for_platform(options.platform), request, choice, options);
    } catch (const sources::Unavailable& refusal) {
      if (refusal.reason() != sources::Unavailable::Reason::needs_build) throw;
      consent_.require(code_of(refusal.scripts));
    }
  }
}

lock::Entry Locker::resolve_and_replan(Choice& choice, const std::vector<host::Host>& hosts,
                                       sources::ResolveOptions options) const {
  Reporter& reporter = supplier_.clients().reporter();
  manifest::Request request = plan::with_implied(matrix_.for_platform(options.platform),
                                                 manifest_.rows.at(choice.row), &choice.stack);
  require_places_of_folders(request, supplier_.clients().locations());
  options.keep_framework = manifest_.rows.at(choice.row).without_framework;
  const Strings found = options.previous != nullptr ? options.previous->found_components : Strings();
  const auto plan_for = [&](const manifest::Manifest& narrowed) {
    return options.previous == nullptr
               ? plan::make_plan(matrix_, narrowed, hosts)
               : plan::plan_least_change(matrix_, narrowed, hosts, options.previous->choice.stack);
  };
  for (;;) {
    try {
      manifest::Request whole = request;
      if (!choice.stack.cuda.empty()) append(whole.components, found);
      lock::Entry entry = resolve_with_consent(whole, choice, options);
      if (!choice.stack.cuda.empty()) entry.found_components = found;
      warn_of_idle_indexes(entry, request, reporter);
      require_bindings_kept(entry, request, supplier_.clients().locations().project);
      return entry;
    } catch (const sources::OtherLibraryNeeded& need) {
      manifest::Manifest narrowed = manifest_;
      narrowed.rows = {request};
      narrowed.rows[0].add_framework({need.library});
      narrowed.rows[0].without_framework = false;
      if (!need.version.empty()) narrowed.rows[0].version_of(need.library) = VersionSpec(need.version);
      options.keep_framework = !need.version.empty();
      const std::string needed =
          "the packages under `pip` need " +
          std::string(trim(matrix_.libraries.at(need.library).title + " " + need.version.text()));
      const plan::Plan plan = plan_for(narrowed);
      if (plan.ok()) {
        request = plan::with_implied(matrix_.for_platform(options.platform), narrowed.rows[0]);
        choice.stack = plan.choices().at(0).stack;
        reporter.note(fmt::format("Planning {}, because {}", choice.stack.summary(), needed));
      } else if (need.version.empty()) {
        throw NoStack(needed + ", and no release of it fits", refusals_in(plan));
      } else {
        reporter.warn(fmt::format("{}, but {}", needed, refusals_in(plan).at(0).message));
      }
    } catch (const sources::OtherStackNeeded& need) {
      manifest::Manifest narrowed = manifest_;
      narrowed.rows = {request};
      narrowed.rows[0].pip.push_back(need.requirement);
      const plan::Plan plan = plan_for(narrowed);
      if (has(request.pip, need.requirement) || !plan.ok() || plan.choices().at(0).stack == choice.stack) {
        if (std::exchange(options.keep_stack, true)) throw;
        continue;
      }
      request = narrowed.rows[0];
      choice.stack = plan.choices().at(0).stack;
      reporter.note(fmt::format("Planning {}, because the packages under `pip` need {}",
                                choice.stack.summary(), need.requirement));
    }
  }
}

lock::Entry Locker::resolve(const Choice& choice, const std::vector<host::Host>& hosts,
                            const lock::Entry* previous, Interpreter interpreter) const {
  Choice planned = choice;
  lock::Entry entry =
      resolve_and_replan(planned, hosts,
                         {.platform = common_platform(hosts),
                          .require_consent = {},
                          .relax = relax_,
                          .previous = previous,
                          .renew_interpreter = interpreter == Interpreter::is_to_be_raised,
                          .keep_interpreter = interpreter == Interpreter::is_right && previous != nullptr &&
                                              previous->choice.row == choice.row});
  entry.choice.row = choice.row;
  entry.inputs = sources::inputs_digest(manifest_.rows.at(choice.row), choice.stack);
  if (entry.choice == choice) return entry;

  if (entry.choice.stack.cuda != planned.stack.cuda || entry.choice.stack.cudnn != planned.stack.cudnn)
    supplier_.clients().reporter().warn(fmt::format(
        "the framework's real wheels differ from the tables; the stack is {}", entry.choice.stack.summary()));
  for (const host::Host& host : hosts) {
    Findings findings = plan::check_fit(matrix_, manifest_, entry.choice, host);
    if (has_error(findings))
      throw NoStack(fmt::format("{} does not fit {}; ask for an older framework",
                                entry.choice.stack.summary(), host.name),
                    std::move(findings));
  }
  return entry;
}

lock::Entry Locker::complete(const lock::Entry& entry, const LockLacks& lacks,
                             const std::vector<host::Host>& hosts) const {
  manifest::Request request = plan::with_implied(matrix_.for_platform(entry.platform),
                                                 manifest_.rows.at(entry.choice.row), &entry.choice.stack);
  append(request.components, entry.components);
  append(request.components, lacks.components);
  sources::ResolveOptions options{.platform = entry.platform,
                                  .require_consent = {},
                                  .keep_framework = true,
                                  .keep_stack = true,
                                  .previous = &entry,
                                  .extensions = lacks.extensions};
  append(options.extensions, entry.extensions);
  // A compiler changes what the interpreter is made of.
  options.keep_interpreter = lacks.extensions.empty();
  lock::Entry whole = resolve_with_consent(request, entry.choice, options);
  whole.inputs = entry.inputs;
  whole.gpus = entry.gpus;
  whole.found_components = entry.found_components;
  append(whole.found_components, lacks.components);
  plan::add_gpus(whole, matrix_, manifest_, hosts);
  return whole;
}

}  // namespace envforge::pipeline
