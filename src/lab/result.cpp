#include "lab/result.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "util/encoding.h"
#include "util/error.h"

namespace envforge::lab {
namespace {

std::string text_at(const nlohmann::json& object, const char* key) {
  return object.is_object() && object.contains(key) && object[key].is_string()
             ? join(words(object[key].get<std::string>()), " ")
             : "";
}

void read_check(const nlohmann::json& report, Result& result) {
  result.verdict = report.at("ok").get<bool>()
                       ? check::parse_verdict(report.at("gpu").get<std::string>()).value()
                       : check::Verdict::failed;
  result.state = Result::State::answered;
  result.driver = text_at(report, "driver");
  result.forward_compat = text_at(report, "forward_compat");
  const auto add_fault = [&](const nlohmann::json& fault, const std::string& label) {
    if (result.faults.empty()) result.cause = label + text_at(fault, "message");
    result.faults.push_back({label + text_at(fault, "message"), text_at(fault, "fix")});
  };
  if (report.contains("error")) add_fault(report["error"], "");
  for (const auto& finding : report.at("findings")) {
    if (text_at(finding, "severity") == "error") add_fault(finding, text_at(finding, "cause") + ": ");
  }
  Strings gpus;
  for (const auto& device : report.value("devices", nlohmann::json::array())) {
    gpus.push_back(text_at(device, "name"));
    if (result.verdict == check::Verdict::passed && !device.value("ok", true))
      result.unused_gpus.push_back(fmt::format("GPU {}", device.value("index", 0U)));
    const double speed = device.value("images_per_second", 0.0);
    if (speed <= 0) continue;
    double& slowest = result.speeds.try_emplace(gpus.back(), speed).first->second;
    slowest = std::min(slowest, speed);
    result.images_per_second =
        result.images_per_second == 0 ? speed : std::min(result.images_per_second, speed);
  }
  if (gpus.empty()) gpus = report.value("gpus", Strings());
  Strings kinds;
  for (const std::string& gpu : std::set<std::string>(gpus.begin(), gpus.end())) {
    const auto count = std::ranges::count(gpus, gpu);
    kinds.push_back(count > 1 ? fmt::format("{} x {}", count, gpu) : gpu);
  }
  result.gpu = join(kinds, ", ");
  result.gpus = read_gpu_figures(report);
}

void read_environment(const nlohmann::json& environment, Result& result) {
  if (!environment.is_object()) return;
  result.environment = text_at(environment, "name");
  result.stack = text_at(environment, "summary");
  for (const char* key : {"framework", "framework_version", "build", "python", "cuda", "cudnn", "platform"})
    result.versions.push_back(text_at(environment.value("stack", nlohmann::json()), key));
  // Earlier releases knew only the default platform, and did not name it.
  if (result.versions.back().empty()) result.versions.back() = Platform().name();
  result.manifest = text_at(environment, "manifest");
  result.entry = text_at(environment, "entry");
  result.by_hand = environment.value("by_hand", Strings());
  result.from_shared_store = environment.value("from_shared_store", Strings());
  if (!environment.contains("packages")) return;
  result.packages.emplace();
  for (const auto& package : environment["packages"])
    result.packages->push_back(
        {text_at(package, "name"), text_at(package, "version"), text_at(package, "source")});
}

Result read_result(const fs::path& file) {
  const std::string bytes = read_input(file, "result of `check --json`", std::size_t{16} << 20U);
  Result result{file.stem(), file.stem()};
  try {
    const nlohmann::json report = nlohmann::json::parse(decode_text(bytes, file.string()));
    if (!text_at(report, "host").empty()) result.host = text_at(report, "host");
    result.time = parse_time(text_at(report, "time"));
    // The scripts in deploy/ write this before they ask a node, so that no old result is left.
    if (!report.value("answered", true)) {
      result.state = Result::State::no_answer;
      result.cause = "the machine did not answer";
      return result;
    }
    read_check(report, result);
    read_environment(report.value("environment", nlohmann::json()), result);
  } catch (const std::exception&) {
    // A node that died leaves an empty file, and must not hide the others.
    result = {file.stem(), file.stem()};
    result.cause = fmt::format("{} holds no result of `envforge check --json`{}", file.filename().string(),
                               trim(bytes).empty() ? ": the machine did not answer" : "");
  }
  return result;
}

}  // namespace

std::string Result::verdict_name() const {
  switch (state) {
    case State::answered: return std::string(name_of(verdict));
    case State::unreadable: return "unreadable";
    case State::no_answer: return "no-answer";
    case State::outdated: return "outdated";
  }
  return {};
}

std::vector<Result> read_results(const Strings& paths) {
  std::vector<Result> results;
  for (const fs::path path : paths) {
    if (!is_folder(path)) {
      results.push_back(read_result(path));
      continue;
    }
    Strings names = names_in(path);
    std::erase_if(names,
                  [](const std::string& name) { return name.starts_with('.') || !name.ends_with(".json"); });
    if (names.empty())
      throw bad_input(
          fmt::format("the folder {} has no result", path.string()),
          "run `envforge check NAME --json > HOST.json` on each machine, and put the files there");
    for (const std::string& name : names) results.push_back(read_result(path / name));
  }
  return results;
}

void name_apart(std::vector<Result>& results) {
  std::map<std::string, unsigned> counts;
  for (const Result& result : results) ++counts[result.host];
  for (Result& result : results) {
    if (result.file != result.host && counts.at(result.host) > 1)
      result.host = fmt::format("{} ({})", result.file, result.host);
  }
}

}  // namespace envforge::lab
