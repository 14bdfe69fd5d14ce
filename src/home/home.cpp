#include "home/home.h"

#include <fmt/format.h>

#include "home/config.h"
#include "os/conventions.h"
#include "os/disk.h"
#include "util/error.h"

namespace envforge {
namespace {

fs::path choose_root(const Environ& env) {
  if (const std::string home = find_setting(env, "home").value; !home.empty()) return home;
  if (const std::string data = value_of(env, on_windows ? "LOCALAPPDATA" : "XDG_DATA_HOME"); !data.empty())
    return fs::path(data) / "envforge";
  if (const std::string user = value_of(env, "HOME"); !user.empty())
    return fs::path(user) / ".local/share/envforge";
  throw bad_input(
      std::string("neither ENVFORGE_HOME nor ") + (on_windows ? "LOCALAPPDATA" : "HOME") + " is set",
      "set ENVFORGE_HOME to the folder that should hold environments");
}

}  // namespace

Home::Home(const Environ& env) : root_(real_path(choose_root(env))), temporary_(temporary_folder(env)) {
  require_searchable(root_, "ENVFORGE_HOME");
  const std::string shared = find_setting(env, "shared_store").value;
  if (!shared.empty() && shared != "none" && on_windows)
    throw bad_input("a shared store does not work on Windows, where it would need symbolic links",
                    "unset it, and share a mirror instead: see `envforge mirror --help`");
  if (!shared.empty() && shared != "none") shared_store_ = real_path(shared) / "store" / "v1";
}

bool Home::is_read_only() const {
  return is_folder(root_) && disk::is_read_only(is_folder(locks()) ? locks() : root_);
}

void require_searchable(const fs::path& folder, std::string_view what) {
  if (folder.string().find_first_of(on_windows ? ";" : ":;\n\t") != std::string::npos) {
    throw bad_input(fmt::format("{} is {}, and search paths cannot hold a `:`, `;`, tab or line break", what,
                                folder.string()),
                    "choose another folder");
  }
}

}  // namespace envforge
