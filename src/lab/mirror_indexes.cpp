#include "lab/mirror_indexes.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "clients/nvidia_index.h"
#include "fetch/unpack.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "util/markup.h"

namespace envforge::lab {
namespace {

using nlohmann::json;

void update(const fs::path& file, const std::string& text) {
  disk::make_folders(file.parent_path());
  if (try_read_file(file) != text) disk::replace_file(file, text);
}

void write_repodata(const fs::path& mirror, const std::string& subdir, const Packages& packages,
                    Reporter& reporter) {
  const fs::path file = mirror / "conda-forge" / subdir / "repodata.json";
  json index = json::parse(try_read_file(file).value_or(""), nullptr, false);
  bool changed = !index.is_object();
  if (changed)
    index = {
        {"info", {{"subdir", subdir}}}, {"packages", json::object()}, {"packages.conda", json::object()}};
  for (const Package& package : packages) {
    json& records = index[package.file().path.ends_with(".conda") ? "packages.conda" : "packages"];
    if (!package.file().path.starts_with(subdir + "/") || records.contains(package.file_name())) continue;
    const auto archive =
        fetch::open_stream(mirror / package.mirror_path(), 0, {}, reporter, throw_if_interrupted);
    json record =
        json::parse(fetch::read_member(*archive, package.file_name(), "info/index.json"), nullptr, false);
    if (!record.is_object()) continue;
    record.update({{"sha256", package.file().sha256}, {"size", package.size()}});
    records[package.file_name()] = record;
    changed = true;
  }
  if (changed) update(file, index.dump());
}

void write_links(const fs::path& mirror, const Strings& names) {
  if (names.empty()) return;
  std::string page = "<!DOCTYPE html>\n";
  for (const std::string& name : names) {
    if (name != "index.html")
      page += fmt::format("<a href=\"{}\">{}</a><br>\n", html_text(replace_all(name, "+", "%2B")),
                          html_text(name));
  }
  update(mirror / "pypi/index.html", page);
  disk::let_everyone_read(mirror / "pypi/index.html");
}

}  // namespace

void copy_nvidia_indexes(const fs::path& mirror, const lock::Entry& entry, const plan::Candidate& rows,
                         const Clients& clients) {
  for (const std::string product : {"cuda", "cudnn"}) {
    if (value_of(entry.sources, product) != "nvidia" &&
        (product != "cuda" || value_of(entry.sources, "nvcc") != "nvidia"))
      continue;
    const Strings paths = product == "cuda" ? cuda_index_paths(rows.stack.cuda, *rows.cuda)
                                            : cudnn_index_paths(rows.stack.cudnn);
    for (const std::string& path : paths) {
      const auto is_whole = [](const std::string& text) { return json::accept(text); };
      try {
        if (!is_whole(try_read_file(mirror / "nvidia" / path).value_or("")))
          update(mirror / "nvidia" / path,
                 fetch::read_all(clients.locations().nvidia_location(path), clients.locations().network,
                                 clients.reporter(), std::size_t{8} << 20U));
        break;
      } catch (const fetch::NotFound&) {
        // The next release may be the one that was locked.
      }
    }
  }
}

void write_listings(const fs::path& mirror, const lock::Lock& lock, Reporter& reporter) {
  Packages conda;
  std::set<std::string> subdirs{"noarch"};
  for (const lock::Entry& entry : lock.entries) {
    subdirs.insert(entry.platform.name());
    for (const Package& package : entry.packages()) {
      if (package.is_from(Registry::conda_forge)) conda.push_back(package);
    }
  }
  for (const std::string& subdir : subdirs) {
    if (!conda.empty()) write_repodata(mirror, subdir, conda, reporter);
  }
  write_links(mirror, names_in(mirror / "pypi"));
}

void take_out_of_listings(const fs::path& mirror, const std::function<bool(const std::string&)>& is_gone) {
  for (const std::string& subdir : names_in(mirror / "conda-forge")) {
    const fs::path folder = fs::path("conda-forge") / subdir;
    json index = json::parse(try_read_file(mirror / folder / "repodata.json").value_or(""), nullptr, false);
    std::size_t gone = 0;
    for (const std::string& name : index.is_object() ? names_in(mirror / folder) : Strings()) {
      for (const char* list : {"packages", "packages.conda"}) {
        if (is_gone(folder / name) && index[list].is_object()) gone += index[list].erase(name);
      }
    }
    if (gone == 0) continue;
    update(mirror / folder / "repodata.json", index.dump());
    disk::let_everyone_read(mirror / folder / "repodata.json");
  }
  Strings wheels = names_in(mirror / "pypi");
  std::erase_if(wheels, [&](const std::string& name) { return is_gone("pypi/" + name); });
  write_links(mirror, wheels);
}

}  // namespace envforge::lab
