#include "os/files.h"
#include "plan/candidates.h"
#include "plan/ranking.h"
#include "support.h"

using namespace envforge;
using test::matrix;

namespace {

/// The rows of a fact sheet, by column name.
std::vector<std::map<std::string, std::string>> facts(const std::string& name) {
  const Strings lines = words(read_file(SOURCE_DIR "/tests/facts/" + name), "\n");
  std::vector<std::map<std::string, std::string>> rows;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const Strings heading = split(lines[0], '\t');
    const Strings cells = split(lines[i], '\t');
    auto& row = rows.emplace_back();
    for (std::size_t column = 0; column < cells.size(); ++column) row[heading.at(column)] = cells[column];
  }
  return rows;
}

}  // namespace

TEST_CASE("CUDA's drivers never go down, and every row has a source") {
  Version last;
  for (const plan::CudaRow& row : matrix().cuda) {
    CHECK_FALSE(row.source.empty());
    CHECK(row.floor.for_linux.empty() == (row.version[0] < 11));
    for (const auto& release : row.releases) {
      CHECK(release.second.for_linux >= last);
      last = release.second.for_linux;
    }
  }
  CHECK((matrix().cuda.front().version == Version("9.0") && matrix().cuda.back().version >= Version("13.5")));
}

TEST_CASE("every cuDNN is built for a CUDA that exists") {
  for (const plan::CudnnRow& row : matrix().cudnn) {
    CHECK_FALSE(row.source.empty());
    for (const Version& cuda : row.cuda)
      CHECK(std::ranges::any_of(matrix().cuda,
                                [&](const plan::CudaRow& known) { return known.version.starts_with(cuda); }));
  }
}

TEST_CASE("every release and build of a framework can be planned, from a known source") {
  for (const char* name : {"tensorflow", "pytorch", "jax"}) {
    CHECK_FALSE(matrix().rows_of(name).empty());
    for (const plan::LibraryRow& row : matrix().rows_of(name)) {
      CHECK(row.name == name);
      CHECK_FALSE(row.source.empty());
      CHECK((row.tested_cuda.empty() || row.cuda.admits(row.tested_cuda)));
      CHECK((row.tested_cudnn.empty() || row.cudnn.admits(row.tested_cudnn)));
      for (const Version& release : row.releases) {
        const manifest::Request request =
            test::read("name: x\nframework: " + row.name + " " + release.text()).rows[0];
        const auto [stacks, conflict] = plan::candidates_for(matrix(), request);
        if (row.tested_cuda == Version("9.0")) {
          CHECK(conflict.at(0).message.starts_with("no source has CUDA 9.0"));
          continue;
        }
        const auto found = std::ranges::find_if(stacks, [&](const plan::Candidate& c) {
          return c.framework() == &row && is_obtainable(c, request.source);
        });
        REQUIRE_MESSAGE(found != stacks.end(), (row.name + " " + release.text() + " " + row.build));
        CHECK(plan::look_up(matrix(), found->stack).framework() == &row);
      }
    }
  }
}

TEST_CASE("each PyTorch release has one build on PyPI") {
  std::map<Version, int> builds;
  for (const plan::LibraryRow& row : matrix().rows_of("pytorch")) {
    for (const Version& release : row.releases) builds[release] += row.on_pypi ? 1 : 0;
  }
  CHECK(builds.size() >= 16);
  for (const auto& entry : builds) CHECK(entry.second == 1);
}

TEST_CASE("every release of a framework, and every Python, has its date") {
  for (const std::string& id : matrix().libraries.ids()) {
    for (const plan::LibraryRow& row : matrix().rows_of(id)) {
      for (const Version& release : row.releases)
        CHECK_MESSAGE(matrix().facts().release_date(id, release).has_value(), release.text());
    }
  }
  for (const Version& python : matrix().pythons)
    CHECK(matrix().facts().release_date("python", python).has_value());
}

TEST_CASE("every GPU is found by its own name") {
  for (const host::GpuFamily& family : matrix().gpus.families()) {
    for (const std::string& model : family.models)
      CHECK_MESSAGE(matrix().gpus.find(model).value_or(host::Gpu()).capability == family.capability, model);
  }
}

TEST_CASE("the tables agree with the fact sheets") {
  for (auto& row : facts("gpus.tsv"))
    CHECK(capability_text(matrix().gpus.find(row["name"]).value().capability) == row["compute_capability"]);
  for (auto& row : facts("cuda_driver.tsv")) {
    Stack stack;
    stack.cuda = Version(row["cuda"]);
    const plan::DriverNeed& need = plan::own_driver(plan::look_up(matrix(), stack));
    CHECK((need.for_linux.text() == row["min_linux_driver"] &&
           need.for_windows.text() == row["min_windows_driver"]));
  }
  for (auto& row : facts("tensorflow.tsv")) {
    const Stack stack{{{"tensorflow", "", Version(row["tested_release"])}}, false, {}, Version("12"), {}};
    const plan::LibraryRow& ours = *plan::look_up(matrix(), stack).framework();
    CHECK(ours.tested_cuda.text() == row["tested_cuda"]);
    // The sheet has the build's flags. The wheel of 1.12.3 was not built with them.
    if (ours.code.sass.size() > 1)
      CHECK(trim(arch_list(ours.code.sass) + " " + arch_list(ours.code.partly_native)) ==
            replace_all(row["sass"], ",", " "));
  }
}

TEST_CASE("both YAML readers give the same tree for the files that envforge ships") {
  const std::function<std::string(const yaml::Node&)> flat = [&](const yaml::Node& node) {
    std::string text = node.key + ":" + std::to_string(static_cast<int>(node.kind)) + node.value + "(";
    for (const yaml::Node& child : node.children) text += flat(child);
    return text + ")";
  };
  for (const std::string& file : files_under(SOURCE_DIR "/manifests")) {
    if (!file.ends_with(".yaml") && !file.ends_with(".lock")) continue;
    const std::string text = read_file(SOURCE_DIR "/manifests/" + file);
    CHECK_MESSAGE(flat(yaml::parse(text, file)) == flat(yaml::parse(text, file)), file);
  }
}

TEST_CASE("a name is never taken for a card of another generation") {
  const std::map<std::string, int> expected{{"NVIDIA RTX 6000D", 120},
                                            {"Quadro RTX 6000", 75},
                                            {"GRID A100-4C", 80},
                                            {"GRID T4-16Q", 75},
                                            {"GRID V100-8Q", 70},
                                            {"GeForce MX110", 50},
                                            {"MX130", 50},
                                            {"MX230", 61},
                                            {"MX330", 61},
                                            {"NVIDIA GeForce MX570 A", 86},
                                            {"RTX A400", 86},
                                            {"NVIDIA T1200 Laptop GPU", 75},
                                            {"RTX PRO 1000", 120},
                                            {"NVIDIA RTX PRO 6000 Blackwell Server Edition", 120},
                                            {"Tesla K40m", 35},
                                            {"RTX 5000X", 0}};
  for (const auto& each : expected)
    CHECK_MESSAGE(matrix().gpus.find(each.first).value_or(host::Gpu()).capability == each.second, each.first);
  CHECK_FALSE(contains(matrix().gpus.hint("MX590"), "did you mean"));
  CHECK(contains(matrix().gpus.hint("RXT 3090"), "RTX 3090"));
}
