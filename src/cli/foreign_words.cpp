#include "cli/foreign_words.h"

namespace envforge::cli {

namespace {

struct Pointer {
  const char* words;
  const char* advice;
};

}  // namespace

std::string pointer_for_command(const std::string& word) {
  for (const Pointer& pointer :
       {Pointer{"install i pip",
                "`envforge add PKG` installs a package, and `envforge create` installs all that the manifest "
                "has"},
        {"sync", "`envforge create` makes the environment match the manifest and its lock"},
        {"uninstall", "`envforge drop PKG` takes a package out"},
        {"rm delete destroy",
         "`envforge drop PKG` takes a package out, and `envforge remove NAME` removes an environment"},
        {"upgrade up", "`envforge update` upgrades packages, and `envforge outdated` shows which it would"},
        {"tasks", "`envforge task` lists the tasks, and `envforge task NAME` runs one"},
        {"ls envs", "`envforge list` shows the environments, and `envforge packages` their packages"},
        {"env",
         "`envforge list` shows the environments, `envforge create` makes one, and `envforge remove NAME` "
         "removes one"},
        {"venv new virtualenv",
         "`envforge init` writes a manifest, and `envforge create` makes its environment"},
        {"activate deactivate",
         "source the script that `envforge info NAME` shows, and `deactivate` undoes it; or start `envforge "
         "shell`"},
        {"exec python", "`envforge run -- CMD` runs a command in the project's environment"},
        {"clean prune cache", "`envforge gc` frees what nothing uses"},
        {"freeze", "`envforge export NAME` writes the packages in other tools' forms"},
        {"show status",
         "`envforge info` shows the project's environment, and `envforge packages NAME` its packages"},
        {"compile", "`envforge lock` pins the exact files"},
        {"version", "write `envforge --version`"}}) {
    if (has(words(pointer.words), word)) return pointer.advice;
  }
  return {};
}

std::string pointer_for_options(const std::string& command, const Strings& typed) {
  // Each of the words is a command and an option.
  for (const Pointer& pointer :
       {Pointer{"create:-n",
                "write --name NAME; the packages and Python's version go into a manifest, which `envforge "
                "init` writes"},
        {"create:-p", "write --prefix DIR"},
        {"create:-f create:--file create:-r",
         "give the file with no option, as in `envforge create environment.yml`"},
        {"create:-y create:--yes add:-y add:--yes drop:-y drop:--yes remove:-y remove:--yes",
         "leave it out, since envforge does not ask"},
        {"create:--frozen run:--frozen", "write --locked"},
        {"create:--python", "put `python: VERSION` into the manifest"},
        {"add:-r add:--requirement add:--requirements",
         "list the file under `requirements` in the manifest, and run `envforge create`"},
        {"add:-U add:--upgrade lock:-P lock:--upgrade-package", "`envforge update PKG` upgrades a package"},
        {"add:-c add:--channel create:-c create:--channel",
         "`envforge add --conda PKG` takes a package from conda-forge; other channels go under `channels` in "
         "the manifest"},
        {"add:-i add:--index-url add:--extra-index-url add:--index",
         "put the index under `indexes` in the manifest"},
        {"add:-n drop:-n update:-n", "go to the project's folder, or give --manifest FILE"},
        {"lock:--locked lock:--frozen", "`envforge lock --check` says whether the lock is up to date"},
        {"run:--no-sync", "write --no-update"},
        {"run:-n run:--name remove:-n remove:--name shell:-n info:-n",
         "give the name with no option, right after the command"}}) {
    for (const std::string& word : typed) {
      if (has(words(pointer.words), command + ":" + word.substr(0, word.find('=')))) return pointer.advice;
    }
  }
  return {};
}

}  // namespace envforge::cli
