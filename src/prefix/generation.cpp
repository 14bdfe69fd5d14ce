#include "prefix/generation.h"

#include <fmt/format.h>

#include "activate/launch.h"
#include "os/disk.h"
#include "util/yaml.h"

namespace envforge::prefix {
namespace {

constexpr unsigned generation_format = 1;

}  // namespace

unsigned Generation::number() const {
  return static_cast<unsigned>(parse_number(root_.filename().string()).value_or(0));
}

fs::path Generation::records() const {
  return root_ / activate::records_folder;
}

fs::path Generation::site_packages() const {
  for (const std::string& name : names_in(root_ / "lib")) {
    if (name.starts_with("python3.")) return root_ / "lib" / name / "site-packages";
  }
  return {};
}

Record Generation::record() const {
  const yaml::Node root = yaml::parse(read_file(record_path()), record_path());
  require_format(root.required("format").number(), generation_format, record_path().string());
  return {static_cast<unsigned>(root.required("previous").number()),
          root.required("digest").text(),
          root["stack"].text(),
          root["mirror"].text(),
          root["store"].texts(),
          root["shared"].texts(),
          root["manifest"].text()};
}

lock::Entry Generation::entry() const {
  return lock::read_lock(entry_path()).entries.at(0);
}

void Generation::complete(const Record& record) const {
  disk::sync_tree(root_);
  disk::replace_file(
      record_path(),
      fmt::format("format: {}\nprevious: {}\ndigest: {}\nstack: {}\nmirror: {}\nstore: {}\nshared: "
                  "{}\nmanifest: {}\n",
                  generation_format, record.previous, yaml::quote(record.digest), yaml::quote(record.stack),
                  yaml::quote(record.mirror), yaml::flow_list(record.store), yaml::flow_list(record.shared),
                  yaml::quote(record.manifest)));
  disk::sync_folder(root_.parent_path());
}

}  // namespace envforge::prefix
