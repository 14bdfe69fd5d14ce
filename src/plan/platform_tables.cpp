// The tables of another platform, which start as those of the default one. manifests/platforms/ says what
// differs.
#include <fmt/format.h>

#include "plan/matrix.h"
#include "util/yaml_tables.h"

namespace envforge::plan {

namespace {

template <class Row>
void limit_sources(std::vector<Row>& rows, const yaml::Node& sources, const char* product) {
  for (Row& row : rows) {
    std::erase_if(row.from, [&](const std::string& offer) {
      const yaml::Node* source = sources.find(words(offer).at(0));
      return source == nullptr || !(*source)[product].spec().admits(row.version);
    });
  }
}

std::vector<LibraryRow> rows_for_cpu(const std::vector<LibraryRow>& usual, const yaml::Node& builds) {
  std::vector<LibraryRow> rows;
  for (const yaml::Node& build : builds.items()) {
    for (LibraryRow row : usual) {
      std::erase_if(row.releases,
                    [&](const Version& release) { return !build["releases"].spec().admits(release); });
      row.cpu_requirement = build.required("requirement").text();
      if (!row.releases.empty()) rows.push_back(std::move(row));
    }
  }
  return rows;
}

bool is_file_for(const yaml::Node& file, const Platform& platform) {
  return file["platform"].text() == platform.name();
}

}  // namespace

void Matrix::adapt(const yaml::Node& root) {
  limit_sources(cuda, root["sources"], "cuda");
  limit_sources(cudnn, root["sources"], "cudnn");
  for (const yaml::Node& library : root["own_builds"].entries()) {
    missing_[library.key] = {library.required("lacks").text(), library["instead"].text()};
    cpu_sources_[library.key] = rows_for_cpu(rows_of(library.key), library["cpu"]);
    usual_rows_[library.key] = library_rows_.at(library.key);
    library_rows_.erase(library.key);
  }
  PackageFamilies families = gpu_packages();
  for (const yaml::Node& package : root["packages"].entries())
    families.limit(package.key, package["from"].version(), package["lacks"].text());
  gpu_packages_ = std::async(std::launch::deferred, [families = std::move(families)] { return families; });
  yaml::Node rows = root;
  std::erase_if(rows.children, [](const yaml::Node& key) { return key.key != "frameworks"; });
  add(rows);
  derive_cpu_rows();
}

const Matrix& Matrix::for_platform(const Platform& platform) const {
  // There are no tables for other systems, and host_errors() says so.
  if (platform.is_same_kind(platform_) || platform.system != platform_.system) return *this;
  const std::lock_guard lock(others_->mutex);
  std::shared_ptr<const Matrix>& other = others_->by_name[platform.name()];
  if (other) return *other;
  Matrix matrix = builtin_matrix();
  matrix.platform_ = platform;
  matrix.site_files_ = site_files_;
  for (const yaml::Node& file : site_files_) {
    if (file["platform"].empty()) matrix.add_with_packages(file);
  }
  if (!platform.is_same_kind(Platform()))
    matrix.adapt(yaml::builtin(fmt::format("manifests/platforms/{}.yaml", platform.name())));
  for (const yaml::Node& file : site_files_) {
    if (is_file_for(file, platform)) matrix.add_with_packages(file);
  }
  other =
      std::make_shared<const Matrix>(has_index_builds_ ? std::move(matrix) : matrix.without_index_builds());
  return *other;
}

const MissingBuilds* Matrix::missing_builds(const std::string& library) const {
  return missing_.contains(library) ? &missing_.at(library) : nullptr;
}

}  // namespace envforge::plan
