// Every value here is on users' disks, written by commit 39d9055. If one of these tests fails, change the
// code and not the value: a different value makes old locks stale, or rebuilds environments.
#include "activate/drift.h"
#include "activate/launch.h"
#include "build/consent.h"
#include "build/state.h"
#include "generation/recipe.h"
#include "resolve/resolve.h"
#include "supply/pip_files.h"
#include "supply/supplier.h"
#include "support.h"
#include "util/hash.h"

namespace envforge::test {
namespace {

const char* const every_key = R"(name: golden
notes: "A note"
python: ">=3.8,<3.12"
cuda: 11.8
driver: ">=520"
components: [nccl]
toolchain: true
jit: allow
pip: [rich, "numpy<2"]
conda: [ffmpeg=6]
env: {LD_PRELOAD: "a\nb"}
settings: {memory_growth: true, async_allocator: true, visible_devices: [0, 1], jit_cache: 2 GiB}
build: [{name: b, run: "make\nmake install", inputs: [src], needs: [a]}, {name: a, run: "true"}]
matrix:
  - {framework: tf 2.12, cudnn: 8.6, source: conda-forge}
  - {framework: torch==2.7.1+cu118}
  - {framework: jax, settings: {memory_growth: false}}
  - {cudnn: none}
)";

std::string package_line(const std::string& name, const std::string& source, const std::string& file) {
  return "  - {name: " + name + ", version: 1.0+x, source: " + source + ", file: " + file +
         ", size: 7, sha256: " + sha256_of(name) + "}\n";
}

lock::Entry entry_with(const std::string& stack, const std::string& framework_source = "pypi") {
  std::string text = "format: 1\nmanifest: x\nentries:\n- row: 1\n  stack: {" + stack +
                     ", python: 3.11, cuda: 11.8, cudnn: 9.1.0}\n  inputs: 0a\n  glibc: 2.28\n"
                     "  sources: {cuda: nvidia, cudnn: wheels}\n  components: [nccl, cublas]\n"
                     "  gpus: [8.6, 9.0]\n  cuda:\n" +
                     package_line("libcublas", "nvidia", "cuda/redist/libcublas.tar.xz") +
                     "  interpreter:\n" + package_line("python", "conda-forge", "linux-64/python-1.conda") +
                     "  toolchain:\n" +
                     package_line("gcc_impl_linux-64", "conda-forge", "linux-64/gcc-1.conda") +
                     "  python:\n" + package_line("torch", framework_source, "torch-1.0+x.whl") +
                     package_line("homemade", "pypi", "homemade-1.0.tar.gz");
  for (const std::string name : {"jax", "no", "tensorflow", "tensorflow-cpu", "tf-nightly-gpu", "rich"})
    text += package_line(name, "pypi", name + ".whl");
  return lock::parse_lock(text, "golden.lock").entries.at(0);
}

lock::Entry golden_entry() {
  return entry_with("framework: pytorch, framework_version: 2.7.1, build: cu118, own_wheels: true",
                    "pytorch");
}

Strings stored_texts(const std::vector<build::CodeToApprove>& code) {
  Strings texts;
  for (const build::CodeToApprove& each : code) texts.push_back(each.hash_text());
  return texts;
}

TEST_CASE("stored: a manifest's digest") {
  CHECK(manifest::digest(read(every_key)) ==
        "d10f094fc007834cae4bb89f100065f60d7a49cdc465f458f3a788683bd67078");
  CHECK(manifest::digest(read("name: x")) ==
        "5fe2a47224fb01103c4ec683fc760344cf7d20bdc4cb5d90f11ad47311380bca");
}

TEST_CASE("stored: every runbook's lock is current") {
  for (const std::string& name : names_in(SOURCE_DIR "/manifests")) {
    const fs::path file = fs::path(SOURCE_DIR "/manifests") / name;
    if (file.extension() != ".yaml") continue;
    CHECK(lock::read_lock(lock::lock_path_for(file)).manifest == manifest::digest(read(read_file(file))));
  }
}

TEST_CASE("stored: the digests of a lock entry") {
  const manifest::Manifest manifest = read(every_key);
  const lock::Entry entry = golden_entry();
  CHECK(lock::digest(entry) == "c01174902faed8d864c31730b8e402442109e56647341c6f86a9382b2fb10755");
  CHECK(inputs_digest(manifest.rows[1], entry.choice.stack) == "ceaf5d5184fb87051983333f9a9938bd");
  CHECK(inputs_digest(manifest.rows[3], entry_with("build: ''").choice.stack) ==
        "2fdf586d1ac4e4005992841cc63e11a5");
  Recipe recipe;
  recipe.manifest = manifest;
  recipe.entry = entry;
  CHECK(recipe.digest() == "b6b981ebf023d91d306aab4c0cbf0d128c9213b5a5f4226e46b73723740cc21a");
  recipe.wsl2 = true;
  // The digest does not depend on the lock's format, nor on the title that is shown.
  recipe.entry.choice.stack.libraries[0].title = "Renamed";
  recipe.entry = lock::parse_lock(lock::format_lock({"x", {recipe.entry}}), "new.lock").entries.at(0);
  CHECK(recipe.digest() == "458e3bac9c83ad77e1e63b62dd8e9da3b08f9e48f1647fe692fcd47a26fb1584");
}

TEST_CASE("stored: what a build step was built for") {
  CHECK(build::BuildTarget::of(golden_entry(), matrix().libraries).architectures == "8.6, 9.0");
  CHECK(build::BuildTarget::of(golden_entry(), matrix().libraries).stack ==
        "PyTorch 2.7.1 (cu118), Python 3.11, CUDA 11.8, cuDNN 9.1.0\t"
        "b137e6b01d0513aabed40f1b25c07e559b8e69668618d2b684848dc18870d5b1");
  CHECK(build::BuildTarget::of(entry_with("framework: tensorflow, framework_version: 2.12.0"),
                               matrix().libraries)
            .stack.starts_with("TensorFlow 2.12.0, Python 3.11, CUDA 11.8, cuDNN 9.1.0\t"));
  CHECK(build::BuildTarget::of(entry_with("framework: jax, framework_version: 0.6.2, build: cuda12"),
                               matrix().libraries)
            .stack.starts_with("JAX 0.6.2 (cuda12), Python"));
}

TEST_CASE("stored: the texts that consent is remembered by") {
  const manifest::Manifest manifest = read(every_key);
  CHECK(stored_texts(build::code_in_manifest(manifest, 0, "/p", matrix().libraries)) ==
        Strings{"the build step a, in /p:\n    true", "the build step b, in /p:\n    make\n    make install",
                "a variable that can load code: LD_PRELOAD=a\n    b"});
  CHECK(stored_texts(build::code_in_source_packages(golden_entry(), matrix(), {},
                                                    [](const Package&) { return true; })) ==
        Strings{"the build script of homemade-1.0.tar.gz, which has no wheel (SHA-256 " +
                sha256_of("homemade") + ")"});
  CHECK(build::code_for_resolving(manifest.rows[0]).hash_text() ==
        "the build scripts of whatever has no wheel among these, and what they need: numpy<2, rich");
}

TEST_CASE("stored: store keys and paths in a mirror") {
  const lock::Entry entry = golden_entry();
  CHECK(join(store_keys(entry), " ") ==
        "libcublas-1.0+x-6c98d71b59f181dca6e99e7a56b80d95 python-1.0+x-20b0899ed033ee374dd27c3b4f670343 "
        "gcc-1.0+x-92d02f39efec2d40c95c43351cf0c1a5");
  CHECK(entry.cuda[0].mirror_path() == "nvidia/cuda/redist/libcublas.tar.xz");
  CHECK(entry.interpreter[0].mirror_path() == "conda-forge/linux-64/python-1.conda");
  CHECK(entry.python[0].mirror_path() == "pypi/torch-1.0+x.whl");
  CHECK(built_note_path(entry.python[1], Version("3.11.2"), {}) ==
        "built/eada3e9ab4711c38e854bfec51d026b9-python3.11.sha256");
}

TEST_CASE("stored: a generation's listing, launch file and machine") {
  ContentHash hash;
  hash.add("golden");
  CHECK(hash.finish() == "4adcd23195f3be6e6908bf15edcf9faa");
  CHECK(format_listing({{"a", {"", "h", 1, 2, true}}, {"b", {"", "i", 3, 4, false}}, {"c", {"a"}}}) ==
        "envforge-listing 1\na\tx\th\t1\t2\nb\tf\ti\t3\t4\nc\tl\ta\nend 3\n");

  using Mode = activate::Variable::Mode;
  const std::string launch = activate::format_launch({"n",
                                                      "/py",
                                                      {{Mode::set, "A", "1"},
                                                       {Mode::fallback, "B", "2"},
                                                       {Mode::prepend, "C", "3"},
                                                       {Mode::flag, "D", "4"}}},
                                                     false);
  CHECK(replace_all(launch, {"\0", 1}, "|") == "envforge-launch 1|n|/py|sA=1|dB=2|pC=3|fD=4|");

  host::Machine here;
  here.host = machine("580.65.06", {"3090", "1080 Ti"});
  const Strings lines = split(activate::format_machine(here, {machine("591.44wsl2", {"H100"})},
                                                       {{"ENVFORGE_SYSROOT", "/nonexistent"}}),
                              '\n');
  CHECK(Strings{lines.at(0), lines.at(1), lines.at(3), lines.at(4)} ==
        Strings{"envforge-machine 1", ";;;0;0", "linux 580.65.06 61 86", "wsl2 591.44 90"});
}

}  // namespace
}  // namespace envforge::test
