#include "home/home.h"

#include <fmt/format.h>

#include <cstdlib>

#include "home/config.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "util/error.h"

namespace envforge {
namespace {

constexpr std::string_view scratch_prefix = "work-";

fs::path choose_root(const Environ& env) {
  if (const std::string home = find_setting(env, "home").value; !home.empty()) return home;
  if (const std::string data = value_of(env, "XDG_DATA_HOME"); !data.empty())
    return fs::path(data) / "envforge";
  if (const std::string user = value_of(env, "HOME"); !user.empty())
    return fs::path(user) / ".local/share/envforge";
  throw bad_input("neither ENVFORGE_HOME nor HOME is set",
                  "set ENVFORGE_HOME to the folder that should hold environments");
}

/// Held shared while a scratch folder is made and locked, so that a sweep never sees one in between.
FileLock gate(const fs::path& parent, FileLock::Mode mode) {
  for (;;) {
    if (auto lock = FileLock::attempt(parent / ".gate", mode)) return std::move(*lock);
    interruptible_sleep(std::chrono::milliseconds(1));
  }
}

}  // namespace

Home::Home(const Environ& env) : root_(real_path(choose_root(env))) {
  require_searchable(root_, "ENVFORGE_HOME");
  const std::string shared = find_setting(env, "shared_store").value;
  if (!shared.empty() && shared != "none") shared_store_ = real_path(shared) / "store" / "v1";
}

void require_searchable(const fs::path& folder, std::string_view what) {
  if (folder.string().find_first_of(":;\n\t") != std::string::npos) {
    throw bad_input(fmt::format("{} is {}, and search paths cannot hold a `:`, `;`, tab or line break", what,
                                folder.string()),
                    "choose another folder");
  }
}

Scratch::Scratch(const fs::path& parent) {
  const FileLock making = gate(parent, FileLock::Mode::shared);
  std::string name = parent / (std::string(scratch_prefix) + "XXXXXX");
  if (::mkdtemp(name.data()) == nullptr) throw system_failure("create a folder in", parent.string(), errno);
  path_ = name;
  lock_ = FileLock::attempt(path_ / ".owner", FileLock::Mode::exclusive);
}

Scratch::~Scratch() {
  // Closed first: NFS cannot remove a folder that holds an open file.
  lock_.reset();
  disk::try_remove(path_);
}

void Scratch::for_each_abandoned(const fs::path& parent, const std::function<void(const fs::path&)>& visit) {
  if (!present(parent)) return;
  Strings names;
  {
    const FileLock listing = gate(parent, FileLock::Mode::exclusive);
    names = names_in(parent);
  }
  for (const std::string& name : names) {
    if (!name.starts_with(scratch_prefix)) continue;
    try {
      if (const auto owner = FileLock::attempt(parent / name / ".owner", FileLock::Mode::exclusive))
        visit(parent / name);
    } catch (const Error&) {
      // Its owner, just finishing, may be removing it too.
      if (present(parent / name / ".owner")) throw;
    }
  }
}

}  // namespace envforge
