#include "util/secrets.h"

#include <re2/re2.h>

namespace envforge {
namespace {

/// It goes by whole words, so that TOKENIZERS_PARALLELISM and MAX_TOKENS do not count.
bool is_name_of_secret(std::string_view name) {
  const Strings parts = words(lower(name), "_-.");
  // These say where a secret is, or how to treat it.
  if (parts.empty() || has({"file", "path", "dir", "length", "limit", "count", "size", "type"}, parts.back()))
    return false;
  // A model has tokens and a table has keys.
  const Strings ordinary{"pad",   "mask", "bos",     "eos",   "unk",    "sep",     "cls",       "start",
                         "end",   "stop", "special", "sort",  "cache",  "primary", "partition", "public",
                         "label", "text", "image",   "input", "target", "metric",  "column"};
  if (parts.size() > 1 && has({"token", "key"}, parts.back()) && has(ordinary, parts[parts.size() - 2]))
    return false;
  return std::ranges::any_of(parts, [&](const std::string& part) {
    const auto ends_with = [&](const std::string& end) { return part.ends_with(end); };
    return std::ranges::any_of(
               Strings{"token", "secret", "password", "passwd", "passphrase", "apikey", "accountkey",
                       "accesskey", "secretkey", "privatekey", "credential", "credentials"},
               ends_with) ||
           has({"auth", "authorization", "cookie", "dsn", "pat", "webhook"}, part) ||
           (parts.size() > 1 && has({"key", "pass", "pwd", "pw"}, part));
  });
}

/// A switch or a reference to a variable gives nothing away.
bool may_be_secret(const std::string& value) {
  return !value.empty() && value != secret_mark && value != "SECRET_LEFT_OUT" &&
         !RE2::FullMatch(value, R"((?i)0|1|true|false|yes|no|on|off|none|\$\w+|\$[{(].*)");
}

/// Replaces each match of `pattern` with what `change` makes of its three groups.
template <class Change>
std::string with_each(const std::string& text, const char* pattern, const Change& change) {
  const RE2 expression(std::string("(?s)(.*?)") + pattern, RE2::Latin1);
  re2::StringPiece rest(text);
  std::string result;
  for (std::string before, first, second, third;
       RE2::Consume(&rest, expression, &before, &first, &second, &third);)
    result += before + change(first, second, third);
  return result + std::string(rest);
}

}  // namespace

std::string hide_secrets(std::string text) {
  const auto hide = [&](const char* pattern, const std::string& start) {
    RE2::GlobalReplace(&text, RE2(pattern, RE2::Latin1), start + secret_mark);
  };
  text = with_each(
      text, R"((\w*)(://)([^\s"']+))",
      [](const std::string& scheme, const std::string& mark, std::string url) {
        const std::string credentials(credentials_of(url));
        if ((!scheme.ends_with("ssh") || contains(credentials, ":")) && !credentials.ends_with("}@"))
          url.erase(0, credentials.size());
        return scheme + mark + url;
      });
  hide(R"((?i)([?&][\w-]*(?:key|sig|signature|token|credential|password|secret)=)[^\s&"'#$]+)", "\\1");
  hide(R"((://[^/\s]+/t/)\w\w-[0-9a-f-]{20,})", "\\1");
  hide(R"((?i)\b((?:bearer|authorization: *(?:basic|token)) )[\w.~+/=-]{8,})", "\\1");
  hide(R"(((?:\s-u|--user)[ =]["']?[\w.@-]+:)[^\s"'$]+)", "\\1");
  hide(
      R"(\b(?:hf_[A-Za-z0-9]{12,}|(?:gh[pousr]_|github_pat_|glpat-|sk-|xox[abp]-|pypi-Ag|wandb_v1_|AKIA|eyJ)[\w.-]{16,}))",
      "");
  hide(R"(((?:wandb|huggingface-cli|hf auth) login +)\w{16,})", "\\1");
  hide(R"((?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$))", "");
  hide(R"((\b(?:mysql\w* [^\n;&|]*?-p|(?:sshpass|login)(?: [^\n;&|]*?)? -p ?))[^\s$]\S*)", "\\1");
  const auto hide_value = [](const std::string& name, const std::string& between, const std::string& value) {
    const bool is_quoted = value.starts_with('"') || value.starts_with('\'');
    const std::string inside = is_quoted ? value.substr(1, value.size() - 2) : value;
    if (!is_name_of_secret(name) || !may_be_secret(inside) ||
        has({"bearer", "basic", "token"}, lower(inside)))
      return name + between + value;
    return name + between + (is_quoted ? value[0] + (secret_mark + value.substr(0, 1)) : secret_mark);
  };
  text = with_each(text,
                   R"((?i)(--[\w-]*(?:token|password|key|secret))( +)("[^"\n]*"|'[^'\n]*'|[^\s"'-][^\s"']*))",
                   hide_value);
  return with_each(
      text,
      R"((?i)([\w.-]*(?:token|secret|pass|pw|key|credential|auth|cookie|dsn|pat|webhook)[\w.-]*)(["']? *[=:] *)("[^"\n]*"|'[^'\n]*'|[^\s"',;}]+))",
      hide_value);
}

bool is_secret(std::string_view name, const std::string& value) {
  if (name.ends_with("_CREDENTIALS") && value.ends_with(".json")) return false;
  return (is_name_of_secret(name) && may_be_secret(value)) || hide_secrets(value) != value;
}

}  // namespace envforge
