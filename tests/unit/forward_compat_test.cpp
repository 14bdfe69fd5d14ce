#include "plan/forward_compat.h"

#include "generation/forward_compat_table.h"
#include "lock/lock_file.h"
#include "os/files.h"
#include "support.h"

namespace envforge::test {

namespace {

const Strings& all_branches() {
  static const Strings branches{"470.256.02", "525.147.05", "535.183.01", "545.29.06",  "550.163.01",
                                "555.58.02",  "560.35.05",  "565.57.01",  "570.195.03", "575.64.05",
                                "580.95.05",  "590.48.01",  "595.71.05",  "610.43.02"};
  return branches;
}

struct KindOfGpu {
  const char* name;  ///< as nvidia-smi gives it
  bool is_allowed;
};

/// NVIDIA's CUDA Compatibility guide allows data-centre GPUs. It also allows some workstation cards, but does
/// not say which.
constexpr auto kinds_of_gpu = std::to_array<KindOfGpu>({{"Tesla M40", true},
                                                        {"Tesla P100-PCIE-16GB", true},
                                                        {"Tesla P40", true},
                                                        {"Tesla V100-SXM2-32GB", true},
                                                        {"Tesla T4", true},
                                                        {"NVIDIA A100-SXM4-80GB", true},
                                                        {"GRID A100-40C", true},
                                                        {"NVIDIA A30", true},
                                                        {"NVIDIA A10G", true},
                                                        {"NVIDIA A40", true},
                                                        {"NVIDIA L4", true},
                                                        {"NVIDIA L40S", true},
                                                        {"NVIDIA H100 80GB HBM3", true},
                                                        {"NVIDIA H200", true},
                                                        {"NVIDIA B200", true},
                                                        {"NVIDIA GeForce GTX 1080 Ti", false},
                                                        {"NVIDIA GeForce RTX 2080 Ti", false},
                                                        {"NVIDIA GeForce RTX 3090", false},
                                                        {"NVIDIA GeForce RTX 4090", false},
                                                        {"NVIDIA GeForce RTX 5090", false},
                                                        {"NVIDIA TITAN V", false},
                                                        {"NVIDIA TITAN RTX", false},
                                                        {"Quadro P400", false},
                                                        {"Quadro P4000", false},
                                                        {"Quadro GV100", false},
                                                        {"NVIDIA T400", false},
                                                        {"NVIDIA RTX A4000", false},
                                                        {"NVIDIA RTX A2000", false},
                                                        {"NVIDIA RTX 6000 Ada Generation", false},
                                                        {"NVIDIA GB10", false},
                                                        {"Jetson AGX Orin", false}});

host::Host host_with(const std::string& driver, const std::string& name) {
  host::Host host = machine(driver, {name});
  host.gpus[0].name = name;
  return host;
}

std::optional<Stack> stack_planned(const std::string& keys, const host::Hosts& hosts) {
  const plan::Plan plan = plan::make_plan(matrix(), read("name: demo\n" + keys), hosts);
  return plan.ok() && plan.choices().size() == 1 ? std::optional(plan.choices()[0].stack) : std::nullopt;
}

constexpr const char* allowed = "forward_compat: allow\n";

}  // namespace

TEST_CASE("each release of the package works with exactly the GPUs and the branches that NVIDIA gives") {
  const Strings lines = words(read_file(SOURCE_DIR "/tests/facts/forward_compat.tsv"), "\n");
  REQUIRE(lines.size() == matrix().forward_compat.size() + 1);
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const Strings fact = split(lines[i], '\t');
    const plan::ForwardCompatRow& row = matrix().forward_compat[i - 1];
    CHECK(Strings{row.version.text(), row.driver.text()} == Strings{fact[0], fact[1]});
    for (const KindOfGpu& gpu : kinds_of_gpu) {
      for (const std::string& driver : all_branches()) {
        host::Host host = host_with(driver, gpu.name);
        INFO(fact[0], " on ", host.summary());
        const bool should_work = gpu.is_allowed && host.gpus[0].capability >= parse_capability(fact[3]) &&
                                 has(words(fact[2]), driver.substr(0, 3)) && host.driver[0] < row.driver[0];
        CHECK(plan::obstacle_to(row, matrix().gpus, host).empty() == should_work);
        host.wsl2 = true;
        CHECK_HAS(plan::obstacle_to(row, matrix().gpus, host), "WSL2");
        host::set_system(host, "windows");
        CHECK_HAS(plan::obstacle_to(row, matrix().gpus, host), "Windows");
      }
    }
  }
}

TEST_CASE("the package is planned only where it works, and gives what the driver alone cannot") {
  unsigned gains = 0;
  for (const std::string keys : {"framework: pytorch\n", "framework: tensorflow\n", "cuda: 13\n"}) {
    for (const KindOfGpu& gpu :
         {kinds_of_gpu[3], kinds_of_gpu[4], kinds_of_gpu[5], kinds_of_gpu[17], kinds_of_gpu[26]}) {
      for (const std::string& driver : all_branches()) {
        const host::Host host = host_with(driver, gpu.name);
        INFO(keys, host.summary());
        const std::optional<Stack> without = stack_planned(keys, {host});
        const std::optional<Stack> with = stack_planned(keys + allowed, {host});
        CHECK((!without || without->forward_compat.empty()));
        if (!with || with->forward_compat.empty()) {
          CHECK(with == without);
          continue;
        }
        ++gains;
        CHECK(gpu.is_allowed);
        CHECK(plan::uses_forward_compat(plan::look_up(matrix(), *with), host));
        CHECK((!without || without->framework().version < with->framework().version));
      }
    }
  }
  // Two of the GPUs, on the four branches that have CUDA 13 through the package, for the two manifests that
  // need it.
  CHECK(gains == 16);
}

TEST_CASE("the release of the package suits the CUDA and all the hosts") {
  const auto release = [](const std::string& keys, const Strings& drivers) {
    host::Hosts hosts;
    for (const std::string& driver : drivers) hosts.push_back(machine(driver, {"H100"}));
    return stack_planned(keys + allowed, hosts).value().forward_compat.text();
  };
  CHECK(release("framework: pytorch 2.16\n", {"535"}) == "13.2.0");
  CHECK(release("framework: pytorch 2.16\n", {"550"}) == "13.1.1");
  CHECK(release("framework: pytorch 2.16\n", {"535", "550", "595"}) == "13.1.1");
  CHECK(release("framework: pytorch 2.16\n", {"580"}).empty());
  CHECK(release("framework: pytorch 2.14\n", {"535"}).empty());
  CHECK(release("cuda: '>=12'\n", {"535"}).empty());
}

TEST_CASE("the launcher's table gives the planner's answer for every GPU and driver") {
  for (const char* keys : {"framework: pytorch 2.16\n", "framework: tensorflow 2.22\n", "cuda: 13.0\n"}) {
    lock::Entry entry;
    entry.choice.stack = stack_planned(std::string(keys) + allowed, {machine("535", {"H100"})}).value();
    const plan::Candidate candidate = plan::look_up(matrix(), entry.choice.stack);
    const activate::StackTable table = make_forward_compat_table(matrix(), entry, "demo");
    for (const KindOfGpu& gpu : kinds_of_gpu) {
      for (const std::string& driver : all_branches()) {
        for (const Strings& names : {Strings{gpu.name}, Strings{gpu.name, "H100"}}) {
          const host::Host host = machine(driver, names);
          INFO(keys, host.summary());
          CHECK((table.fitting(host) == std::vector<std::size_t>{activate::with_forward_compat}) ==
                plan::uses_forward_compat(candidate, host));
        }
      }
    }
  }
}

}  // namespace envforge::test
