#include "project/draft.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "manifest/marker.h"
#include "manifest/switches.h"
#include "plan/implied.h"
#include "project/conda_specs.h"

namespace envforge::project {

namespace {

using manifest::Requirement;
using manifest::Requirements;
using Strength = Draft::Wish::Strength;

/// The name that another line gives to the package at this place, or else the place.
std::string name_at(const Requirements& lines, const std::string& location) {
  const auto named = std::ranges::find_if(
      lines, [&](const Requirement& line) { return line.location == location && !line.name.empty(); });
  return named == lines.end() ? location : named->name;
}

/// Joins the lines for one package, as pip does.
Requirements merged(const Requirements& lines) {
  Requirements result;
  std::map<std::string, std::size_t> places;
  for (const Requirement& line : lines) {
    const auto [place, is_new] = places.try_emplace(
        (line.name.empty() ? name_at(lines, line.location) : line.name) + ";" + line.marker, result.size());
    if (is_new) result.push_back(line);
    Requirement& all = result[place->second];
    for (const std::string& extra : line.extras) {
      if (!has(all.extras, extra)) all.extras.push_back(extra);
    }
    for (const std::string& clause : words(line.versions, ",")) {
      if (!has(words(all.versions, ","), clause)) all.versions += (all.versions.empty() ? "" : ",") + clause;
    }
    if (!line.location.empty()) all.location = line.location;
    all.editable = all.editable || line.editable;
    if (!all.location.empty()) all.versions.clear();
  }
  return result;
}

class Drafter {
 public:
  Drafter(const Dependencies& found, const plan::Matrix& matrix, const std::string& framework)
      : found_(found), matrix_(matrix) {
    draft_.framework = framework;
  }

  Draft run() {
    draft_.left = found_.left;
    wish_python(found_.python, Strength::build);
    Requirements lines = sort_conda_specs(found_, matrix_.libraries, draft_);
    const Requirements pip = for_some_platform(found_.pip, true);
    draft_.places = found_.places;
    if (!lines.empty() || !found_.image.package.empty()) draft_.places.need_pypi();
    // conda runs pip last, so its version is the one that stays.
    std::erase_if(lines, [&](const Requirement& from_conda) {
      return std::ranges::any_of(pip, [&](const Requirement& each) {
        return each.name == from_conda.name && !each.versions.empty();
      });
    });
    lines.insert(lines.end(), pip.begin(), pip.end());
    for (Requirement& line : lines) correct_name(line);
    draft_.overrides = for_some_platform(found_.overrides, false);
    choose_framework(lines);
    choose_further_frameworks(lines);
    for (const Requirement& line : merged(lines)) place(line);
    for (const Requirement& constraint : merged(for_some_platform(found_.constraints, false)))
      place_constraint(constraint);
    if (!provided_.empty())
      draft_.left.push_back(join(provided_, ", ") +
                            ": these come with Python, the framework or CUDA, or are for another system");
    use_hints();
    draft_.wish("cuda", found_.asked_cuda, Strength::explicit_version);
    for (const auto& each : found_.build_switches)
      draft_.toolchain = draft_.toolchain || manifest::asks_for_cuda(each.second).value_or(false);
    return std::move(draft_);
  }

 private:
  [[nodiscard]] const Library* library() const {
    return draft_.framework.empty() ? nullptr : &matrix_.libraries.at(draft_.framework);
  }
  [[nodiscard]] bool is_framework(const std::string& name) const {
    return library() != nullptr && has(library()->packages, name);
  }

  void wish_python(std::string versions, Strength strength) {
    // There is no Python 4, so that bound says nothing.
    RE2::GlobalReplace(&versions, R"( |,? *< *4(\.0)*$)", "");
    RE2::GlobalReplace(&versions, R"(([<>]=?[0-9.]+?)\.?\*)", R"(\1)");
    const auto spec = VersionSpec::parse(versions);
    if (spec) draft_.wish("python", spec->text(), strength);
    if (!spec) draft_.left.push_back("python " + versions + ": these are not versions");
  }

  /// The library or the part of the stack that a line speaks of. It is empty for an ordinary package.
  [[nodiscard]] std::string part_of_stack(const Requirement& line) const {
    const Library* named = matrix_.libraries.in_package(line.name);
    return named != nullptr ? named->id : (is_provided(line.name) ? line.name : "");
  }

  /// A line keeps its marker, for uv to judge for each platform, so that the result is the same on every
  /// machine. But a manifest has one version of each part of the stack, so there the line for Linux counts.
  Requirements for_some_platform(Requirements lines, bool names_dropped) {
    const auto is_for_linux = [](const Requirement& line) {
      return manifest::marker_holds(line.marker, {Platform()}).value_or(true);
    };
    Strings parts_for_linux;
    for (Requirement& line : lines) {
      if (line.marker.empty() && found_.names.listed("only_for_windows", line.name))
        line.marker = "sys_platform == 'win32'";
      if (!part_of_stack(line).empty() && is_for_linux(line)) parts_for_linux.push_back(part_of_stack(line));
    }
    std::erase_if(lines, [&](const Requirement& line) {
      const bool applies =
          manifest::marker_holds_everywhere(line.marker).value_or(true) &&
          (is_for_linux(line) || !(is_provided(line.name) || has(parts_for_linux, part_of_stack(line))));
      if (!applies && names_dropped)
        draft_.left.push_back(redact(line.text()) + ": it is for another system");
      return !applies;
    });
    for (Requirement& line : lines) {
      const bool is_settled = part_of_stack(line).empty()
                                  ? manifest::marker_holds_everywhere(line.marker).has_value()
                                  : manifest::marker_holds(line.marker, {Platform()}).has_value();
      if (is_settled) line.marker.clear();
    }
    return lines;
  }

  [[nodiscard]] bool is_provided(const std::string& name) const {
    return found_.names.listed("provided_by_pip", name);
  }

  void correct_name(Requirement& line) {
    const std::string right = value_of(matrix_.facts().wrong_names, line.name);
    if (right.empty() || !line.location.empty() || found_.places.bound().contains(line.name)) return;
    draft_.left.push_back(
        fmt::format("{}: that is not the package's name on PyPI, so envforge takes {}", line.name, right));
    line.name = right;
    if (line.exact_version().starts_with("0.0")) line.versions.clear();
  }

  /// A frozen list also has what one framework needs of another. That lacks the other's compiled half.
  [[nodiscard]] bool only_comes_with_another(const Library& library, const Requirements& lines) const {
    const auto brings_it = [&](const Requirement& line) {
      const Library* other = matrix_.libraries.in_package(line.name);
      return other != nullptr && has(other->brings, library.id);
    };
    const auto shows_use = [&](const Requirement& line) {
      return line.name == library.module + "lib" ||
             (has(library.packages, line.name) && !line.extras.empty()) ||
             matrix_.libraries.needed_by(line.name) == &library;
    };
    return std::ranges::any_of(lines, brings_it) && std::ranges::none_of(lines, shows_use);
  }

  void choose_further_frameworks(const Requirements& lines) {
    for (const Requirement& line : lines) {
      const Library* named = matrix_.libraries.in_package(line.name);
      if (named != nullptr && named->id != draft_.framework && further(named->id) == nullptr &&
          line.location.empty() && !manifest::asks_for_cpu(line) && !only_comes_with_another(*named, lines))
        draft_.further_frameworks.push_back({named->id});
    }
  }

  manifest::Framework* further(const std::string& id) {
    const auto found = std::ranges::find(draft_.further_frameworks, id, &manifest::Framework::id);
    return found == draft_.further_frameworks.end() ? nullptr : &*found;
  }

  void choose_framework(const Requirements& lines) {
    if (!draft_.framework.empty()) return;
    // A build for the CPU is the framework only if the project has no other.
    for (const bool on_cpu : {false, true}) {
      for (const Requirement& line : lines) {
        const Library* named = matrix_.libraries.in_package(line.name);
        if (named != nullptr && draft_.framework.empty() && manifest::asks_for_cpu(line) == on_cpu &&
            !only_comes_with_another(*named, lines))
          draft_.framework = named->id;
      }
    }
    if (const Library* in_image = matrix_.libraries.in_package(found_.image.package);
        draft_.framework.empty() && in_image != nullptr)
      draft_.framework = in_image->id;
    for (const Requirement& line : lines) {
      if (const Library* needed = matrix_.libraries.needed_by(line.name);
          draft_.framework.empty() && needed != nullptr)
        draft_.framework = needed->id;
    }
  }

  /// The plan has one release of the framework, so a line that depends on the Python is judged for the
  /// likeliest one.
  bool holds_for_likely_python(const Requirement& line) {
    const VersionSpec allowed =
        VersionSpec::parse(draft_.versions.contains("python") ? draft_.versions.at("python").value : "")
            .value_or(VersionSpec());
    const auto python = std::ranges::find_if(matrix_.pythons,
                                             [&](const Version& series) { return allowed.overlaps(series); });
    if (python == matrix_.pythons.end() ||
        manifest::marker_holds(line.marker, {Platform(), *python}).value_or(true))
      return true;
    draft_.left.push_back(fmt::format("{}: it is not for Python {}", redact(line.text()), python->text()));
    return false;
  }

  void take_framework(Requirement line) {
    if (!holds_for_likely_python(line)) return;
    if (!line.location.empty()) {
      draft_.left.push_back(redact(line.location) + ": envforge chooses the framework's file itself");
      std::string version;
      if (RE2::PartialMatch(replace_all(line.location, "%2B", "+"), R"(/\w+-([0-9][^-/]*)-[^/]*\.whl)",
                            &version))
        line.versions = "==" + version;
      line.location.clear();
    }
    if (line.name.ends_with("-cpu") || contains(line.versions, "+cpu") || has(line.extras, "cpu"))
      draft_.left.push_back(line.text() + ": envforge installs the GPU build instead of this CPU build");
    if (contains(line.versions, "dev") || contains(line.name, "nightly"))
      draft_.left.push_back(line.text() + ": envforge installs a release instead of this nightly build");
    if (draft_.framework_version.text() != line.spec().text()) draft_.framework_version.narrow(line.spec());
    draft_.wish("cuda", manifest::cuda_named_by(line.text()), Strength::build);
    std::erase_if(line.extras,
                  [](const std::string& extra) { return manifest::is_cuda_extra(extra) || extra == "cpu"; });
    if (!line.extras.empty()) draft_.pip.push_back({line.name, line.extras});
  }

  /// Returns whether the package is a part of the stack, and so not an item of its own.
  bool take_stack_part(const Requirement& line) {
    const std::string series = line.spec().lowest().first(2).text();
    if (is_framework(line.name)) {
      take_framework(line);
    } else if (const Library* other = matrix_.libraries.in_package(line.name);
               other != nullptr && further(other->id) != nullptr) {
      if (holds_for_likely_python(line)) further(other->id)->version.narrow(line.spec());
    } else if (line.name == "python") {
      wish_python(line.versions.empty() ? "3" : line.versions, Strength::explicit_version);
    } else if (has({"cuda", "cudatoolkit", "cudnn"}, line.name)) {
      draft_.wish(line.name == "cudnn" ? "cudnn" : "cuda", series, Strength::explicit_version);
    } else if (line.location.empty() && is_provided(line.name)) {
      if (line.name.starts_with("nvidia-cuda-runtime")) draft_.wish("cuda", series, Strength::build);
      if (line.name.starts_with("nvidia-cudnn")) draft_.wish("cudnn", series, Strength::build);
      if (library() != nullptr && line.name == library()->module + "lib") core_version_ = line.spec();
      provided_.push_back(line.name);
    } else {
      return false;
    }
    return true;
  }

  /// The stack decides the build of the framework's companions, so +cu118 is taken off them.
  Requirement without_build(Requirement line) {
    if (RE2::PartialMatch(line.versions, R"(\+(cu[0-9]+|cpu)$)")) {
      draft_.wish("cuda", manifest::cuda_named_by(line.versions), Strength::hint);
      line.versions.erase(line.versions.rfind('+'));
    }
    return line;
  }

  void place(const Requirement& line) {
    if (take_stack_part(line)) return;
    draft_.pip.push_back(plan::is_cpu_build(matrix_, line) ? line : without_build(line));
    draft_.conda.erase(line.name);
  }

  void place_constraint(const Requirement& constraint) {
    if (constraint.versions.empty() ||
        ((is_framework(constraint.name) || is_provided(constraint.name)) && take_stack_part(constraint)))
      return;
    const Requirement plain = without_build(constraint);
    const auto asked = std::ranges::find(draft_.pip, plain.name, &Requirement::name);
    if (asked != draft_.pip.end() && asked->location.empty() && plain.marker.empty() &&
        asked->marker.empty()) {
      const bool is_within = !plain.exact_version().empty() && asked->spec().admits(plain.spec().lowest());
      asked->versions =
          is_within || asked->versions.empty() ? plain.versions : asked->versions + "," + plain.versions;
    } else if (asked == draft_.pip.end() || asked->location.empty()) {
      draft_.constraints.push_back(plain);
    }
  }

  void use_hints() {
    const BaseImage& image = found_.image;
    if (draft_.framework_version.any()) draft_.framework_version = core_version_;
    const Version in_image = Version::leading(image.version);
    const bool is_from_image =
        is_framework(image.package) && !in_image.empty() && draft_.framework_version.admits(in_image);
    if (is_from_image) draft_.framework_version = VersionSpec(in_image);
    draft_.wish("python", Version::leading(image.python).first(2).text(), Strength::hint);
    const bool fixes_cuda = library() != nullptr && library()->fixes_cuda;
    // pip's build of such a framework brings its own CUDA, whatever the image has.
    if (is_from_image || !fixes_cuda)
      draft_.wish("cuda", Version::leading(image.cuda).first(2).text(), Strength::hint);
    if (!fixes_cuda) draft_.wish("cudnn", image.cudnn, Strength::hint);
    draft_.wish("cuda", found_.index_cuda, Strength::hint);
    // A framework that compiles at run time is given nvcc for its ptxas, which envforge adds anyway.
    const auto& rows = matrix_.rows_of(draft_.framework);
    if (std::ranges::any_of(rows, &plan::LibraryRow::xla) &&
        std::ranges::any_of(
            found_.conda, [](const std::string& spec) { return manifest::conda_name(spec) == "cuda-nvcc"; }))
      draft_.toolchain = false;
    if (!fixes_cuda) return;
    if (draft_.versions.erase("cudnn") > 0)
      draft_.left.push_back(fmt::format("the version of cuDNN: {} brings its own", library()->title));
    if (const auto cuda = draft_.versions.find("cuda"); cuda != draft_.versions.end()) {
      // Here CUDA's version only chooses among the framework's builds.
      if (const auto exact = Version::parse(cuda->second.value)) cuda->second.value = exact->first(2).text();
      cuda->second.strength = Strength::hint;
    }
  }

  const Dependencies& found_;
  const plan::Matrix& matrix_;
  Draft draft_;
  Strings provided_;
  VersionSpec
      core_version_;  ///< that of the framework's compiled half, which is often the only one that is pinned
};

}  // namespace

void Draft::wish(const std::string& key, const std::string& value, Wish::Strength strength) {
  if (!value.empty() && (!versions.contains(key) || versions[key].strength <= strength))
    versions[key] = {value, strength};
}

Draft make_draft(const Dependencies& found, const plan::Matrix& matrix, const std::string& framework) {
  return Drafter(found, matrix, framework).run();
}

}  // namespace envforge::project
