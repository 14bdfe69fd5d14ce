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

std::vector<LibraryRow> rows_for_cpu(const std::vector<LibraryRow>& usual, const yaml::Node& builds,
                                     const VersionSpec& pythons) {
  std::vector<LibraryRow> rows;
  for (const yaml::Node& build : builds.items()) {
    for (LibraryRow row : usual) {
      std::erase_if(row.releases,
                    [&](const Version& release) { return !build["releases"].spec().admits(release); });
      row.cpu_requirement = build.required("requirement").text();
      if (!build["brings"].empty()) row.bare = {row.cpu_requirement, build["brings"].text()};
      row.python.narrow(pythons);
      if (!row.releases.empty()) rows.push_back(std::move(row));
    }
  }
  return rows;
}

/// The usual builds that the platform has too.
std::vector<LibraryRow> rows_for_gpu(const std::vector<LibraryRow>& usual, const yaml::Node& builds,
                                     const VersionSpec& pythons) {
  std::vector<LibraryRow> rows;
  for (LibraryRow row : usual) {
    std::erase_if(row.releases,
                  [&](const Version& release) { return !builds["releases"].spec().admits(release); });
    if (row.releases.empty() || !builds["cuda"].spec().admits(row.tested_cuda)) continue;
    row.python.narrow(pythons);
    if (!builds["all_from_index"].empty()) {
      // Such a wheel loads only its own libraries, so those in cuda/ need only be of the same major versions.
      if (row.bare.empty())
        std::ranges::copy_if(row.with_wheels, std::back_inserter(row.bare), [](const std::string& each) {
          return !starts_with_any(each, {"cuda-", "nvidia-"});
        });
      row.with_wheels.clear();
      row.wheels = LibraryRow::Wheels::none;
      row.on_pypi = false;
      row.cudnn = VersionSpec(row.tested_cudnn.first(1));
    }
    rows.push_back(std::move(row));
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
  prefers_wheels = !root["prefers_wheels"].empty();
  lacks_compiler = root["lacks_compiler"].text();
  lacking_components = root["lacks_components"].texts();
  std::erase_if(components, [&](const Component& part) { return has(lacking_components, part.name); });
  std::erase_if(pythons, [&](const Version& series) { return !root["python"].spec().admits(series); });
  for (CudaRow& row : cuda) {
    if (!lacks_compiler.empty()) row.gcc = {};
    row.is_preferred = prefers_wheels && offers(row.from, "wheels", 0);
  }
  for (CudnnRow& row : cudnn) {
    if (root["cudnn_needs"]["releases"].spec().admits(row.version))
      row.conda_need = root["cudnn_needs"]["conda"].text();
  }
  for (const yaml::Node& library : root["own_builds"].entries()) {
    missing_[library.key] = {library.required("lacks").text(), library["instead"].text()};
    cpu_sources_[library.key] = rows_for_cpu(rows_of(library.key), library["cpu"], root["python"].spec());
    const auto usual = usual_rows_[library.key] = library_rows_.at(library.key);
    library_rows_.erase(library.key);
    if (!library["gpu"].empty())
      library_rows_[library.key] =
          std::async(std::launch::deferred, rows_for_gpu, usual.get(), library["gpu"], root["python"].spec());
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
  if (platform.is_same_kind(platform_)) return *this;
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
