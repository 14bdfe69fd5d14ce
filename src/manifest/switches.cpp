#include "manifest/switches.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "manifest/location.h"
#include "manifest/requirement.h"

namespace envforge::manifest {

std::map<std::string, Strings> read_switches(const yaml::Node& map) {
  static const RE2 form(R"((?s)[A-Za-z_]\w*=.*|-C [^\s=]+=.*)");
  std::map<std::string, Strings> switches;
  for (const yaml::Node& package : map.entries()) {
    const std::string key = made_of(package.key, "._-") && !package.key.starts_with('.')
                                ? package_name(package.key)
                                : package.key;
    for (const yaml::Node& item : package.items()) {
      if (!RE2::FullMatch(item.text(), form))
        throw item.error(fmt::format("`{}` is not a build switch", item.text()),
                         "write VARIABLE=VALUE, or \"-C SETTING=VALUE\"");
      switches[key].push_back(item.text());
    }
  }
  return switches;
}

Strings switches_for(const Request& request, const Package& package) {
  Strings switches;
  for (const auto& [key, own] : request.build_switches) {
    if (is_name_or_place_of(package, key)) append(switches, own);
  }
  return switches;
}

std::optional<bool> asks_for_cuda(const std::string& text) {
  // These name a place or a version, and decide nothing.
  static const RE2 other(
      R"((?i)\w*(arch|device|home|path|root|dir|version|block|cache|alloc|memory|jit|flags|f16|mmq|graph|growth)\w*[:=]\S*)");
  static const RE2 on(R"((?i)(cuda|cublas|gpu)\w*(:bool)?=["']?(on|1|true|yes)\b|--cuda(_ext)?\b)");
  static const RE2 off(
      R"((?i)(cuda|cublas|gpu)\w*(:bool)?=["']?(off|0|false|no)\b|(no|skip|disable|without)_?(cuda|gpu)\w*=(on|1|true|yes)\b|(only_cpu|cpu_only)=(on|1|true))");
  std::string rest = text;
  RE2::GlobalReplace(&rest, other, "");
  // Many variables speak of CUDA to the running program.
  static const RE2 of_build(R"((?is)-C .*|\w*(force|build|with|use|enable|ext|args|only|skip|no_)\w*=.*)");
  if (!RE2::FullMatch(rest, of_build) || contains(rest, "_DSA=")) return std::nullopt;
  if (RE2::PartialMatch(rest, off)) return false;
  return RE2::PartialMatch(rest, on) ? std::optional(true) : std::nullopt;
}

std::optional<bool> asks_for_cuda(const Strings& switches) {
  std::optional<bool> answer;
  for (const std::string& each : switches) {
    if (const std::optional<bool> own = asks_for_cuda(each)) answer = own;
  }
  return answer;
}

std::optional<bool> asks_for_cuda(const Request& request, const Package& package, const Strings& optional) {
  if (has(optional, package.name) && switches_for(request, package).empty()) return false;
  Strings all;
  for (const auto& [name, value] : request.env) all.push_back(name + "=" + value);
  append(all, switches_for(request, package));
  return asks_for_cuda(all);
}

}  // namespace envforge::manifest
