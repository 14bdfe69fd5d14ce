#include "locking/layering.h"

#include <fmt/format.h>

#include "manifest/python_version.h"
#include "plan/implied.h"
#include "plan/keeping.h"
#include "plan/lock_entries.h"
#include "project/base_key.h"
#include "resolve/base_packages.h"

namespace envforge {

namespace {

Refusal changes_stack(const std::string& what, const lock::Entry& base) {
  return does_not_fit(
      fmt::format("{} would change the stack of the base, which is {}", what, base.choice.stack.summary()),
      "ask for versions that go with that stack, or change the base; a manifest without `base` may have any "
      "stack");
}

Stop require_same_stack(const Locker& locker, const lock::Entry& base) {
  const plan::Matrix& matrix = locker.matrix().for_platform(base.platform);
  const Packages packages = base.packages();
  const manifest::Request& row = locker.manifest().rows.at(base.choice.row);
  Strings items = locker.manifest().base.value().own_pip;
  append(items, row.overrides);
  for (const manifest::Requirement& asked : manifest::parse_requirements(items)) {
    const auto locked = std::ranges::find(packages, asked.name, &Package::name);
    if (locked != packages.end() && is_part_of_stack(matrix, base, *locked) &&
        (!asked.location.empty() || !manifest::is_met_by(asked, locked->version)))
      return changes_stack("`" + redact(asked.text()) + "`", base);
  }
  for (const manifest::Framework& framework :
       plan::with_implied(matrix, row, &base.choice.stack).frameworks()) {
    if (base.choice.stack.find(framework.id) == nullptr)
      return changes_stack(matrix.libraries.at(framework.id).title, base);
  }
  if (base.choice.stack.python.empty() && row.wants_python()) return changes_stack("Python", base);
  return {};
}

/// The base's entry, with the versions that the layer had of the packages that the base lacks or that the
/// layer names.
lock::Entry versions_to_start_from(const Locker& locker, const lock::Entry& base, const lock::Lock& old,
                                   const RelockOptions& options) {
  lock::Entry start = base;
  start.python.insert(start.python.begin(), options.adopted.begin(), options.adopted.end());
  auto earlier = std::ranges::find_if(old.entries, [&](const lock::Entry& each) {
    return each.choice == base.choice && each.platform.is_same_kind(base.platform);
  });
  const bool is_same_stack = earlier != old.entries.end();
  if (!is_same_stack) earlier = old.entries.begin();
  if (earlier == old.entries.end() || options.raise_all) return start;
  const manifest::Requirements own = manifest::parse_requirements(locker.manifest().base.value().own_pip);
  for (const Package& package : earlier->python) {
    const auto there = std::ranges::find(start.python, package.name, &Package::name);
    const auto asked = std::ranges::find(own, package.name, &manifest::Requirement::name);
    if (has(options.raise, package.name)) continue;
    if (there == start.python.end())
      start.python.push_back(package);
    else if (asked != own.end() && !manifest::is_met_by(*asked, there->version))
      *there = package;
  }
  if (is_same_stack && earlier->conda != base.conda && options.raise.empty() &&
      earlier->conda.size() == locker.manifest().rows.at(base.choice.row).conda.size()) {
    start.interpreter = earlier->interpreter;
    start.conda = earlier->conda;
  }
  return start;
}

void name_replaced_packages(const Locker& locker, const lock::Entry& base, const lock::Entry& layer) {
  Packages packages = layer.python;
  std::ranges::copy_if(layer.interpreter, std::back_inserter(packages), [&](const Package& each) {
    return std::ranges::count(layer.python, each.name, &Package::name) == 0;
  });
  for (const Package& package : packages) {
    const auto other = std::ranges::find(base.python, package.name, &Package::name);
    if (other != base.python.end() && *other != package)
      locker.note(fmt::format("{} {} takes the place of the base's {}", package.name, package.version,
                              other->version));
  }
}

}  // namespace

Refusal base_does_not_fit(const manifest::Base& base, const host::Host& host) {
  return does_not_fit(
      fmt::format("no stack of the base {} fits {} ({})", base.name, host.label(), host.summary()),
      fmt::format("run `envforge lock {}` for that host, or ask the base's owner to", typed_path(base.path)));
}

Result<lock::Lock> lock_layer(const Locker& locker, const lock::Lock& old, const host::Hosts& hosts,
                              const RelockOptions& options) {
  const plan::Matrix& matrix = locker.matrix();
  const manifest::Manifest& manifest = locker.manifest();
  const std::vector<lock::Entry> bases =
      project::entries_of_base(manifest.base.value(), locker.locations().project / "envforge.yaml");
  for (const host::Host& host : hosts) {
    if (plan::entry_among(bases, matrix, manifest, host) == nullptr)
      return base_does_not_fit(manifest.base.value(), host);
  }
  lock::Lock lock{manifest::digest(manifest), {}};
  for (const lock::Entry& base : bases) {
    if (Stop stop = require_same_stack(locker, base)) return *stop;
    host::Hosts takers = hosts;
    std::erase_if(takers, [&](const host::Host& host) {
      return plan::entry_among(bases, matrix, manifest, host) != &base;
    });
    if (takers.empty()) takers = plan::stand_ins_for(matrix, manifest, bases, base);
    const lock::Entry start = versions_to_start_from(locker, base, old, options);
    const bool has_same_conda =
        std::ranges::is_permutation(start.conda, manifest.rows.at(base.choice.row).conda);
    Result<lock::Entry> entry =
        locker.resolve(base.choice, takers, &start,
                       has_same_conda ? Interpreter::is_right : Interpreter::may_be_right, &base);
    if (!entry) return entry.refusal();
    if (entry->choice != base.choice) return changes_stack("the packages under `pip`", base);
    name_replaced_packages(locker, base, *entry);
    entry->gpus = base.gpus;
    lock.entries.push_back(*entry);
  }
  plan::add_gpus(lock, matrix, manifest, hosts);
  return lock;
}

}  // namespace envforge
