#include "project/to_manifest.h"

#include <fmt/format.h>

#include <algorithm>

#include "plan/planner.h"
#include "project/draft.h"

namespace envforge::project {

namespace {

using manifest::Requirement;

/// Anything but an absolute path stays as it is.
std::string relative_to(const fs::path& folder, const std::string& address) {
  if (!is_full_path(address)) return address;
  const std::string path = fs::path(address).lexically_relative(folder);
  if (path.starts_with("../../../")) return address;
  return path == "." || path.starts_with("..") ? path : "./" + path;
}

std::string format_list(const std::string& key, const Strings& items) {
  std::string text = items.empty() ? "" : key + ":\n";
  for (const std::string& item : items) text += "  - " + yaml::quote(item) + "\n";
  return text;
}

std::string format_requirements(const std::string& key, manifest::Requirements requirements,
                                const fs::path& folder) {
  for (Requirement& requirement : requirements)
    requirement.location = relative_to(folder, requirement.location);
  Strings texts = manifest::texts_of(requirements);
  std::ranges::sort(texts);
  return format_list(key, texts);
}

std::string format_places(const Places& places, const fs::path& folder) {
  std::map<std::string, Strings> bound;
  for (const auto& [name, address] : places.bound()) bound[relative_to(folder, address)].push_back(name);
  std::string text = bound.empty() && places.indexes().empty() ? "" : "indexes:\n";
  for (const std::string& address : places.indexes())
    text += "  - " + yaml::quote(relative_to(folder, address)) + "\n";
  for (const auto& [address, names] : bound)
    text += fmt::format("  - {{url: {}, packages: {}}}\n", yaml::quote(address), yaml::flow_list(names));
  Strings links = places.find_links();
  for (std::string& address : links) address = relative_to(folder, address);
  return text + format_list("find_links", links) + (places.is_without_pypi() ? "pypi: none\n" : "") +
         format_list("from_pypi", places.from_pypi());
}

std::string format_channels(Strings channels, const fs::path& folder) {
  // A manifest has conda-forge last unless it says otherwise.
  if (!channels.empty() && channels.back() == "conda-forge") channels.pop_back();
  for (std::string& address : channels) address = relative_to(folder, address);
  return format_list("channels", channels);
}

std::string format_hashes(const std::map<std::string, Strings>& hashes) {
  std::string text = hashes.empty() ? "" : "hashes:\n";
  for (const auto& [package, allowed] : hashes)
    text += fmt::format("  {}: {}\n", yaml::quote(package), yaml::flow_list(allowed));
  return text;
}

std::string format_draft(const Draft& draft, const Dependencies& found, const ManifestOptions& options) {
  std::string text = "name: " + yaml::quote(options.name) + "\n";
  text += format_list("code", options.code);
  Strings frameworks{std::string(trim(draft.framework + " " + draft.framework_version.text()))};
  for (const manifest::Framework& further : draft.further_frameworks)
    frameworks.emplace_back(trim(further.id + " " + further.version.text()));
  if (!draft.framework.empty())
    text +=
        fmt::format("framework: {}\n", frameworks.size() == 1 ? frameworks[0] : yaml::flow_list(frameworks));
  for (const char* key : {"python", "cuda", "cudnn"}) {
    if (draft.versions.contains(key)) text += fmt::format("{}: \"{}\"\n", key, draft.versions.at(key).value);
  }
  std::map<std::string, Version> preferred = found.preferred;
  if ((options.is_whole_project || found.is_complete) && draft.framework.empty() &&
      !draft.versions.contains("cuda") && !found.preferred.contains("cuda"))
    preferred["cuda"] = Version();
  // A preference says nothing where there is only one version to take.
  std::erase_if(preferred, [&](const auto& each) {
    const std::string asked = each.first == draft.framework         ? draft.framework_version.text()
                              : draft.versions.contains(each.first) ? draft.versions.at(each.first).value
                                                                    : "";
    return Version::parse(asked).has_value();
  });
  if (!preferred.empty()) text += "prefer:\n";
  for (const auto& [part, version] : preferred)
    text += fmt::format("  {}: \"{}\"\n", part, version.empty() ? "none" : version.text());
  if (const std::optional<Date> day = options.as_of ? options.as_of : found.as_of)
    text += fmt::format("as_of: {}\n", format_date(*day));
  if (draft.toolchain) text += "toolchain: true\n";
  if (draft.nccl) text += "components: [nccl]\n";
  text += format_places(draft.places, options.folder) + format_channels(found.channels, options.folder);
  Strings conda;
  for (const auto& [name, spec] : draft.conda) {
    const std::string channel = manifest::conda_channel(spec);
    conda.push_back(relative_to(options.folder, channel) + spec.substr(channel.size()));
  }
  text += format_requirements("pip", draft.pip, options.folder) + format_list("conda", conda) +
          format_requirements("overrides", draft.overrides, options.folder) +
          format_requirements("constraints", draft.constraints, options.folder);
  if (!found.build_switches.empty()) text += "build_switches:\n";
  for (const auto& [package, switches] : found.build_switches)
    text += fmt::format("  {}: {}\n", yaml::quote(relative_to(options.folder, redact(package))),
                        yaml::flow_list(switches));
  if (!found.variables.empty()) text += "env:\n";
  for (const auto& [variable, value] : found.variables)
    text += fmt::format("  {}: {}\n", variable, yaml::quote(value));
  return text + manifest::format_tasks(found.tasks) + format_hashes(found.hashes);
}

/// A frozen version that the tables know to break the framework would only make the lock fail.
void drop_contradictions(const Strings& pins, Draft& draft) {
  for (const Requirement& pin : manifest::parse_requirements(pins)) {
    for (manifest::Requirements* list : {&draft.pip, &draft.constraints}) {
      std::erase_if(*list, [&](const Requirement& asked) {
        if (asked.name != pin.name || !asked.versions.starts_with("==") ||
            pin.spec().overlaps(asked.spec().lowest()))
          return false;
        draft.left.push_back(fmt::format("{}: the framework is limited to {}", asked.text(), pin.text()));
        return true;
      });
    }
  }
}

/// The draft with builds for the CPU in place of its further frameworks.
Draft with_further_on_cpu(Draft draft, const Libraries& libraries) {
  for (const manifest::Framework& further : std::exchange(draft.further_frameworks, {})) {
    const Library& library = libraries.at(further.id);
    const Version exact = further.version.clauses().size() == 1 && further.version.precision() > 2
                              ? further.version.lowest()
                              : Version();
    Requirement line{manifest::package_name(library.cpu_requirement.empty() ? library.packages.at(0)
                                                                            : library.cpu_requirement)};
    if (!exact.empty() && !library.cpu_requirement.empty() && further.version.text() == exact.text()) {
      line =
          manifest::parse_requirements({replace_all(library.cpu_requirement, "{version}", exact.text())})[0];
    } else {
      for (const VersionSpec::Clause& clause : further.version.clauses())
        line.versions += (line.versions.empty() ? "" : ",") + VersionSpec::text_of(clause) +
                         (clause.op == VersionSpec::Op::equal ? ".*" : "");
    }
    draft.pip.push_back(line);
    draft.left.push_back(fmt::format(
        "{}: it cannot share one CUDA with the rest, so envforge installs {} instead, which runs on the CPU",
        library.title, line.text()));
  }
  return draft;
}

/// The draft, and then the draft with less and less of what the project only hints at.
std::vector<Draft> with_fewer_hints(const Draft& draft) {
  std::vector<Draft> drafts{draft};
  const auto drop = [](Draft fewer, const std::string& key) {
    const auto wish = fewer.versions.find(key);
    if (key == "toolchain" && std::exchange(fewer.toolchain, false))
      fewer.left.emplace_back("nvcc: no source has it for this CUDA");
    if (wish == fewer.versions.end() || wish->second.strength != Draft::Wish::Strength::hint) return fewer;
    fewer.left.push_back(fmt::format("{} {}: the framework has no build for it", key, wish->second.value));
    fewer.versions.erase(wish);
    return fewer;
  };
  for (const char* key : {"cudnn", "cuda", "python", "toolchain"}) {
    for (const Draft& each : std::vector(drafts)) {
      if (Draft fewer = drop(each, key); fewer.left.size() > each.left.size())
        drafts.push_back(std::move(fewer));
    }
  }
  std::ranges::stable_sort(drafts, {}, [](const Draft& each) { return each.left.size(); });
  return drafts;
}

}  // namespace

std::string following(const std::string& file, const std::string& whole, const std::string& followed,
                      bool keeps_framework) {
  const yaml::Node theirs = followed.empty() ? yaml::Node() : yaml::parse(followed, file);
  std::string text;
  for (yaml::Node ours : yaml::parse(whole, file).children) {
    const yaml::Node& same = theirs[ours.key];
    const bool is_followed = ours.key != "name" && !(ours.key == "framework" && keeps_framework);
    if (is_followed && yaml::format(ours) == yaml::format(same)) continue;
    std::erase_if(ours.children, [&](const yaml::Node& item) {
      return ours.key != "framework" && std::ranges::any_of(same.children, [&](const yaml::Node& other) {
               return other.key == item.key && yaml::format(other) == yaml::format(item);
             });
    });
    if (ours.kind == yaml::Node::Kind::text || !ours.children.empty())
      text += ours.key + ":" + yaml::format(ours, "  ") + "\n";
    if (ours.key == "name") text += "requirements: " + yaml::flow_list({file}) + "\n";
  }
  return text;
}

Imported to_manifest(const Dependencies& found, const ManifestOptions& options, const plan::Matrix& matrix) {
  const Draft whole = make_draft(found, matrix, options.framework);
  if (options.code.empty() && !found.is_complete && whole.framework.empty() && whole.pip.empty() &&
      whole.conda.empty() && !whole.toolchain && std::ranges::all_of(whole.versions, [&](const auto& wish) {
        return wish.first == "python" && found.conda.empty();
      }))
    return {"", whole.left, {}};
  Findings conflicts;
  std::vector<Draft> drafts = with_fewer_hints(whole);
  if (!whole.further_frameworks.empty())
    std::ranges::move(with_fewer_hints(with_further_on_cpu(whole, matrix.libraries)),
                      std::back_inserter(drafts));
  for (Draft& draft : drafts) {
    const manifest::Manifest manifest = manifest::parse_manifest(
        format_draft(draft, found, options), "the imported manifest", matrix.vocabulary());
    const plan::HostPlan plan = plan::make_plan(matrix, manifest, {host::Host()}).hosts.at(0);
    if (conflicts.empty()) conflicts = plan.findings;
    if (!plan.choice) continue;
    const plan::LibraryRow* row = plan::look_up(matrix, plan.choice->stack).framework();
    if (row != nullptr && !draft.framework_version.any()) drop_contradictions(row->pins, draft);
    return {format_draft(draft, found, options), draft.left, {}};
  }
  return {format_draft(whole, found, options), whole.left, conflicts};
}

}  // namespace envforge::project
