#include "lab/bundle.h"

#include <fmt/format.h>

#include <cstdlib>

#include "fetch/pack.h"
#include "fetch/unpack.h"
#include "os/disk.h"
#include "os/file_hash.h"
#include "os/interrupt.h"
#include "os/system.h"
#include "os/thread_pool.h"

namespace envforge::lab {
namespace {

constexpr const char* contents_name = "envforge-bundle";
constexpr unsigned bundle_format = 1;
constexpr const char* copy_again =
    "copy the bundle again, or make it again with `envforge bundle`; nothing was installed";

/// A tar begins with the name of its first file.
bool looks_like_bundle(const fs::path& file) {
  return is_file(file) && File::open(file).read_at(0, 100).starts_with(contents_name);
}

Strings hashes_of(const fs::path& folder, const Strings& files) {
  Strings hashes(files.size());
  ThreadPool(usable_cores() - 1).for_each(files.size(), [&](std::size_t i) {
    if (status_of(folder / files[i]).kind == FileStatus::Kind::file)
      hashes[i] = sha256_of_file(folder / files[i]);
  });
  return hashes;
}

/// The lines after the format's, as sha256sum writes them. Absent if the list is not whole.
std::optional<Strings> read_contents(const fs::path& folder, const fs::path& bundle) {
  Strings lines = words(try_read_file(folder / contents_name).value_or(""), "\n");
  if (lines.empty() || !lines[0].starts_with("# format ")) return std::nullopt;
  require_format(parse_number(lines[0].substr(9)).value_or(0), bundle_format, bundle.string());
  lines.erase(lines.begin());
  const auto well_formed = [](const std::string& line) {
    return line.size() > 66 && is_contained_path(line.substr(66));
  };
  return std::ranges::all_of(lines, well_formed) ? std::optional(lines) : std::nullopt;
}

}  // namespace

void require_replaceable(const fs::path& bundle) {
  if (present(bundle) && !looks_like_bundle(bundle))
    throw bad_input(bundle.string() + " exists, and is not a bundle", "give another path");
  if (disk::is_read_only(real_path(bundle).parent_path()))
    throw bad_input(fmt::format("the folder of {} is missing or cannot be written", bundle.string()),
                    "give another path");
}

void write_bundle(const fs::path& folder, const fs::path& bundle, bool is_private, Reporter& reporter) {
  const Task task(reporter, "Packing " + bundle.filename().string());
  Strings files = files_under(folder);
  std::erase(files, ".lock");
  const Strings hashes = hashes_of(folder, files);
  std::string contents = fmt::format("# format {}\n", bundle_format);
  for (std::size_t i = 0; i < files.size(); ++i) contents += fmt::format("{}  {}\n", hashes[i], files[i]);
  disk::write_new(folder / contents_name, contents);
  files.insert(files.begin(), contents_name);
  if (is_private) disk::make_private(bundle);
  disk::rewrite_file(
      bundle, [&](File& output) { fetch::pack(folder, files, output); }, is_private ? 0600 : 0666);
}

std::string digest_of_bundle(const fs::path& bundle) {
  if (!looks_like_bundle(bundle))
    throw bad_input(
        is_file(bundle) ? bundle.string() + " is not a bundle" : "there is no file " + bundle.string(),
        "give --bundle a file that `envforge bundle` wrote");
  // A tar's header takes 512 bytes, and gives the size of its file in octal digits.
  const File file = File::open(bundle);
  const std::uint64_t size = std::strtoull(file.read_at(124, 12).c_str(), nullptr, 8);
  return sha256_of(file.read_at(512, std::min<std::uint64_t>(size, 64U << 20U)));
}

void open_bundle(const fs::path& bundle, const fs::path& folder, Reporter& reporter) {
  if (!is_file(bundle))
    throw bad_input("there is no file " + bundle.string(),
                    "give --bundle a file that `envforge bundle` wrote");
  const Task task(reporter, "Unpacking " + bundle.filename().string());
  const std::uint64_t size = File::open(bundle).size();
  disk::require_space(folder, size);
  std::string problem;
  try {
    // Many nodes may read it at once, and a shared disk serves few large reads best.
    fetch::unpack(*fetch::open_file(bundle, std::min<std::uint64_t>(size + 1, 64U << 20U)), "the bundle",
                  folder, fetch::Limits::for_size(size));
  } catch (const fetch::BadArchive& error) {
    // What did come out shows where the fault is.
    problem = std::string("\n") + error.what();
  }
  const std::optional<Strings> lines = read_contents(folder, bundle);
  if (!lines && !looks_like_bundle(bundle))
    throw bad_input(bundle.string() + " is not a bundle",
                    "give --bundle a file that `envforge bundle` wrote");
  if (!lines)
    throw failure(fmt::format("{}: its list, {}, is damaged{}", bundle.string(), contents_name, problem),
                  copy_again);

  Strings files;
  for (const std::string& line : *lines) files.push_back(line.substr(66));
  const Strings hashes = hashes_of(folder, files);
  Strings faults;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (hashes[i] != (*lines)[i].substr(0, 64))
      faults.push_back(files[i] +
                       (hashes[i].empty() ? " is missing" : " is damaged: its SHA-256 hash does not match"));
  }
  if (faults.empty() && problem.empty()) return;
  const std::size_t more = faults.size() - std::min<std::size_t>(faults.size(), 3);
  faults.resize(faults.size() - more);
  throw failure(fmt::format("{} is damaged or incomplete:\n{}{}{}", bundle.string(), join(faults, "\n"),
                            more > 0 ? "\nand " + counted(more, "more file") : "", problem),
                copy_again);
}

fs::path keep_project(const fs::path& project, const Home& home) {
  // Consent is given for a folder, so the name must change whenever the contents do.
  ThreadPool pool(usable_cores() - 1);
  std::string contents;
  for (const auto& [path, record] : scan_tree(project, {}, pool)) contents += path + record.hash;
  fs::path kept = home.projects() / sha256_of(contents).substr(0, 16);
  disk::make_folders(home.projects());
  if (!present(kept)) disk::rename(project, kept);
  // A temporary folder may have lost some of the files.
  for (const std::string& file : present(project) ? files_under(project) : Strings()) {
    if (!present(kept / file)) disk::copy_for_editing(project / file, kept / file);
  }
  return kept;
}

}  // namespace envforge::lab
