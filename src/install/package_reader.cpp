#include "install/package_reader.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "audit/gpu_sources.h"
#include "audit/wheel_contents.h"
#include "clients/direct.h"
#include "clients/uv_source.h"
#include "home/scratch.h"
#include "os/disk.h"
#include "util/encoding.h"

namespace envforge {

namespace {

plan::SourceContents read_source_folder(const fs::path& folder, const Libraries& libraries, bool is_archive) {
  std::string scripts;
  for (const char* name : {"setup.py", "pyproject.toml", "CMakeLists.txt", "meson.build"})
    scripts += as_utf8(try_read_file(folder / name).value_or("")) + "\n";
  plan::SourceContents contents{.tools = build_requirements(folder)};
  if (is_file(folder / "CMakeLists.txt")) append(contents.tools, {"cmake", "ninja"});
  for (const Library& library : libraries.all()) {
    if (!library.extension_helper.empty() && contains(scripts, library.extension_helper))
      contents.framework = library.id;
  }
  // A project's folder may hold a whole data set, so there the scripts alone must tell.
  static const RE2 compiles(R"(CUDAExtension|\.cu\b|(LANGUAGES|enable_language)[^)]*CUDA)");
  const auto is_cuda = [](const std::string& file) { return file.ends_with(".cu"); };
  contents.has_cuda_code = is_archive ? RE2::PartialMatch(scripts, "(?i)cuda|nvcc") &&
                                            std::ranges::any_of(files_under(folder), is_cuda)
                                      : RE2::PartialMatch(scripts, compiles);
  contents.compiles_when_run = is_archive && audit::compiles_when_run(folder, libraries);
  return contents;
}

}  // namespace

std::map<std::string, plan::WheelContents> read_wheels_with(Supplier& supplier, const plan::Matrix& matrix,
                                                            const PipProblem& problem, const Packages& wheels,
                                                            const host::Host& host) {
  std::map<std::string, plan::WheelContents> contents;
  try {
    supplier.fetch_wheels(wheels, problem.indexes, problem.python, problem.platform);
    for (const Package& wheel : wheels)
      contents[wheel.name] = audit::read_wheel(supplier.store().files(store::key_of(wheel)), matrix, host);
  } catch (const Error& error) {
    supplier.clients().reporter().warn(
        fmt::format("{} could not be read now, so the lock may lack what it needs of CUDA: {}",
                    label_of_wheels(wheels), split(error.what(), '\n')[0]));
  }
  return contents;
}

plan::SourceContents read_source_with(const Clients& clients, const plan::Matrix& matrix,
                                      const PipProblem& problem, const Package& package) {
  const auto* local = std::get_if<LocalPath>(&package.origin);
  if (local != nullptr && local->sha256.empty())
    return read_source_folder(clients.locations().usable(local->path), matrix.libraries, false);

  // A line for each field, so that the next lock need not download it again.
  const fs::path note = clients.home().cache() / "sources" / package.content_id();
  if (const Strings lines = split(try_read_file(note).value_or(""), '\n'); lines.size() == 4)
    return {lines[0] == "cuda", lines[1], words(lines[2], "\t"), lines[3] == "compiles"};
  const Scratch work(clients.home().scratch());
  const fs::path folder = unpack_source(clients, problem, package, work.path());
  if (folder.empty()) return {};
  plan::SourceContents contents = read_source_folder(folder, matrix.libraries, true);
  disk::make_folders(note.parent_path());
  disk::replace_file(
      note, join({contents.has_cuda_code ? "cuda" : "", contents.framework, join(contents.tools, "\t"),
                  contents.compiles_when_run ? "compiles" : "does not compile"},
                 "\n"));
  return contents;
}

}  // namespace envforge
