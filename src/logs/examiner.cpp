#include "logs/examiner.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "logs/patterns.h"
#include "model/gpu_code.h"

namespace envforge::logs {
namespace {

constexpr std::size_t unrecognised_at_each_end = 100;

/// Logs repeat one message with other times, ranks and counts.
std::size_t shape_of(std::string text) {
  std::erase_if(text, is_digit);
  return std::hash<std::string>()(text);
}

/// The first path in a quoted line that lies among installed packages, and ends with `ending`.
std::string installed_path_in(const std::string& line, const std::string& ending) {
  for (const std::string& word : words(line, " :'\"")) {
    if (word.ends_with(ending) && contains(word, "-packages/")) return word;
  }
  return {};
}

}  // namespace

bool LogContents::shows_trouble() const {
  return !unrecognised.empty() ||
         std::ranges::any_of(sightings, [](const Sighting& each) { return !each.symptom.is_harmless(); });
}

LogExaminer::LogExaminer() : reader_([this](const Passage& passage) { examine(passage); }) {}

void LogExaminer::examine(const Passage& passage) {
  const std::vector<int> signs = symptoms_.screen(passage.text);
  if (signs.empty() && !passage.lines[0].raised) return;
  // Locating is the slow part.
  if (repeats_.size() > 100'000) repeats_.clear();
  if (++repeats_[shape_of(passage.text) ^
                 std::hash<std::string>()(fmt::format("{}", fmt::join(signs, " ")))] > 32)
    return;

  const std::vector<Match> matches = symptoms_.locate(passage, signs);
  for (const Match& match : matches) {
    const Symptom& symptom = symptoms_[match.symptom];
    if (symptom.role != Role::unknown) {
      const std::uint64_t number = passage.line_at(match.start).number;
      keep({match.symptom,
            {symptom, values_of(match, passage), {number, passage.quote(match.start, match.end)}, number},
            passage.lines.back().number});
    }
  }
  collect_unrecognised(passage, matches);
}

Values LogExaminer::values_of(const Match& match, const Passage& passage) const {
  Values values;
  for (const auto& [name, value] : match.values) values[name] = dotted(name, value);

  std::string module = value_of(values, "module");
  if (values.contains("extension")) {
    const std::string path =
        installed_path_in(passage.quote(match.start, match.end), "/" + values["extension"]);
    if (!path.empty()) {
      values["path"] = path;
      module = path.substr(path.rfind("-packages/") + 10);
    }
  }
  module = module.substr(0, module.find_first_of("./-"));
  if (const std::string package = symptoms_.package_of(module); !package.empty())
    values.emplace("package", package);
  if (const auto& raised = passage.lines[0].raised; raised && !raised->own_place.empty())
    values["place"] = raised->own_place;
  return values;
}

void LogExaminer::keep(Kept seen) {
  constexpr std::size_t most_of_one_rule = 8;
  const auto is_about_another = [&](const Sighting& earlier, const char* name) {
    const Values& values = seen.sighting.values;
    return earlier.values.contains(name) && values.contains(name) &&
           earlier.values.at(name) != values.at(name);
  };
  std::size_t alike = 0;
  for (Kept& earlier : kept_) {
    if (earlier.symptom != seen.symptom) continue;
    const bool differs =
        is_about_another(earlier.sighting, "library") || is_about_another(earlier.sighting, "module");
    if (differs && !seen.sighting.symptom.is_harmless() && ++alike < most_of_one_rule) continue;
    if (seen.sighting.symptom.role == Role::last ||
        seen.sighting.values.size() > earlier.sighting.values.size()) {
      seen.sighting.first_line = earlier.sighting.first_line;
      earlier = std::move(seen);
    }
    return;
  }
  kept_.push_back(std::move(seen));
}

void LogExaminer::collect_unrecognised(const Passage& passage, const std::vector<Match>& matches) {
  for (std::size_t i = 0; i < passage.lines.size(); ++i) {
    const Passage::Line& line = passage.lines[i];
    const std::size_t end = passage.end_of(i);
    // After a colon, the message goes on in the next line.
    const std::size_t end_of_message = passage.text[end - 1] == ':' ? passage.end_of(i + 1) : end;
    std::optional<std::size_t> error;
    if (line.raised) error = line.start;
    bool is_explained = false;
    for (const Match& match : matches) {
      const Role role = symptoms_[match.symptom].role;
      if (match.end <= line.start) continue;
      const bool is_vague = role == Role::unknown || role == Role::guess;
      if (!is_vague && match.start < end_of_message) is_explained = true;
      if (is_vague && match.start < end && !error) error = match.start;
    }
    if (error && !is_explained)
      keep_unrecognised({line.number, passage.quote(*error, std::min(end, *error + 200)), line.raised});
  }
}

void LogExaminer::keep_unrecognised(QuotedLine line) {
  // The passages' shapes are in the same table, and the line break sets these apart from them.
  if (++repeats_[shape_of(line.text + "\n")] > 1) return;
  if (contents_.unrecognised.size() < unrecognised_at_each_end)
    return contents_.unrecognised.push_back(std::move(line));
  latest_unrecognised_.push_back(std::move(line));
  if (latest_unrecognised_.size() <= unrecognised_at_each_end) return;
  latest_unrecognised_.pop_front();
  ++contents_.left_out;
}

LogContents LogExaminer::finish() {
  reader_.finish();
  std::ranges::move(latest_unrecognised_, std::back_inserter(contents_.unrecognised));
  for (Kept& each : kept_) {
    // The loader's errors and Python's warnings name a file without a traceback.
    const std::string file = installed_path_in(each.sighting.line.text, "");
    if (!file.empty() && !each.sighting.symptom.is_harmless()) contents_.package_files.push_back(file);
    each.sighting.ends_the_log =
        each.end_of_passage == reader_.last_line() && each.sighting.line.number + 2 >= each.end_of_passage;
    contents_.sightings.push_back(std::move(each.sighting));
  }
  append(contents_.package_files, reader_.tracebacks().package_files());
  Strings errors = contents_.package_files;
  for (const Sighting& each : contents_.sightings) errors.push_back(each.line.text);
  contents_.facts = facts_.finish(errors);
  for (const std::string& file : contents_.package_files) {
    const std::string inside = file.substr(file.rfind("-packages/") + std::string_view("-packages/").size());
    const std::string package = symptoms_.package_of(inside.substr(0, inside.find_first_of("./-")));
    if (!package.empty() && !has(contents_.raisers, package)) contents_.raisers.push_back(package);
  }
  return std::move(contents_);
}

}  // namespace envforge::logs
