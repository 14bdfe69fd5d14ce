#include "generation/launchers.h"

#include "activate/launch.h"
#include "binary/headers.h"
#include "os/disk.h"
#include "util/resources.h"

namespace envforge {

namespace {

fs::path launchers_of(const Generation& generation) {
  return generation.whole().records() / activate::launchers_folder;
}

fs::path own_launcher_of(const Generation& generation) {
  return launchers_of(generation) / Platform::of_this_program().processor_name();
}

}  // namespace

void write_launcher(const Generation& stack, const std::string& name, bool for_several_processors) {
  if (!for_several_processors)
    return disk::write_new(activate::launcher_path(stack.root()), resource("envforge-launcher"), 0555);
  if (!present(own_launcher_of(stack)))
    disk::write_new(own_launcher_of(stack), resource("envforge-launcher"), 0555);
  const std::string script = replace_all(resource("templates/shells/launcher.sh"), "@NAME@", name);
  disk::write_new(stack.records() / "launcher",
                  replace_all(script, "@FOLDER@", shell_quote(launchers_of(stack).string())), 0555);
}

void take_over_launchers(const Generation& earlier, const Generation& generation) {
  if (!is_folder(launchers_of(generation))) return;
  std::map<std::string, fs::path> programs;
  for (const std::string& processor : names_in(launchers_of(earlier)))
    programs[processor] = launchers_of(earlier) / processor;
  if (programs.empty()) programs[earlier.entry().platform.processor_name()] = earlier.records() / "launcher";
  for (const auto& [processor, program] : programs) {
    if (is_file(program) && !present(launchers_of(generation) / processor))
      disk::copy_file(program, launchers_of(generation) / processor);
  }
}

void add_own_launcher(const Generation& generation) {
  const fs::path own = own_launcher_of(generation);
  const auto is_whole = [&] {
    const File file = File::open(own);
    return binary::read_headers(binary::reader_of(file), file.size()).state == binary::Headers::State::intact;
  };
  // One that was taken over is in no listing, so this is also what repairs it.
  if (is_folder(own.parent_path()) && !(is_file(own) && is_whole()) && !disk::is_read_only(own.parent_path()))
    disk::replace_file(own, resource("envforge-launcher"), 0555);
}

}  // namespace envforge
