#include "image/bytecode.h"

#include <fmt/format.h>

#include "os/disk.h"
#include "os/process.h"
#include "util/error.h"
#include "util/resources.h"

namespace envforge::image {

void add_bytecode(Layer& layer, const fs::path& python, const Version& version, const fs::path& work) {
  // Python takes some 200 bytes of memory for each byte that it compiles, and files of this size are tables
  // or tests.
  constexpr std::uint64_t largest = 600'000;
  std::map<std::string, fs::path> results;
  std::string list;
  for (const auto& [path, item] : layer.items) {
    if (!path.ends_with(".py") || !contains(path, "/lib/python") || item.source.empty() ||
        status_of(real_path(item.source)).size > largest)
      continue;
    const fs::path module = path;
    const fs::path result = work / std::to_string(results.size());
    results[module.parent_path() / "__pycache__" /
            fmt::format("{}.cpython-{}{}.pyc", module.stem().string(), version[0], version[1])] = result;
    list += join({item.source, path, result, ""}, {"\0", 1});
  }
  if (results.empty()) return;
  disk::write_new(work / "list", list);
  // With a fixed seed, sets are written in the same order each time.
  const ProcessResult finished =
      run({{python, "-S", "-B", "-c", std::string(resource("templates/python/compile_for_image.py")),
            work / "list", std::to_string(file_time)},
           {{"PYTHONHASHSEED", "0"}, {"LC_ALL", "C.UTF-8"}, {"PATH", "/usr/bin:/bin"}},
           work});
  if (!finished.ok())
    throw failure(fmt::format("Python could not compile the modules for the image ({}):\n{}",
                              finished.exit_description(), finished.err),
                  "check the free space in envforge's home");
  for (const auto& [path, file] : results) {
    if (present(file)) layer.items[path] = Item::from_file(file);
  }
}

}  // namespace envforge::image
