#include "commands/known_secrets.h"

#include <set>

#include "cleanup/ad_hoc.h"
#include "manifest/secrets.h"
#include "util/secrets.h"
#include "util/url.h"
#include "workspace/auditing.h"
#include "workspace/generations.h"

namespace envforge {

namespace {

/// The words that the text's form gives away as secrets, such as the one after --password.
Strings secret_words(const std::string& text) {
  const std::string_view separators = " \t\r\n\"'=:@/&?,{}[]";
  const Strings kept = words(hide_secrets(text), separators);
  const std::set<std::string> is_kept(kept.begin(), kept.end());
  Strings found = words(text, separators);
  std::erase_if(found, [&](const std::string& word) { return is_kept.contains(word); });
  return found;
}

Strings secrets_of_environment(Workspace& workspace, const fs::path& folder) try {
  const std::optional<Generation> generation = generation_in(folder);
  if (!generation) return {};
  const manifest::Manifest manifest = stored_manifest(*generation, workspace.matrix());
  Strings secrets = manifest::secrets_in(manifest);
  append(secrets, secret_words(manifest.text));
  return secrets;
} catch (const Error&) {
  // doctor must work on a damaged environment, and reports that damage elsewhere.
  return {};
}

}  // namespace

Strings known_secrets(Workspace& workspace, const fs::path& folder) {
  Strings secrets;
  for (const auto& [name, value] : workspace.env()) {
    if (is_secret(name, value)) secrets.push_back(value);
  }
  if (!folder.empty()) append(secrets, secrets_of_environment(workspace, folder));
  // A log need not show which environment wrote it.
  for (const std::string& name : workspace.has_home() ? listed_names(workspace.home()) : Strings())
    append(secrets, secrets_of_environment(workspace, Environment(workspace.home(), name).path()));

  for (const std::string& secret : Strings(secrets)) {
    append(secrets, secret_words(secret));
    secrets.push_back(percent_encode(secret));
    // A webhook's key is the last part of its address.
    if (has_scheme(secret) && hide_secrets(secret) == secret) secrets.push_back(words(secret, "/").back());
  }
  // A short value would also match ordinary words.
  std::erase_if(secrets, [](const std::string& secret) { return secret.size() < 6; });
  std::ranges::sort(secrets, std::greater(), &std::string::size);
  return secrets;
}

}  // namespace envforge
