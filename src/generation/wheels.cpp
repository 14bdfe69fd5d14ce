#include "generation/wheels.h"

#include <nlohmann/json.hpp>

#include <set>

#include "activate/launch.h"
#include "audit/distributions.h"
#include "layout/wheel_scripts.h"
#include "manifest/requirement.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "os/system.h"
#include "util/hash.h"
#include "util/resources.h"

namespace envforge {

namespace {

/// One file of a wheel, and its path in the venv.
struct Placing {
  const std::string* from;
  const Listing::value_type* to;
};

/// Some files of one wheel, which one thread places.
struct Batch {
  const StoredWheel* wheel;
  std::vector<Placing> files{};
};

std::string metadata_folder_of(const Listing& listing) {
  for (const auto& file : listing) {
    const std::string_view top = std::string_view(file.first).substr(0, file.first.find('/'));
    if (top.ends_with(".dist-info")) return std::string(top);
  }
  return {};
}

/// Its name may differ from that of the metadata's in letter case and in punctuation.
std::string data_folder_of(const Listing& listing, const std::string& metadata) {
  const std::string release = manifest::package_name(metadata.substr(0, metadata.rfind(".dist-info")));
  for (const auto& file : listing) {
    const std::string_view top = std::string_view(file.first).substr(0, file.first.find('/'));
    if (top.ends_with(".data") && manifest::package_name(top.substr(0, top.size() - 5)) == release)
      return std::string(top);
  }
  return release + ".data";
}

class WheelPlacer {
 public:
  WheelPlacer(const Venv& venv, const FilePlacer& files, bool copies_headers)
      : venv_(venv), files_(files), copies_headers_(copies_headers) {}

  /// Decides where its files go. A path that an earlier wheel has taken stays that wheel's.
  void plan(const StoredWheel& wheel) {
    const Listing& files = wheel.unpacked.listing;
    const std::string metadata = metadata_folder_of(files) + "/";
    const std::string data = data_folder_of(files, metadata) + "/";
    // Earlier releases had uv install NVIDIA's wheels into the store, with scripts for another Python.
    const bool has_old_scripts = files.contains(metadata + "INSTALLER");
    const Strings rewritten{metadata + "RECORD", metadata + "INSTALLER", metadata + "direct_url.json"};
    StringMap generated{{site_ + metadata + "INSTALLER", "envforge\n"}};
    StringMap moved;
    for (const auto& [path, record] : files) {
      if ((path.starts_with(metadata) && has(rewritten, path)) ||
          (has_old_scripts && path.starts_with("bin/")))
        continue;
      if (!path.starts_with(data)) {
        add_file(wheel, path, site_ + path, record);
        continue;
      }
      const std::string place = place_of_data(path.substr(data.size()), wheel.unpacked.package.name);
      const fs::path file = wheel.unpacked.folder / path;
      if (place.starts_with(scripts_) && File::open(file).read_at(0, 8) == "#!python") {
        generated[place] = with_interpreter(read_file(file), venv_.python());
      } else if (path.starts_with(data + "scripts/") && !record.executable && !on_windows) {
        generated[place] = read_file(file);
      } else if (!is_taken_by_venv(place)) {
        add_file(wheel, path, place, record);
        moved[path] = place;
      }
    }
    const std::string entry_points =
        try_read_file(wheel.unpacked.folder / metadata / "entry_points.txt").value_or("");
    for (const auto& [name, text] : entry_point_scripts(entry_points, venv_.python(), venv_.series())) {
      // Windows has no #! line. The launcher, under the script's name, starts it.
      if (on_windows && is_taken_by_venv(scripts_ + name + ".exe")) continue;
      if (on_windows) generated[scripts_ + name + ".exe"] = resource("envforge-launcher");
      generated[scripts_ + name + (on_windows ? "-script.py" : "")] = text;
    }
    if (!wheel.url.empty())
      generated[site_ + metadata + "direct_url.json"] =
          nlohmann::json{{"url", wheel.url}, {"archive_info", nlohmann::json::object()}}.dump();
    std::erase_if(generated, [&](const auto& file) { return is_taken_by_venv(file.first); });

    // RECORD lists itself too.
    generated.try_emplace(site_ + metadata + "RECORD");
    generated[site_ + metadata + "RECORD"] =
        record_text(read_file(wheel.unpacked.folder / metadata / "RECORD"), metadata, data, moved, generated);
    for (auto& [path, text] : generated) {
      if (result_.listing.contains(path)) continue;
      add_folders_of(path);
      note_command(wheel, path);
      texts_.try_emplace(path, std::move(text));
    }
  }

  PlacedWheels place(ThreadPool& pool) {
    for (const std::string& folder : folders_) files_.root().make_folder(folder);
    // The kernel does this work, and more threads than cores only wait for each other's locks there.
    std::atomic<std::size_t> next = 0;
    pool.for_each(usable_cores(), [&](std::size_t) {
      for (std::size_t i = next++; i <= batches_.size(); i = next++)
        i == 0 ? write_texts() : place_batch(batches_[i - 1]);
    });
    for (const auto& file : texts_) result_.written.push_back(file.first);
    for (const std::string& link : links_) result_.listing.erase(link);
    append(result_.written, links_);
    return std::move(result_);
  }

 private:
  /// `path` starts inside the wheel's .data folder.
  [[nodiscard]] std::string place_of_data(std::string_view path, const std::string& package) const {
    const std::string_view kind = take_until(path, '/');
    std::string rest(path);
    if (kind == "scripts") return scripts_ + rest;
    if (kind == "headers") return "include/site/python" + venv_.series() + "/" + package + "/" + rest;
    if (kind == "data") return rest;
    if (kind == "purelib" || kind == "platlib") return site_ + rest;
    throw failure(
        package + " has files for a place that the wheel format does not know: " + std::string(kind),
        "ask for another version of it");
  }

  [[nodiscard]] bool is_taken_by_venv(const std::string& place) const {
    return !place.starts_with(site_) &&
           (lower(place).starts_with(activate::records_folder) || present(venv_.root() / place));
  }

  void note_command(const StoredWheel& wheel, const std::string& place) {
    const std::string_view module =
        place.starts_with(site_) ? std::string_view(place).substr(site_.size()) : "";
    if (module.empty() ? starts_with_any(place, {scripts_, "cuda/bin/"})
                       : module.starts_with("pip/") || module.starts_with("pip."))
      result_.commands[wheel.unpacked.package.name].push_back(place);
  }

  void add_folders_of(const std::string& path) {
    std::string_view folder = path;
    do {
      const auto slash = folder.rfind('/');
      if (slash == std::string_view::npos) return;
      folder = folder.substr(0, slash);
    } while (!folders_.contains(folder) && folders_.emplace(folder).second);
  }

  void add_file(const StoredWheel& wheel, const std::string& from, std::string to, const FileRecord& record) {
    if (texts_.contains(to) || (on_windows && !in_lower_case_.insert(lower(to)).second)) return;
    const auto [placed, is_new] = result_.listing.try_emplace(std::move(to), record);
    if (!is_new) return;
    add_folders_of(placed->first);
    note_command(wheel, placed->first);
    if (FilePlacer::becomes_link(wheel.is_borrowed, placed->first, record)) links_.push_back(placed->first);
    if (batches_.empty() || batches_.back().wheel != &wheel || batches_.back().files.size() == 1000)
      batches_.push_back({&wheel});
    batches_.back().files.push_back({&from, &*placed});
  }

  /// The wheel's own RECORD, with the files that went elsewhere and those that were written here.
  [[nodiscard]] std::string record_text(std::string_view own, const std::string& metadata,
                                        const std::string& data, const StringMap& moved,
                                        const StringMap& generated) const {
    std::string text;
    for (RecordRow row : parse_record_file(own)) {
      const bool is_replaced = row.path.starts_with(data)
                                   ? !moved.contains(row.path)
                                   : row.path.starts_with(metadata) && generated.contains(site_ + row.path);
      if (moved.contains(row.path)) row.path = fs::path(moved.at(row.path)).lexically_relative(site_);
      if (!is_replaced) text += format_record_row(row);
    }
    for (const auto& [place, contents] : generated) {
      const std::string path = fs::path(place).lexically_relative(site_);
      text += format_record_row(place.ends_with(metadata + "RECORD")
                                    ? RecordRow{path}
                                    : RecordRow{path, as_record_hash(sha256_of(contents)), contents.size()});
    }
    return text;
  }

  void write_texts() const {
    fs::path launcher;
    for (const auto& [path, text] : texts_) {
      const bool is_launcher = on_windows && text == resource("envforge-launcher");
      if (is_launcher && !launcher.empty()) {
        disk::share_file(launcher, venv_.root() / path);
      } else {
        disk::write_new(venv_.root() / path, text, path.starts_with(scripts_) ? 0777 : 0666);
      }
      if (is_launcher) launcher = venv_.root() / path;
    }
  }

  void place_batch(const Batch& batch) const {
    throw_if_interrupted();
    StoredFiles source{OpenFolder(batch.wheel->unpacked.folder), batch.wheel->is_borrowed, copies_headers_};
    for (const Placing& file : batch.files) files_.place(source, *file.from, file.to->first, file.to->second);
  }

  const Venv& venv_;
  const FilePlacer& files_;
  bool copies_headers_;
  std::string site_ = venv_.site_packages() + "/";
  std::string scripts_ = scripts_folder + std::string("/");
  std::set<std::string> in_lower_case_;  ///< the paths that are taken, on Windows
  PlacedWheels result_;
  std::set<std::string, std::less<>> folders_;
  std::vector<Batch> batches_;
  StringMap texts_;
  Strings links_;
};

}  // namespace

PlacedWheels place_wheels(std::vector<StoredWheel> wheels, const Venv& venv, const FilePlacer& files,
                          bool copies_headers, ThreadPool& pool) {
  // Where two wheels have one file, the longer name is the more special build, such as one for the GPU or one
  // that needs no display. So that one comes first.
  std::ranges::sort(wheels, std::greater(), [](const StoredWheel& wheel) {
    const std::string& name = wheel.unpacked.package.name;
    return std::pair(name.size(), name);
  });
  WheelPlacer placer(venv, files, copies_headers);
  for (const StoredWheel& wheel : wheels) placer.plan(wheel);
  return placer.place(pool);
}

}  // namespace envforge
