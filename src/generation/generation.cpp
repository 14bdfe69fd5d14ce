#include "generation/generation.h"

#include <fmt/format.h>

#include "activate/bases.h"
#include "activate/forwarding.h"
#include "activate/launch.h"
#include "manifest/secrets.h"
#include "os/disk.h"
#include "store/store.h"
#include "util/yaml.h"

namespace envforge {
namespace {

constexpr unsigned generation_format = 1;

bool is_blank(const std::string& text) {
  return text.find_first_not_of('\0') == std::string::npos;
}

bool is_cut_from(const std::string& text, const std::string& whole) {
  return text.size() < whole.size() && whole.starts_with(text);
}

}  // namespace

Strings keys_of(const lock::Entry& entry) {
  Strings keys;
  for (const Packages& packages : {entry.cuda, entry.python}) {
    for (const Package& package : packages) {
      if (!package.is_source()) keys.push_back(store::key_of(package));
    }
  }
  if (!entry.choice.stack.python.empty()) keys.push_back(store::key_of(entry.interpreter));
  if (!entry.toolchain.empty()) keys.push_back(store::key_of(entry.toolchain));
  return keys;
}

GenerationRecord parse_record(const std::string& text, const fs::path& file) {
  const yaml::Node root = yaml::parse(text, file);
  require_format(root.required("format").number(), generation_format, file.string());
  // Every release has written this key last.
  if (root.find("manifest") == nullptr || !text.ends_with('\n'))
    throw failure(file.string() + " is incomplete", "");
  return {static_cast<unsigned>(root.required("previous").number()),
          root.required("digest").text(),
          root["stack"].text(),
          root["mirror"].text(),
          root["store"].texts(),
          root["shared"].texts(),
          root["manifest"].text(),
          GenerationRecord::State::intact,
          root["forced"].empty() ? std::nullopt : std::optional(root["forced"].flag()),
          root["change"].text()};
}

unsigned Generation::number() const {
  return static_cast<unsigned>(parse_number(activate::generation_of(root_).filename().string()).value_or(0));
}

Generation Generation::whole() const {
  return at(activate::generation_of(root_));
}

std::size_t Generation::place() const {
  return whole().root() == root_ ? 0 : parse_number(root_.filename().string()).value_or(1) - 1;
}

Generation Generation::stack(std::size_t place) const {
  return at(activate::stack_path(whole().root(), place));
}

std::vector<Generation> Generation::stacks() const {
  std::vector<Generation> all{whole()};
  while (is_folder(stack(all.size()).root())) all.push_back(stack(all.size()));
  return all;
}

fs::path Generation::records() const {
  return root_ / activate::records_folder;
}

bool Generation::hides_manifest() const {
  return is_private_to_others(records() / "manifest.yaml") && present(records() / "manifest-public.yaml");
}

std::string Generation::privacy_note() const {
  const std::string text = try_read_file(records() / "manifest-public.yaml").value_or("");
  return text.substr(0, text.find('\n'));
}

fs::path Generation::site_packages() const {
  if (on_windows) return is_folder(root_ / "Lib/site-packages") ? root_ / "Lib/site-packages" : "";
  for (const std::string& name : names_in(root_ / "lib")) {
    if (name.starts_with("python3.")) return root_ / "lib" / name / "site-packages";
  }
  return {};
}

std::vector<Generation> Generation::with_bases() const {
  std::vector<Generation> all{*this};
  for (const fs::path& base : activate::bases_of(root_)) all.emplace_back(real_path(base));
  return all;
}

bool Generation::has_own_files() const {
  return present(activate::environment_record(whole().root()));
}

std::uint64_t Generation::begun() const {
  return status_of(has_own_files() ? activate::environment_record(whole().root()) : whole().listing_path())
      .modified;
}

bool Generation::differs_from_listing(const fs::path& file) const {
  // The records that can change after the build are not listed.
  if (file.filename() != manifest_path().filename() && file.filename() != entry_path().filename())
    return false;
  try {
    const std::optional<FileRecord> listed = find_in_listing(listing_path(), file.lexically_relative(root_));
    return listed && inspect(file, *listed, Depth::full) != Damage::none;
  } catch (const Error&) {
    return false;
  }
}

std::vector<fs::path> Generation::undamaged_copies(const fs::path& file) const {
  const std::string own = try_read_file(file).value_or("");
  const std::string spare = try_read_file(spare_of(file)).value_or("");
  // Reading the listing takes a while. But a truncated manifest still parses, so check its hash.
  if (own == spare && !is_blank(own) && file != manifest_path()) return {file};
  std::vector<fs::path> copies;
  const auto consider = [&](const fs::path& copy, const std::string& text, const std::string& other) {
    if (!is_blank(text) && !is_cut_from(text, other) && !differs_from_listing(copy)) copies.push_back(copy);
  };
  consider(file, own, spare);
  if (spare != own) consider(spare_of(file), spare, own);
  return copies;
}

void Generation::read_either_copy(const fs::path& file, const Parser& parse) const {
  std::string why;
  for (const fs::path& copy : undamaged_copies(file)) {
    try {
      return parse(copy);
    } catch (const NewerFormat&) {
      throw;
    } catch (const Error& error) {
      if (why.empty()) why = fmt::format(" ({})", error.what());
    }
  }
  // A repair starts from the manifest and from the entry that was installed.
  const bool is_beyond_repair = file == manifest_path() || file == entry_path();
  throw DamagedRecord(
      ErrorKind::failed, fmt::format("{} is damaged{}", file.string(), why),
      is_beyond_repair ? create_advice() : fmt::format("run `envforge verify {} --repair`", name_));
}

std::vector<fs::path> Generation::damaged_copies(const fs::path& file, const Parser& parse) const {
  std::vector<fs::path> damaged{file};
  // Releases before this one kept no spare.
  if (present(spare_of(file))) damaged.push_back(spare_of(file));
  const bool are_equal = try_read_file(file) == try_read_file(spare_of(file));
  for (const fs::path& copy : undamaged_copies(file)) {
    try {
      parse(copy);
      if (are_equal) return {};
      std::erase(damaged, copy);
    } catch (const NewerFormat&) {
      throw;
    } catch (const Error&) {
      // It stays in the list.
    }
  }
  return damaged;
}

std::string Generation::create_advice() const {
  const std::string source = whole().read_own_record().value_or(GenerationRecord()).manifest;
  if (is_file(source)) return fmt::format("run `envforge create {} --name {}`", typed_path(source), name_);
  return fmt::format("run `envforge create MANIFEST --name {}` with the manifest that it was made from",
                     name_);
}

std::optional<GenerationRecord> Generation::read_own_record() const {
  std::optional<GenerationRecord> record;
  try {
    read_either_copy(record_path(), [&](const fs::path& file) {
      record = parsed_->record.get(read_file(file),
                                   [&](const std::string& text) { return parse_record(text, file); });
    });
  } catch (const DamagedRecord&) {
    // The caller goes on with what the other records say.
  }
  return record;
}

GenerationRecord Generation::record() const {
  if (std::optional<GenerationRecord> own = read_own_record()) return std::move(*own);
  try {
    const lock::Entry installed = entry();
    return {.digest = {},
            .stack = installed.choice.stack.summary(),
            .mirror = {},
            .store = keys_of(installed),
            .state = GenerationRecord::State::rebuilt};
  } catch (const DamagedRecord&) {
    return {.digest = {}, .stack = {}, .mirror = {}, .store = {}, .state = GenerationRecord::State::lost};
  }
}

GenerationRecord Generation::record_of_all() const {
  GenerationRecord all = whole().record();
  for (const Generation& each : stacks()) {
    const GenerationRecord record = each.record();
    append(all.store, record.store);
    append(all.shared, record.shared);
    all.state = std::max(all.state, record.state);
  }
  for (Strings* list : {&all.store, &all.shared}) {
    std::ranges::sort(*list);
    list->erase(std::unique(list->begin(), list->end()), list->end());
  }
  return all;
}

lock::Lock Generation::installed_lock() const {
  lock::Lock installed;
  read_either_copy(entry_path(), [&](const fs::path& file) {
    installed = parsed_->installed.get(read_file(file),
                                       [&](const std::string& /*text*/) { return lock::read_lock(file); });
  });
  return installed;
}

lock::Entry Generation::entry_without_packages() const {
  lock::Entry entry;
  read_either_copy(entry_path(),
                   [&](const fs::path& file) { entry = lock::parse_first_stack(read_file(file), file); });
  return entry;
}

bool Generation::has_entry() const {
  try {
    std::ignore = entry();
    return true;
  } catch (const DamagedRecord&) {
    return false;
  }
}

lock::LockFile Generation::whole_lock() const {
  lock::LockFile whole;
  const auto read = [&](const fs::path& file) { whole = lock::LockFile::read(file); };
  try {
    read_either_copy(lock_path(), read);
  } catch (const DamagedRecord&) {
    // The entry that is installed is a lock too. Any other can be resolved again.
    read_either_copy(entry_path(), read);
  }
  return whole;
}

void Generation::write_record(const fs::path& file, const std::string& text) const {
  // Commands that change nothing must also work where they cannot write.
  if (try_read_file(file) == text && try_read_file(spare_of(file)).value_or(text) == text &&
      file != record_path())
    return;
  disk::make_folders(spare_of(file).parent_path());
  // A generation that is still being built gets synced as a whole.
  for (const fs::path& copy : {file, spare_of(file)}) {
    if (try_read_file(copy) != text)
      is_complete() ? disk::replace_file(copy, text) : disk::write_new(copy, text);
  }
}

void Generation::write_manifest(const manifest::Manifest& manifest) const {
  const Readers readers = manifest::readers_of_copies(manifest);
  for (const fs::path& copy : {manifest_path(), spare_of(manifest_path())})
    disk::write_new_for(readers, copy, manifest.text);
  if (!readers.are_everyone)
    write_record(records() / "manifest-public.yaml", manifest::text_for_others(manifest));
}

void Generation::complete(const GenerationRecord& record) const {
  const std::string text = fmt::format(
      "format: {}\nprevious: {}\ndigest: {}\nstack: {}\nmirror: {}\nstore: {}\nshared: {}\n{}change: "
      "{}\nmanifest: {}\n",
      generation_format, record.previous, yaml::quote(record.digest), yaml::quote(record.stack),
      yaml::quote(record.mirror), yaml::flow_list(record.store), yaml::flow_list(record.shared),
      record.was_forced ? fmt::format("forced: {}\n", *record.was_forced) : "", yaml::quote(record.change),
      yaml::quote(record.manifest));
  disk::sync_tree(root_);
  disk::replace_file(record_path(), text);
  write_record(record_path(), text);
  disk::sync_folder(root_.parent_path());
}

}  // namespace envforge
