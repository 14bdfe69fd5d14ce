#include "manifest/secrets.h"

#include "manifest/harmless.h"
#include "manifest/package_keys.h"
#include "util/encoding.h"
#include "util/secrets.h"
#include "util/url.h"
#include "util/yaml.h"

namespace envforge::manifest {
namespace {

using yaml::Node;

void name_once(Strings& left_out, const std::string& what) {
  if (!has(left_out, what)) left_out.push_back(what);
}

/// `key` is the manifest's own key that the node lies under.
void take_secrets_out(Node& node, const std::string& key, const Strings& known, Strings& left_out) {
  if (key == "env") {
    std::erase_if(node.children, [&](const Node& variable) {
      if (!is_secret(variable.key, variable.value)) return false;
      name_once(left_out,
                "the variable " + variable.key + ", which holds a secret; set it where the program runs");
      return true;
    });
  }
  const bool is_address = has({"indexes", "find_links", "channels", "pip", "conda"}, key);
  std::string clean = is_address ? redact(node.value) : hide_secrets(node.value);
  for (const std::string& secret : is_address ? Strings() : known)
    clean = replace_all(clean, secret, secret_mark);
  if (clean != node.value)
    name_once(left_out, is_address ? "the credentials for " + clean + "; put them in ~/.netrc"
                                   : "a secret under `" + key + "`");
  // A shell would take the usual mark for a redirection.
  node.value = key == "build" || key == "tasks" ? replace_all(clean, secret_mark, "SECRET_LEFT_OUT") : clean;
  const bool is_row = key.empty() || key == "matrix";
  for (Node& child : node.children) {
    const bool is_env_of_task = key == "tasks" && lower(child.key) == "env" && lower(node.key) != "tasks";
    const bool is_own_key = node.kind == Node::Kind::map && (is_row || is_env_of_task);
    take_secrets_out(child, is_own_key ? lower(child.key) : key, known, left_out);
  }
}

void keep_only_packages(Node& row) {
  std::erase_if(row.children, [](const Node& key) {
    return has({"notes", "build", "tasks"}, lower(key.key));
  });
  for (Node& key : row.children) {
    if (lower(key.key) == "matrix") std::ranges::for_each(key.children, keep_only_packages);
    if (lower(key.key) == "env")
      std::erase_if(key.children,
                    [](const Node& variable) { return !is_harmless_variable(variable.key, variable.value); });
  }
}

struct WithoutSecrets {
  std::string text;
  Strings left_out;
};

WithoutSecrets without_secrets(const Manifest& manifest) {
  WithoutSecrets result{decode_text(manifest.text, "the manifest"), {}};
  const Strings known = secrets_in(manifest);
  Node clean = yaml::parse(result.text, "the manifest");
  take_secrets_out(clean, "", known, result.left_out);
  for (const std::string& address : addresses_in(manifest))
    result.text = replace_all(result.text, address, redact(address));

  const auto is_in_text = [&](const std::string& secret) { return contains(result.text, secret); };
  if (yaml::format(yaml::parse(result.text, "the manifest")) == yaml::format(clean)) {
    if (hide_secrets(result.text) == result.text && std::ranges::none_of(known, is_in_text)) return result;
    result.left_out.emplace_back("the comments, since one seems to hold a secret");
  }
  result.text = yaml::format(clean).substr(1) + "\n";
  return result;
}

}  // namespace

Shareable to_share(const Manifest& manifest, const Vocabulary& known) {
  WithoutSecrets clean = without_secrets(manifest);
  // The text has all of the base in it, and where that lay is of no use elsewhere.
  if (manifest.base)
    clean.text =
        replace_all(clean.text, "\n  path: " + yaml::quote(manifest.base->path) + "\n", "\n  path: merged\n");
  Shareable shared{parse_manifest(clean.text, "the manifest", known), clean.left_out};
  shared.manifest.readers = manifest.readers;
  return shared;
}

Readers readers_of_copies(const Manifest& manifest) {
  if (!manifest.readers.are_everyone) return manifest.readers;
  return {.are_everyone = manifest.text.empty() || without_secrets(manifest).left_out.empty()};
}

bool is_private_variable(const Manifest& manifest, const std::string& name, const std::string& value) {
  const auto is_in_value = [&](const std::string& secret) { return contains(value, secret); };
  return is_secret(name, value) || std::ranges::any_of(secrets_in(manifest), is_in_value) ||
         (!manifest.readers.are_everyone && !is_harmless_variable(name, value));
}

std::string privacy_note(const Manifest& manifest) {
  if (readers_of_copies(manifest).are_everyone) return {};
  if (manifest.readers.are_everyone) return "# This copy lacks the manifest's secrets.";
  return "# This copy lacks what is private to the manifest's owner" +
         (manifest.readers.group ? " and to group " + std::to_string(*manifest.readers.group) : "") + ".";
}

std::string text_for_others(const Manifest& manifest) {
  Node root = yaml::parse(without_secrets(manifest).text, "the manifest");
  if (!manifest.readers.are_everyone) keep_only_packages(root);
  return privacy_note(manifest) + yaml::format(root) + "\n";
}

Strings secrets_in(const Manifest& manifest) {
  Strings secrets;
  const auto add_password = [&](std::string_view url) {
    const std::string_view credentials =
        has_scheme(url) ? credentials_of(url.substr(url.find("://") + 3)) : "";
    if (credentials.empty() || contains(redact(url), credentials)) return;
    const std::string_view password = credentials.substr(credentials.find(':') + 1);
    secrets.emplace_back(password.substr(0, password.size() - 1));
  };
  for (const std::string& address : addresses_in(manifest)) add_password(address);
  const auto add_variables = [&](const StringMap& variables) {
    for (const auto& [name, value] : variables) {
      if (is_secret(name, value)) secrets.push_back(value);
      add_password(value);
    }
  };
  for (const Request& row : manifest.rows) add_variables(row.env);
  for (const NamedTask& task : manifest.tasks) add_variables(task.env);
  // A short one, or a plain word such as postgres, would also be found in ordinary text.
  std::erase_if(secrets, [](const std::string& secret) {
    return secret.size() < 6 ||
           (secret.size() < 12 && lower(secret) == secret && std::ranges::all_of(secret, is_letter));
  });
  return secrets;
}

}  // namespace envforge::manifest
