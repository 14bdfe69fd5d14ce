#include "sync/older_code.h"

#include "locking/no_stack.h"
#include "plan/implied.h"
#include "sync/project_trial.h"

namespace envforge {

void require_stack_for_older_code(const plan::Matrix& matrix, const manifest::Manifest& manifest,
                                  const fs::path& path, const host::Hosts& hosts) {
  if (manifest.code.empty() || manifest.rows.size() > 1) return;
  const manifest::Request row = plan::with_implied(matrix, manifest.rows[0]);
  const code::Tables tables;
  for (const code::Removal& removal : tables.removals) {
    const Library* library = matrix.libraries.in_package(removal.needs.name);
    if (!removal.is_whole_rewrite || library == nullptr || !row.has_framework(library->id)) continue;
    const Version next = removal.needs.spec().clauses().at(0).version;
    const Version lowest = manifest::Request(row).version_of(library->id).lowest();
    // The user has asked for the later one, and the trial will name what the code lacks.
    if (lowest >= next) continue;

    const auto fits = [&](bool on_cpu, bool allow_jit, bool is_alone = false) {
      manifest::Request older;
      older.add_framework({library->id, removal.needs.spec()});
      for (const manifest::Framework& other :
           is_alone ? std::vector<manifest::Framework>() : row.frameworks())
        older.add_framework({other.id});
      older.without_cuda = on_cpu;
      older.allow_jit = allow_jit;
      return plan::make_plan(matrix, {manifest.name, "", {older}, ""}, hosts).ok();
    };
    if (fits(row.without_cuda, row.allow_jit, true)) continue;
    const code::ProjectCode code = read_named_code(manifest.code, path, tables);
    const code::Use* sign = code::sign_of_older_major(code, removal, !lowest.empty());
    if (sign == nullptr) continue;

    Strings choices;
    if (fits(true, false))
      choices.push_back(fmt::format(
          "write `cuda: none` in the manifest{}, to run it on the CPU",
          present(path) ? ""
                        : fmt::format(" (`envforge import {} -o {}` writes that file)",
                                      typed_path((path.parent_path() / ".").lexically_normal().string()),
                                      typed_path(path.string()))));
    if (fits(false, true))
      choices.emplace_back(
          "write `jit: allow`, to have the driver compile it for this GPU, which is slow to start and may "
          "fail");
    choices.emplace_back(
        "use an older GPU; `envforge plan --gpu NAME --driver VERSION` says whether one fits");
    choices.push_back(fmt::format("port the code, and write `framework: {} >={}`; {}", library->id,
                                  next.text(), removal.port));
    const std::string message = fmt::format("this is {0} {1} code ({2}), and only {0} {3} supports that GPU",
                                            library->title, next[0] - 1, sign->sentence(), next[0]);
    throw NoStack(message, {{Cause::gpu_unsupported, Severity::error,
                             fmt::format("no release of {} {} runs on this host ({})", library->title,
                                         next[0] - 1, hosts.at(0).summary()),
                             join(choices, "\nor "), choices}});
  }
}

}  // namespace envforge
