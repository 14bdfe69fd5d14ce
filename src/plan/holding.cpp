#include "plan/holding.h"

#include <fmt/format.h>

namespace envforge::plan {

namespace {

/// A manifest that asks for the stack's libraries, in any version.
manifest::Manifest without_pins(const manifest::Manifest& manifest, const Choice& choice) {
  const manifest::Request& own = manifest.rows.at(choice.row);
  manifest::Request request;
  for (const StackLibrary& library : choice.stack.libraries) request.add_framework({library.id});
  request.without_cuda = choice.stack.cuda.empty();
  request.without_cudnn = own.without_cudnn;
  request.source = own.source;
  request.allow_jit = own.allow_jit;
  request.allow_forward_compat = own.allow_forward_compat;
  return {manifest.name, "", {request}, ""};
}

Version version_in(const Stack& stack, const std::string& id) {
  if (id == "cuda") return stack.cuda.first(2);
  return stack.find(id) == nullptr ? Version() : stack.find(id)->version;
}

std::optional<Choice> usual_choice(const Matrix& matrix, const manifest::Manifest& manifest,
                                   const host::Host& host) {
  return make_plan(matrix, manifest, {host}).hosts.at(0).choice;
}

/// The planner prefers a build that is on PyPI. This takes a newer release from the framework's own index
/// too.
std::optional<Choice> newest_choice(const Matrix& matrix, manifest::Manifest manifest,
                                    const host::Host& host) {
  std::optional<Choice> usual = usual_choice(matrix, manifest, host);
  if (!usual || usual->stack.libraries.empty()) return usual;
  std::set<Version, std::greater<>> newer;
  for (const LibraryRow& row : matrix.for_platform(host.platform).rows_of(usual->stack.framework().id)) {
    for (const Version& release : row.releases) {
      if (!row.on_pypi && release > usual->stack.framework().version) newer.insert(release);
    }
  }
  for (const Version& release : newer) {
    manifest.rows[0].framework_version = VersionSpec(release);
    if (std::optional<Choice> choice = usual_choice(matrix, manifest, host)) return choice;
  }
  return usual;
}

/// What the planner has against this stack on this host.
std::string objection(const Matrix& matrix, const manifest::Manifest& manifest, const Choice& choice,
                      const host::Host& host) {
  Findings findings = check_fit(matrix, manifest, choice, host);
  std::erase_if(findings, [](const Finding& finding) { return finding.severity == Severity::info; });
  std::ranges::stable_sort(findings, {}, &Finding::severity);
  return findings.empty() ? "" : findings[0].message;
}

}  // namespace

std::vector<HeldPart> find_holds(const Matrix& matrix, const manifest::Manifest& manifest,
                                 const Choice& choice, const host::Host& host) {
  std::vector<HeldPart> parts;
  for (const StackLibrary& library : choice.stack.libraries)
    parts.push_back({library.id, library.title, library.version, {}});
  if (!choice.stack.cuda.empty()) parts.push_back({"cuda", "CUDA", choice.stack.cuda.first(2), {}});
  if (parts.empty()) return parts;

  const manifest::Manifest free = without_pins(manifest, choice);
  host::Host any_driver = host;
  any_driver.driver = {};
  host::Host any_machine = any_driver;
  any_machine.gpus.clear();
  struct Step {
    Hold::By by;
    const manifest::Manifest& manifest;
    const host::Host& host;
    const host::Host& host_before;
  };
  for (const Step& step :
       {Step{Hold::By::update, manifest, host, host}, Step{Hold::By::manifest, free, host, host},
        Step{Hold::By::index, free, host, host}, Step{Hold::By::driver, free, any_driver, host},
        Step{Hold::By::gpu, free, any_machine, any_driver}}) {
    const std::optional<Choice> better = step.by < Hold::By::index
                                             ? usual_choice(matrix, step.manifest, step.host)
                                             : newest_choice(matrix, step.manifest, step.host);
    if (!better) continue;
    const bool is_of_host = step.by == Hold::By::driver || step.by == Hold::By::gpu;
    for (HeldPart& part : parts) {
      const Version newer = version_in(better->stack, part.id);
      if (newer > (part.holds.empty() ? part.version : part.holds.back().newer))
        part.holds.push_back(
            {step.by, newer, is_of_host ? objection(matrix, free, *better, step.host_before) : ""});
    }
  }
  return parts;
}

std::string_view name_of(Hold::By by) {
  switch (by) {
    case Hold::By::update: return "update";
    case Hold::By::manifest: return "manifest";
    case Hold::By::index: return "index";
    case Hold::By::driver: return "driver";
    case Hold::By::gpu: return "gpu";
  }
  return {};
}

}  // namespace envforge::plan
