#include "doctor/anonymise.h"

#include <re2/re2.h>

#include "util/secrets.h"

namespace envforge::doctor {
namespace {

void collect_names(const std::string& text, const std::string& pattern, Strings& names) {
  const RE2 expression(pattern, RE2::Latin1);
  re2::StringPiece rest(text);
  for (std::string name; RE2::FindAndConsume(&rest, expression, &name);) names.push_back(name);
}

void hide(std::string& text, const std::string& pattern, const char* replacement) {
  RE2::GlobalReplace(&text, RE2(pattern, RE2::Latin1), replacement);
}

void hide_names(std::string& text, Strings names, const char* replacement) {
  std::ranges::sort(names, std::greater(), &std::string::size);
  for (const std::string& name : names) {
    // These name nobody, and hiding them would spoil the report.
    if (name.size() < 2 || has({"root", "user", "localhost", "gpu", "cuda", "nvidia", "python"}, lower(name)))
      continue;
    // Twice, since two of them in a row share the character between.
    for (int pass = 0; pass < 2; ++pass)
      hide(text, "(?i)(^|[^a-z0-9])" + RE2::QuoteMeta(name) + "($|[^a-z0-9])", replacement);
  }
}

}  // namespace

std::string anonymise(std::string text, Strings users, Strings hosts) {
  // Python's dotted names look like domain names, so only the usual endings count.
  const std::string domain =
      R"((?:\.[a-z\d-]+)+\.(?:edu|gov|com|org|net|local|lan|internal|cluster|)"
      "uk|de|fr|ch|nl|se|dk|fi|it|es|be|pl|cz|ie|eu|ca|au|nz|cn|jp|kr|tw|hk|sg|il|br|ru)";
  const std::string end_of_name = R"((?:$|[^\w.(]|\.(?:\s|$)))";
  text = hide_secrets(redact(text));
  collect_names(text, R"((?:/home\d*|/Users|/users)/([\w.-]+))", users);
  collect_names(text, R"((?i)[a-z]:\\+Users\\+([^\\\n]+))", users);
  collect_names(text, R"(([\w.+-]+)@[A-Za-z][\w.-]+)", users);
  collect_names(text, R"([\w.+-]+@([A-Za-z][\w.-]+))", hosts);
  collect_names(text, R"((?i)(?:hostname: |for host: |on this host \()([\w.-]+))", hosts);
  // These are how launchers, NCCL and Slurm name the nodes of a job.
  collect_names(text, R"(\bhost +: ([\w.-]+))", hosts);
  collect_names(text, R"(([\w.-]+):\d+:\d+ (?:\[\d+\] )?(?:\S+ )?NCCL )", hosts);
  collect_names(text, R"(srun: error: ([\w.-]+): task)", hosts);
  collect_names(text, R"((?:JOB|STEP) [\d.]+ ON ([\w.-]+))", hosts);
  // The first part of a full name is hidden on its own too, if a digit shows that it is no ordinary word.
  collect_names(text, R"((?i)\b([a-z-]+\d[a-z\d-]*))" + domain + end_of_name, hosts);
  for (const std::string& name : Strings(hosts)) hosts.push_back(name.substr(0, name.find('.')));

  hide(text, R"(://[^/\s]+)", "://<host>");
  hide(text, R"((?i)\b[a-z][a-z\d-]*)" + domain + "(" + end_of_name + ")", "<host>\\1");
  // A log is hidden more widely than a manifest, since nothing has to run from the report.
  hide(text, R"((?i)\b(bearer|basic) [\w.~+/=-]{8,})", "\\1 <secret>");
  hide(
      text,
      R"((?i)([\w-]*(?:token|secret|passw(?:or)?d|credential|api[_-]?key|_key)[\w-]*["']? ?[=:] ?|--(?:token|password|api-key) )(?:"[^"\n]*"|'[^'\n]*'|\S+))",
      "\\1<secret>");
  hide(text, R"(\b(?:hf_|gh[pousr]_|github_pat_|glpat-|sk-|xox[abp]-|pypi-|AKIA|eyJ)[\w.-]{12,})",
       "<secret>");
  hide(text, R"(\b(GPU|MIG)-[0-9a-f]{8}[0-9a-f-]*)", "\\1-<uuid>");
  // Versions such as cuDNN 8.1.0.77 and cuRAND 10.3.7.77 look like addresses, but follow a library's name.
  hide(text, R"((?i)((?:\.so\.|==|cu[a-z]+ |version:? )\d+)\.(\d+\.\d+\.\d+))", "\\1\x01\\2");
  hide(text, R"(\b\d{1,3}(?:\.\d{1,3}){3}\b)", "<address>");
  hide_names(text, std::move(hosts), "\\1<host>\\2");
  hide_names(text, std::move(users), "\\1<user>\\2");
  return replace_all(text, "\x01", ".");
}

}  // namespace envforge::doctor
