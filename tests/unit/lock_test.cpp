#include "lock/lock.h"

#include "plan/lock_entries.h"
#include "support.h"

namespace envforge::test {
namespace {

/// It uses everything that format 2 can hold. #1 stands for a hash.
std::string full_lock() {
  return replace_all(R"(# Written by envforge. Keep it with its manifest.
format: 2
manifest: x
entries:
  - row: 0
    platform: linux-aarch64
    glibc: "2.31"
    stack: {libraries: [{id: pytorch, title: PyTorch, version: "2.7.1", build: cu126}, {id: jax, title: JAX, version: "0.6.2"}], own_wheels: true, python: "3.12", cuda: "12.6", cudnn: "9.5.1"}
    inputs: a1
    sources: {cuda: wheels}
    components: [cublas]
    gpus: ["9.0"]
    files: 9
    interpreter:
      - {name: bwa, version: "1", source: channel, url: bioconda, file: linux-aarch64/bwa-1-0.conda, size: 1, sha256: "#1"}
      - {name: python, version: "3.12.1", source: conda-forge, file: linux-aarch64/python-3.conda, size: 2, sha256: "#1"}
    python:
      - {name: clip, version: "1.0", source: git, url: "ssh://git@example.org/clip.git", subdirectory: src, commit: "0123456789012345678901234567890123456789"}
      - {name: extra, version: "1", source: index, url: "https://example.org/simple", file: extra-1.whl, size: 3, sha256: "#1"}
      - {name: paper, version: "0.1", source: path, path: ".", editable: true}
      - {name: remote, version: "2", source: url, url: "https://example.org/r.zip", size: 4, sha256: "#1"}
      - {name: torch, version: "2.7.1+cu126", source: pytorch, file: torch-2.7.1+cu126.whl, size: 5, sha256: "#1"}
      - {name: vendored, version: "3", source: path, path: wheels/v-3.whl, sha256: "#1"}
    build_tools:
      - {name: hatchling, version: "1", source: pypi, file: hatchling-1.whl, size: 6, sha256: "#1"}
  - row: 0
    platform: win-64
    stack: {cuda: none}
    inputs: a2
    sources: {}
    components: []
    files: 0
end: true
)",
                     "#1", std::string(64, 'a'));
}

std::string refusal_of_lock(const std::string& text) {
  return refusal([&] { lock::parse_lock(text, "a.lock"); });
}

TEST_CASE("format 2 is written back byte for byte") {
  const lock::Lock lock = lock::parse_lock(full_lock(), "a.lock");
  CHECK(lock::format_lock(lock) == full_lock());
  CHECK(lock.entries.at(0).choice.stack.summary() ==
        "PyTorch 2.7.1 (cu126), JAX 0.6.2, Python 3.12, CUDA 12.6, cuDNN 9.5.1");
  Strings built;
  for (const Package& package : lock.entries.at(0).python) {
    if (package.is_source()) built.push_back(package.name);
  }
  CHECK(built == Strings{"clip", "paper", "remote"});
}

TEST_CASE("a lock that is cut short anywhere, or has lost a package's line, is refused") {
  const std::string text = full_lock();
  for (std::size_t length = 0; length + 1 < text.size(); length += 7)
    CHECK_HAS(refusal_of_lock(text.substr(0, length)), "2, a.lock:");
  const auto line = text.find("      - {name: paper");
  CHECK_HAS(refusal_of_lock(text.substr(0, line) + text.substr(text.find('\n', line) + 1)),
            "written with 9 files, but it now lists 8");
}

TEST_CASE("a lock with a password, an option or an unknown source in it is refused") {
  for (const auto& [from, to] : {std::pair{"ssh://git@", "ssh://git:secret@"},
                                 {"https://example.org/r", "https://token@example.org/r"},
                                 {"url: bioconda", "url: --offline"},
                                 {"subdirectory: src", "subdirectory: ../src"},
                                 {"source: pytorch", "source: tensorflow"},
                                 {"commit: \"0", "commit: \"main"}})
    CHECK_HAS(refusal_of_lock(replace_all(full_lock(), from, to)), "malformed");
  CHECK_HAS(refusal_of_lock(replace_all(full_lock(), "format: 2", "format: 4\nnew: 1")), "upgrade envforge");
}

TEST_CASE("a host takes only an entry of its own platform, and format 1 is for linux-64") {
  const manifest::Manifest manifest = read("name: x");
  const lock::Lock old = lock::parse_lock(
      "{format: 1, manifest: x, entries: [{row: 0, stack: {cuda: 12.9}, glibc: 2.28}]}", "a.lock");
  CHECK(old.entries.at(0).platform.name() == "linux-64");
  host::Host host = machine("580", {"H100"});
  CHECK(plan::entry_for(old, matrix(), manifest, host) == &old.entries[0]);

  lock::Lock arm = old;
  arm.entries[0].platform = Platform::parse("linux-aarch64").value();
  CHECK(plan::entry_for(arm, matrix(), manifest, host) == nullptr);
  CHECK(lock::hash_text(arm.entries[0]) != lock::hash_text(old.entries[0]));
  host.platform = arm.entries[0].platform;
  CHECK(plan::entry_for(old, matrix(), manifest, host) == nullptr);
  CHECK(plan::entry_for(arm, matrix(), manifest, host) == &arm.entries[0]);
  host.platform = Platform::parse("win-64").value();
  CHECK(plan::entry_for(old, matrix(), manifest, host) == nullptr);
}

}  // namespace
}  // namespace envforge::test
