#include "home/home.h"

#include <fmt/format.h>

#include "home/config.h"
#include "os/disk.h"
#include "util/error.h"

namespace envforge {
namespace {

fs::path choose_root(const Environ& env) {
  if (const std::string home = find_setting(env, "home").value; !home.empty()) return home;
  if (const std::string data = value_of(env, "XDG_DATA_HOME"); !data.empty())
    return fs::path(data) / "envforge";
  if (const std::string user = value_of(env, "HOME"); !user.empty())
    return fs::path(user) / ".local/share/envforge";
  throw bad_input("neither ENVFORGE_HOME nor HOME is set",
                  "set ENVFORGE_HOME to the folder that should hold environments");
}

}  // namespace

Home::Home(const Environ& env)
    : root_(real_path(choose_root(env))),
      temporary_(value_of(env, "TMPDIR").empty() ? "/tmp" : env.at("TMPDIR")) {
  require_searchable(root_, "ENVFORGE_HOME");
  const std::string shared = find_setting(env, "shared_store").value;
  if (!shared.empty() && shared != "none") shared_store_ = real_path(shared) / "store" / "v1";
}

bool Home::is_read_only() const {
  return is_folder(root_) && disk::is_read_only(is_folder(locks()) ? locks() : root_);
}

void require_searchable(const fs::path& folder, std::string_view what) {
  if (folder.string().find_first_of(":;\n\t") != std::string::npos) {
    throw bad_input(fmt::format("{} is {}, and search paths cannot hold a `:`, `;`, tab or line break", what,
                                folder.string()),
                    "choose another folder");
  }
}

}  // namespace envforge
