#include "locking/relax.h"

#include <fmt/format.h>

#include <algorithm>

#include "manifest/editor.h"
#include "manifest/package_keys.h"
#include "plan/implied.h"
#include "project/relaxed_key.h"
#include "project/requirements_key.h"
#include "util/url.h"

namespace envforge {

namespace {

using manifest::Requirement;

/// Each round moves at least one pin. Only hosts that pull a pin in opposite directions would need more.
constexpr int max_rounds = 12;

/// The manifest's text while it is being changed, and what has changed so far.
class Relaxer {
 public:
  Relaxer(const plan::Matrix& matrix, ManifestFile& file, const std::vector<host::Host>& hosts)
      : matrix_(matrix), file_(file), hosts_(hosts) {
    reload();
    if (!manifest_.merged_files.empty())
      file_.bytes = project::without_outdated_relaxing(file_.bytes, file_.path, manifest_.asked_by_files)
                        .value_or(file_.bytes);
    original_ = file_.bytes;
  }

  [[nodiscard]] const manifest::Manifest& manifest() const { return manifest_; }
  [[nodiscard]] const Relaxations& changes() const { return changes_; }

  void make_plannable() {
    for (int round = 0; round < max_rounds; ++round) {
      const plan::Plan plan = plan::make_plan(matrix_, manifest_, hosts_);
      const auto refused =
          std::ranges::find_if(plan.hosts, [](const plan::HostPlan& each) { return !each.choice; });
      if (refused == plan.hosts.end()) return;
      if (take_variants(*refused)) continue;
      std::optional<plan::Suggestion> change = nearest(matrix_, refused->host);
      // If the framework has to move anyway, it moves to a build that needs no further index.
      if (change && change->keys[0].first == "framework")
        change = nearest(matrix_.without_index_builds(), refused->host).value_or(*change);
      if (!change) return;
      // The last finding is about the framework, if any is.
      const Finding& why = refused->findings.back();
      apply(*change, why.brief.empty() ? why.message : why.brief);
    }
  }

  /// Returns false if no change to the manifest is known to help.
  bool mend(const Refusal& refusal) {
    if (!refusal.moves.empty()) return apply(refusal.moves), true;
    return std::ranges::find(refusal.needs, Need::Kind::pypi_build, &Need::kind) != refusal.needs.end() &&
           move_to_pypi_build("the build that fits is not on PyPI, and its own index did not supply it");
  }

 private:
  /// The same release of a package, built for another CUDA, is a smaller change than any other version.
  bool take_variants(const plan::HostPlan& refused) {
    const auto change = std::ranges::find_if(
        refused.suggestions, [](const plan::Suggestion& each) { return !each.variants.empty(); });
    if (change == refused.suggestions.end()) return false;
    manifest::Editor editor = open_editor();
    for (const auto& [item, variant] : change->variants) {
      const std::string name = manifest::package_name(item);
      record(name, item, variant, "that build does not fit the other packages or the machine");
      if (editor.replace_item("pip", item, variant)) continue;
      // It is in a file of the project, which stays as it is.
      editor.add_item("pip", variant);
      editor.add_item("overrides", name + "; " + manifest::never);
    }
    save(editor);
    return true;
  }

  /// Returns false if there is no such build.
  bool move_to_pypi_build(const std::string& reason) {
    const plan::Matrix on_pypi = matrix_.without_index_builds();
    for (const host::Host& host : hosts_) {
      const std::optional<Choice> from_pypi = plan::make_plan(on_pypi, manifest_, {host}).hosts[0].choice;
      if (const auto change = from_pypi ? std::nullopt : nearest(on_pypi, host))
        return apply(*change, reason), true;
      // PyPI's build of the same release fits too, and was passed over for a known problem.
      if (from_pypi && manifest_.rows.size() == 1 &&
          from_pypi != plan::make_plan(matrix_, manifest_, {host}).hosts[0].choice)
        return apply(
                   plan::Suggestion{{{"cuda", from_pypi->stack.cuda.first(2).text()}}, {}, from_pypi->stack},
                   reason),
               true;
    }
    return false;
  }

  void apply(const std::vector<PinMove>& moves) {
    manifest::Editor editor = open_editor();
    for (const PinMove& move : moves) {
      if (move.kind == PinMove::Kind::framework) {
        record("framework", "", move.name + " " + move.version, move.reason);
        editor.set("framework", move.name + " " + move.version);
      } else if (move.kind == PinMove::Kind::override) {
        record(move.name, "the version that a package asks for", "==" + move.version, move.reason);
        editor.add_item("overrides", move.name + "==" + move.version);
      } else if (move.kind == PinMove::Kind::pip) {
        record(move.name, pinned_versions(move.name), "==" + move.version, move.reason);
        move_pin(editor, move.name, "==" + move.version);
      } else if (move.name == "python") {
        record("python", request().python.text(), move.version, move.reason);
        editor.set("python", move.version);
      } else {
        const std::string old = *std::ranges::find(request().conda, move.name, manifest::conda_name);
        const std::size_t versions = old.size() - manifest::without_channel(old).size() + move.name.size();
        record(move.name, old.substr(versions), "=" + move.version, move.reason);
        const std::string moved = old.substr(0, versions) + "=" + move.version;
        if (editor.replace_item("conda", old, moved)) continue;
        // The manifest's own pin replaces one in the project's files, but it only narrows a range.
        if (old.find_first_of("<>!") != std::string::npos)
          throw bad_input(fmt::format("`{}` must change to {}, but it is in a file under `requirements`",
                                      redact(old), move.version),
                          "change it there");
        editor.add_item("conda", moved);
      }
    }
    save(editor);
  }

  [[nodiscard]] const manifest::Request& request() const { return manifest_.rows[0]; }

  void reload() { manifest_ = project::parse_with_requirements(file_.bytes, file_.path, matrix_); }

  void save(const manifest::Editor& editor) {
    file_.bytes = editor.text();
    Strings subjects;
    for (const Relaxation& change : changes_) subjects.push_back(change.subject);
    if (!manifest_.merged_files.empty())
      file_.bytes =
          project::with_relaxed(file_.bytes, original_, file_.path, subjects, manifest_.asked_by_files);
    reload();
  }

  [[nodiscard]] manifest::Editor open_editor() const {
    if (!yaml::parse(file_.bytes, file_.path)["matrix"].items().empty())
      throw bad_input("--relax does not change a manifest that has a `matrix`",
                      "add a row for these hosts; `envforge plan` suggests its versions");
    return {file_.bytes, file_.path};
  }

  [[nodiscard]] std::optional<plan::Suggestion> nearest(const plan::Matrix& matrix,
                                                        const host::Host& host) const {
    for (const plan::Suggestion& suggestion :
         plan::suggest_changes(matrix.for_platform(host.platform),
                               plan::with_implied(matrix.for_platform(host.platform), request()), host)) {
      if (suggestion.only_moves_versions()) return suggestion;
    }
    return std::nullopt;
  }

  void record(const std::string& subject, const std::string& from, const std::string& to,
              const std::string& reason) {
    const auto earlier = std::ranges::find(changes_, subject, &Relaxation::subject);
    if (earlier == changes_.end())
      return changes_.push_back({subject, from.empty() ? "any" : from, to, reason});
    earlier->to = to;
    if (!contains(earlier->reason, reason)) earlier->reason += "; then " + reason;
  }

  [[nodiscard]] std::string pinned_versions(const std::string& name) const {
    for (const Strings* list : {&request().pip, &request().constraints}) {
      for (const Requirement& each : manifest::parse_requirements(*list)) {
        if (each.name == name && !each.versions.empty()) return each.versions;
      }
    }
    return {};
  }

  /// A pin in the manifest is changed where it is. One in the project's own files is overridden, and those
  /// stay as they are.
  void move_pin(manifest::Editor& editor, const std::string& name, const std::string& versions) const {
    bool needs_override = false;
    bool has_override = false;
    for (const auto& [key, list] : {std::pair{"pip", &request().pip},
                                    {"constraints", &request().constraints},
                                    {"overrides", &request().overrides}}) {
      for (const std::string& item : *list) {
        Requirement moved = manifest::parse_requirements({item})[0];
        // A folder's own metadata may repeat the pin.
        if (!moved.location.empty() && !has_scheme(moved.location)) needs_override = true;
        if (moved.name != name || moved.versions.empty()) continue;
        moved.versions = versions;
        const bool is_replaced = editor.replace_item(key, item, moved.text());
        needs_override = needs_override || !is_replaced;
        has_override = has_override || (is_replaced && list == &request().overrides);
      }
    }
    if (needs_override && !has_override) editor.add_item("overrides", name + versions);
  }

  void apply(const plan::Suggestion& change, const std::string& reason) {
    manifest::Editor editor = open_editor();
    const manifest::Request before = plan::with_implied(matrix_, request());
    const StringMap old{
        {"framework",
         std::string(
             trim(before.framework + " " +
                  (request().framework_version.any() ? before : request()).framework_version.text()))},
        {"python", before.python.text()},
        {"cuda", before.cuda.text()},
        {"cudnn", before.cudnn.text()}};
    const StackLibrary& library = change.stack.framework();
    for (const auto& [key, value] : change.keys) {
      record(key, old.at(key), value,
             key == change.keys[0].first
                 ? reason
                 : "it must go with " + (library.id.empty() ? "the rest" : library.label()));
      editor.set(key, value);
    }
    // A build such as +cu110 may be written after the framework's version, so that is rewritten when only
    // CUDA changes too.
    if (!library.id.empty() &&
        (change.keys[0].first == "framework" || before.cuda.text() != request().cuda.text() ||
         contains(file_.bytes, "+cu"))) {
      editor.set("framework", plan::framework_value(change.stack));
      for (const StackLibrary& each : change.stack.libraries)
        move_pin(editor, plan::look_up(matrix_, change.stack).row_of(each.id)->package,
                 "==" + each.version.text());
    }
    for (const Requirement& companion : manifest::parse_requirements(change.packages)) {
      record(companion.name, pinned_versions(companion.name), companion.versions,
             "it must go with " + library.label());
      move_pin(editor, companion.name, companion.versions);
    }
    save(editor);
  }

  const plan::Matrix& matrix_;
  ManifestFile& file_;
  const std::vector<host::Host>& hosts_;
  std::string original_;
  manifest::Manifest manifest_;
  Relaxations changes_;
};

}  // namespace

std::string describe(const Relaxation& change) {
  return fmt::format("{}: {} -> {}, because {}", change.subject, change.from, change.to, change.reason);
}

Relaxations relax_plan(const plan::Matrix& matrix, ManifestFile& file, const host::Hosts& hosts,
                       Reporter& reporter) {
  Relaxer relaxer(matrix, file, hosts);
  relaxer.make_plannable();
  for (const Relaxation& change : relaxer.changes()) reporter.note("Relaxed " + describe(change));
  return relaxer.changes();
}

Relaxed relax_and_lock(const plan::Matrix& matrix, ManifestFile& file, const host::Hosts& hosts,
                       Solver& solver, const build::Consent& consent, const lock::Lock& old,
                       const RelockOptions& relocking, Strings* unasked) {
  Relaxer relaxer(matrix, file, hosts);
  for (int round = 0;; ++round) {
    relaxer.make_plannable();
    if (unasked != nullptr) unasked->clear();
    Result<lock::Lock> lock =
        relock(Locker(matrix, relaxer.manifest(), solver, consent, true, unasked), old, hosts, relocking);
    if (lock || round == max_rounds || !relaxer.mend(lock.refusal()))
      return {relaxer.changes(), std::move(lock)};
  }
}

}  // namespace envforge
