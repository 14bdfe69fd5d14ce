#include "cli/user_environments.h"

#include <fmt/format.h>

#include "cleanup/ad_hoc.h"
#include "workspace/stack_users.h"

namespace envforge {

Strings visit_user_environments(Workspace& workspace, const fs::path& place,
                                const std::function<void(const fs::path&, const Environment&)>& visit) {
  if (!present(place))
    throw bad_input(place.string() + " does not exist",
                    "give --users the users' home folders, or the folder that holds them");
  Strings unread;
  const auto read = [&](const std::string& what, const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      unread.push_back(what);
      workspace.frontend().warn(
          fmt::format("the environments of {} were not checked: {}", what, error.what()));
    }
  };
  const auto visit_user = [&](const fs::path& user) {
    const std::optional<Home> home = home_in(user);
    if (!home || (workspace.has_home() && home->root() == workspace.home().root())) return;
    if (present(home->envs()) && !may_list(home->envs()))
      throw failure("you may not read " + home->envs().string(), "");
    for (const std::string& name : listed_names(*home))
      read(user.string() + ": " + name, [&] { visit(user, Environment(*home, name)); });
  };
  read(place, [&] {
    if (home_in(place)) return visit_user(place);
    for (const std::string& name : names_in(place)) {
      if (!name.starts_with('.') && is_folder(place / name))
        read(place / name, [&] { visit_user(place / name); });
    }
  });
  return unread;
}

}  // namespace envforge
