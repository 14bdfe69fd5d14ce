#include "clients/nvidia_index.h"
#include "clients/pylock.h"
#include "fetch/pack.h"
#include "fetch/unpack.h"
#include "home/home.h"
#include "layout/cuda_layout.h"
#include "lock/lock.h"
#include "os/conventions.h"
#include "os/disk.h"
#include "support.h"

using namespace envforge;

// NVIDIA's files cannot be part of this project. The variable names a folder that has them under cuda/ and
// cudnn/.
TEST_CASE("all of NVIDIA's index files parse" *
          doctest::skip(!current_environ().contains("NVIDIA_INDEX_FILES"))) {
  int files = 0;
  for (const std::string product : {"cuda", "cudnn"}) {
    const fs::path folder = fs::path(current_environ().at("NVIDIA_INDEX_FILES")) / product;
    for (const std::string& name : names_in(folder)) {
      INFO(name);
      ++files;
      Stack stack;
      stack.cuda = stack.cudnn = Version::leading(name.substr(name.find('_') + 1));
      const NvidiaIndex index(read_file(folder / name), product, Platform(), name);
      if (product == "cudnn") {
        for (const Version& cuda : plan::look_up(test::matrix(), stack).cudnn->cuda)
          CHECK_HAS(index.find("cudnn", cuda[0]).value().file().path, "_cuda" + cuda.first(1).text());
        continue;
      }
      for (const plan::Component& part : test::matrix().components) {
        if (!part.separate && stack.cuda >= part.since)
          CHECK(index.find(part.nvidia, 0).value().size() > 100'000);
      }
      CHECK(index.find(stack.cuda[0] >= 13 ? "libnvvm" : "cuda_nvcc", 0));
    }
  }
  CHECK(files == 73);
}

TEST_CASE("a list of nothing counts as missing") {
  for (const std::string entries : {"[]", "[~]", "\n  -"}) {
    CHECK_HAS(
        test::refusal([&] { lock::parse_lock("format: 1\nmanifest: x\nentries: " + entries, "a.lock"); }),
        "a.lock:3: `entries` is missing");
  }
}

TEST_CASE("a lock that could not be written again is refused") {
  const std::string start =
      "format: 1\nmanifest: x\nentries:\n- row: 0\n  stack: {cuda: 12.9}\n  glibc: 2.28\n  sources:\n    ? ";
  CHECK(lock::parse_lock(start + "cuda\n    : wheels", "a.lock").entries.at(0).sources.at("cuda") ==
        "wheels");
  CHECK_HAS(
      test::refusal([&] { lock::parse_lock(start + std::string(2000, 'k') + "\n    : wheels", "a.lock"); }),
      "malformed");
}

TEST_CASE("of uv's files for a package, the most specific wheel is locked") {
  const auto packages = parse_pylock(R"(
[[packages]]
name = "a"
version = "1+cu126"
sdist = { url = "http://127.0.0.1/a-1.tar.gz" }
wheels = [{ url = "http://127.0.0.1/a-1%2Bcu126-cp38-cp38-linux_x86_64.whl#x", size = 7, hashes = { sha256 = "ab" } }, { path = "a-1-py3-none-any.whl" }]
[[packages]]
name = "b"
version = "2"
sdist = { path = "/x/b%2d2.tar.gz" })");
  REQUIRE(packages.size() == 2);
  CHECK(packages[0].files[0].name == "a-1+cu126-cp38-cp38-linux_x86_64.whl");
  CHECK((packages[0].version == "1+cu126" && packages[0].files[0].size == 7 &&
         packages[0].files[0].sha256 == "ab"));
  CHECK(packages[1].files[0].name == "b-2.tar.gz");
}

TEST_CASE("wheels get the names that linkers and cuDNN look for" * doctest::skip(on_windows)) {
  const Package wheel{"w", "1", IndexFile{Registry::pypi, "w.whl", 0, ""}};
  const Listing files{{"nvidia/cudnn/lib/libcudnn_ops.so.9", {}},
                      {"nvidia/cu13/bin/ptxas", {}},
                      {"nvidia/cu13/bin/nvcc", {}},
                      {"nvidia/cudnn/lib/__init__.py", {}},
                      {"w-1.dist-info/License.txt", {}}};
  Strings paths;
  lock::Entry locked;
  locked.choice.stack.cudnn = Version("9.10.2.21");
  for (const auto& entry : lay_out_cuda({{wheel, "/store", files}}, locked)) paths.push_back(entry.first);
  CHECK(join(paths, " ") ==
        "cuda/bin/ptxas cuda/lib cuda/lib64/libcudnn_ops.so cuda/lib64/libcudnn_ops.so.9 "
        "cuda/lib64/libcudnn_ops.so.9.10 cuda/lib64/libcudnn_ops.so.9.10.2 licenses/w/License.txt");
}

TEST_CASE("an archive cannot expand past its limits") {
  struct Quiet : Reporter {
    void note(const std::string& /*text*/) override {}
    void warn(const std::string& /*text*/) override {}
    int begin(const std::string& /*label*/, std::uint64_t /*total*/, Work /*work*/) override { return 0; }
    void advance(int /*task*/, std::uint64_t /*bytes*/) override {}
    void end(int /*task*/, bool /*done*/) override {}
  } quiet;
  const Scratch work(temporary_folder(current_environ()) / "envforge-tests");
  for (const char* name : {"a", "b"}) disk::replace_file(work.path() / name, std::string(600'000, 'x'));
  disk::replace_file(work.path() / "t.tar", [&](File& archive) {
    fetch::pack(work.path(), {"a", "b"}, archive);
  });
  const auto unpack = [&](const char* folder, const fetch::Limits& limits) {
    return test::refusal([&] {
      fetch::unpack(*fetch::open_stream(work.path() / "t.tar", 0, {}, quiet, [] {}), "t.tar",
                    work.path() / folder, limits);
    });
  };
  CHECK(unpack("fits", {1'200'000, 2}) == "no error");
  CHECK_HAS(unpack("large", {1'199'999, 2}), "expands past the limit");
  CHECK_FALSE(present(work.path() / "large/b"));
  CHECK_HAS(unpack("many", {1'200'000, 1}), "over 1 entries");
}

TEST_CASE("a second cuDNN shows only its libraries, in a folder of its own" * doctest::skip(on_windows)) {
  const Package second{"cudnn", "8.9.7", IndexFile{Registry::conda_forge, "linux-64/cudnn.conda", 1, ""}};
  const Listing files{{"lib/libcudnn.so.8.9.7", {}},
                      {"lib/libcudnn.so.8", {.target = "libcudnn.so.8.9.7"}},
                      {"lib/libcudnn.so", {.target = "libcudnn.so.8"}},
                      {"include/cudnn.h", {}}};
  lock::Entry locked;
  locked.sources["second-cudnn"] = "conda-forge";
  Strings paths;
  for (const auto& entry : lay_out_cuda({{second, "/store", files}}, locked)) paths.push_back(entry.first);
  CHECK(join(paths, " ") == "cuda/lib cuda/second-cudnn/libcudnn.so.8 cuda/second-cudnn/libcudnn.so.8.9.7");
}
