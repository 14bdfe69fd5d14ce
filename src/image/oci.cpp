#include "image/oci.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "util/error.h"
#include "util/hash.h"

namespace envforge::image {

namespace {

using nlohmann::json;

constexpr const char* layout_file = "oci-layout";

struct Blob {
  std::string hash;
  std::uint64_t size = 0;

  [[nodiscard]] std::string path() const { return "blobs/sha256/" + hash; }
  [[nodiscard]] json descriptor(const std::string& type) const {
    return {{"mediaType", "application/vnd.oci.image." + type}, {"digest", "sha256:" + hash}, {"size", size}};
  }
};

Blob blob_of(const std::string& text) {
  return {sha256_of(text), text.size()};
}

Blob stream_layer(const Layer& layer, const Relocation& relocation, const fetch::TarWriter::Sink& sink) {
  Sha256 hash;
  Blob blob;
  write_layer(layer, relocation, [&](std::string_view data) {
    hash.add(data);
    blob.size += data.size();
    if (sink) sink(data);
  });
  blob.hash = hash.finish();
  return blob;
}

json platform_of(const Image& image) {
  return {{"os", "linux"}, {"architecture", image.platform.processor_in_images()}};
}

std::string config_of(const Image& image, const std::vector<Blob>& layers) {
  Strings variables;
  for (const auto& [name, value] : image.variables) variables.push_back(fmt::format("{}={}", name, value));
  json config = platform_of(image);
  config["created"] = "1980-01-02T00:00:00Z";
  config["config"] = {{"Env", variables},
                      {"Cmd", {"/bin/bash"}},
                      {"WorkingDir", image.working_folder},
                      {"Labels", {{"org.opencontainers.image.description", image.description}}}};
  config["rootfs"]["type"] = "layers";
  for (std::size_t i = 0; i < layers.size(); ++i) {
    config["rootfs"]["diff_ids"].push_back("sha256:" + layers[i].hash);
    config["history"].push_back(
        {{"created", config["created"]}, {"created_by", "envforge: " + image.layers[i].title}});
  }
  return config.dump(-1, ' ', false, json::error_handler_t::replace);
}

/// A registry's names are in small letters, with single marks between the words.
std::string tag_of(const Image& image) {
  return join(words(lower(image.name), "-_.+"), "-") + ":latest";
}

}  // namespace

bool looks_like_image(const fs::path& file) {
  return is_file(file) && File::open(file).read_at(0, 100).starts_with(layout_file);
}

std::string write_image(const Image& image, File& output, ThreadPool& pool, Reporter& reporter) {
  // A layer's name is its hash, and comes before its contents. So each is made twice, and none is kept.
  std::vector<Blob> layers(image.layers.size());
  {
    const Task task(reporter, "Hashing the layers");
    pool.for_each(layers.size(),
                  [&](std::size_t i) { layers[i] = stream_layer(image.layers[i], image.relocation, {}); });
  }
  const std::string config = config_of(image, layers);
  json manifest{{"schemaVersion", 2},
                {"mediaType", "application/vnd.oci.image.manifest.v1+json"},
                {"config", blob_of(config).descriptor("config.v1+json")}};
  json for_docker{{"Config", blob_of(config).path()}, {"RepoTags", {"localhost/" + tag_of(image)}}};
  std::uint64_t total = 0;
  for (const Blob& layer : layers) {
    manifest["layers"].push_back(layer.descriptor("layer.v1.tar"));
    for_docker["Layers"].push_back(layer.path());
    total += layer.size;
  }
  const Blob whole = blob_of(manifest.dump());
  json listed = whole.descriptor("manifest.v1+json");
  listed["platform"] = platform_of(image);
  listed["annotations"] = {{"org.opencontainers.image.ref.name", "latest"},
                           {"io.containerd.image.name", "localhost/" + tag_of(image)}};
  const json index{{"schemaVersion", 2},
                   {"mediaType", "application/vnd.oci.image.index.v1+json"},
                   {"manifests", json::array({listed})}};

  fetch::TarWriter tar([&](std::string_view data) { output.write(data); });
  const auto add_text = [&](const std::string& path, const std::string& text) {
    tar.add({path, Item::Kind::file, 0644, text.size(), "", file_time});
    tar.write(text);
  };
  add_text(layout_file, R"({"imageLayoutVersion":"1.0.0"})");
  add_text("index.json", index.dump());
  add_text("manifest.json", json::array({for_docker}).dump());
  for (const char* folder : {"blobs", "blobs/sha256"})
    tar.add({folder, Item::Kind::folder, 0755, 0, "", file_time});
  add_text(whole.path(), manifest.dump());
  add_text(blob_of(config).path(), config);

  Task task(reporter, "the layers", total, Work::reading);
  std::uint64_t written = 0;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    tar.add({layers[i].path(), Item::Kind::file, 0644, layers[i].size, "", file_time});
    const Blob again = stream_layer(image.layers[i], image.relocation, [&](std::string_view data) {
      tar.write(data);
      task.reached(written += data.size());
    });
    if (again.hash != layers[i].hash)
      throw failure(
          fmt::format("a file has changed while the layer with the {} was written", image.layers[i].title),
          "run this again when nothing is writing to it");
  }
  tar.close();
  return "sha256:" + whole.hash;
}

}  // namespace envforge::image
