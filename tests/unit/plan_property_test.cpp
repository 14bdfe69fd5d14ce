// Holds plans against rules that are written out here from NVIDIA's and the frameworks' own statements,
// and use neither the tables nor the planner's code.
#include "support.h"

using namespace envforge;

namespace {

int series(const Version& version) {
  return static_cast<int>(version[0] * 100 + version[1]);
}

/// The first CUDA and cuDNN whose libraries have machine code that runs on a GPU, and the last.
struct Span {
  int first_cuda, last_cuda, first_cudnn, last_cudnn;
};

Span span_of(int gpu) {
  if (gpu == 30) return {0, 1002, 0, 799};
  if (gpu < 50) return {0, 1108, 0, 807};
  if (gpu < 75) return {0, 1209, 0, 910};
  if (gpu < 80) return {0, 9999, 0, 9999};
  if (gpu < 90) return {1100, 9999, 800, 9999};
  return gpu < 100 ? Span{1108, 9999, 806, 9999} : Span{1208, 9999, 907, 9999};
}

unsigned own_branch(int cuda) {
  const std::map<int, unsigned> branches{
      {902, 396},  {1000, 410}, {1001, 418}, {1002, 440}, {1100, 450}, {1101, 455}, {1102, 460},
      {1103, 465}, {1104, 470}, {1105, 495}, {1106, 510}, {1107, 515}, {1108, 520}, {1200, 525},
      {1201, 530}, {1202, 535}, {1203, 545}, {1204, 550}, {1205, 555}, {1206, 560}, {1208, 570},
      {1209, 575}, {1300, 580}, {1301, 590}, {1302, 595}, {1303, 610}, {1304, 615}, {1305, 620}};
  return branches.at(cuda);
}

bool torch_runs(int torch, int cuda, int gpu) {
  // Only these have PTX.
  if (torch <= 105) return gpu >= (torch <= 102 ? 35 : 37);
  if (cuda < 1100) return gpu >= 37 && gpu < 80;
  if (gpu >= 100) return cuda >= 1208;
  if (gpu >= 90) return cuda >= 1108;
  if (cuda >= 1300 || (cuda >= 1208 && (torch == 207 || torch >= 211))) return gpu >= 75;
  return cuda >= 1208 ? gpu >= 70 : gpu >= (cuda < 1200 ? 37 : 50);
}

void check_tensorflow(int tf, int cuda, int cudnn, int python, int gpu) {
  if (tf <= 203) CHECK(cuda == (tf <= 200 ? 1000 : 1001));
  if (tf == 204) CHECK(cuda == 1100);
  CHECK(cuda / 100 == (tf <= 203 ? 10 : (tf <= 214 ? 11 : 12)));
  CHECK(cudnn / 100 == (tf <= 203 ? 7 : (tf <= 217 ? 8 : 9)));
  CHECK(gpu >= (tf >= 217 ? 60 : (tf >= 215 ? 50 : 35)));
  const std::map<int, int> newest_python{{201, 307}, {204, 308}, {207, 309}, {211, 310},
                                         {215, 311}, {219, 312}, {999, 314}};
  CHECK(python <= newest_python.lower_bound(tf)->second);
}

/// Returns whether the GPU needs the libraries' PTX.
bool check_gpu(const Stack& stack, int gpu, bool jit_allowed) {
  const int cuda = series(stack.cuda);
  const int cudnn = series(stack.cudnn);
  const int version = series(stack.framework().version);
  const Span span = span_of(gpu);
  CHECK(cuda <= span.last_cuda);
  CHECK(cudnn <= span.last_cudnn);
  const bool ptx = cuda < span.first_cuda || cudnn < span.first_cudnn;
  if (ptx && !jit_allowed) CHECK((cudnn >= 900 && cuda >= 1200));
  if (stack.framework().id == "tensorflow") check_tensorflow(version, cuda, cudnn, series(stack.python), gpu);
  if (stack.framework().id == "pytorch") CHECK(torch_runs(version, cuda, gpu));
  if (stack.framework().id == "jax") CHECK((cuda >= 1201 && gpu >= (cuda >= 1300 ? 75 : 52)));
  return ptx;
}

void check_accepted(const plan::HostPlan& plan, const manifest::Request& request) {
  const Stack& stack = plan.choice->stack;
  const int cuda = series(stack.cuda);
  const int cudnn = series(stack.cudnn);
  CHECK((request.cuda.admits(stack.cuda) && request.cudnn.admits(stack.cudnn) &&
         request.framework_version.admits(stack.framework().version) && request.python.admits(stack.python)));
  CHECK((cuda < 1100 ? cudnn <= 807 : cudnn >= (cuda >= 1300 ? 912 : (cuda >= 1200 ? 808 : 800))));
  CHECK((cuda >= 1200 || cudnn <= 910));
  bool ptx = false;
  for (const host::Gpu& gpu : plan.host.gpus)
    ptx = check_gpu(stack, gpu.capability, request.allow_jit) || ptx;
  if (ptx) CHECK(std::ranges::find(plan.findings, Cause::ptx_jit, &Finding::cause) != plan.findings.end());
  // Minor-version compatibility: from CUDA 11, on the major version's first branch, for machine code alone.
  const unsigned driver =
      stack.forward_compat.empty() ? plan.host.driver[0] : own_branch(series(stack.forward_compat));
  CHECK((stack.forward_compat.empty() || (request.allow_forward_compat && plan.host.driver[0] < driver)));
  CHECK(driver >= own_branch(ptx || cuda < 1100 ? cuda : cuda / 100 * 100));
  CHECK_FALSE(has_error(plan.findings));
}

using Keys = std::map<std::string, std::string>;

manifest::Manifest manifest_of(const Keys& keys) {
  std::string text = "name: x\n";
  for (const auto& [key, value] : keys) text += key + ": " + yaml::quote(value) + "\n";
  return test::read(text);
}

void check_suggestions(const plan::HostPlan& refused, const Keys& keys) {
  CHECK(has_error(refused.findings));
  for (const plan::Suggestion& suggestion : refused.suggestions) {
    Keys changed = keys;
    for (const auto& [key, value] : suggestion.keys) changed[key] = value;
    host::Host host = refused.host;
    if (!suggestion.driver.empty()) host.driver = suggestion.driver;
    const manifest::Manifest manifest = manifest_of(changed);
    const plan::HostPlan plan = plan::make_plan(test::matrix(), manifest, {host}).hosts[0];
    REQUIRE_MESSAGE(plan.choice, suggestion.text());
    CHECK(plan.choice->stack == suggestion.stack);
    check_accepted(plan, manifest.rows[0]);
  }
}

}  // namespace

TEST_CASE("every accepted plan keeps the rules, and every suggestion plans") {
  const Strings gpus = words("3.0 3.5 3.7 5.0 5.2 6.0 6.1 6.1 7.0 7.5 7.5 8.0 8.6 8.6 8.9 9.0 10.0 12.0");
  const Strings drivers = words(
      "418.87 440.33 450.80.02 470.256.02 510.47.03 525.60.13 535.104.05 550.54.15 570.124.06 575.57.08 "
      "580.95.05 580.95.05 595.71.05 620.10");
  const Strings frameworks = words(
      "none none tf tf1.15 tf2.2 tf2.4 tf2.5 tf2.12 tf2.15 tf2.16 tf2.18 tf2.21 tf<2.11 torch torch torch2.0 "
      "torch2.4 torch2.7 torch2.8 torch2.11 torch2.15 jax jax0.4.28 jax0.6");
  const Strings cudas = words("10.1 11 11.2 11.8 12 12.4 12.9 13 >=11.4,<12.5");
  std::mt19937 random(20261225);
  int accepted = 0;
  int suggested = 0;
  for (int i = 0; i < 600; ++i) {
    Keys keys{{"framework", test::any_of(frameworks, random)}};
    if (random() % 4 == 0) keys["cuda"] = test::any_of(cudas, random);
    if (random() % 8 == 0) keys["cudnn"] = test::any_of(words("7 8 8.9 9 9.20"), random);
    if (random() % 8 == 0) keys["python"] = test::any_of(words("3.7 3.9 3.12"), random);
    if (random() % 8 == 0) keys["jit"] = "allow";
    Strings cards{test::any_of(gpus, random)};
    if (random() % 4 == 0) cards.push_back(test::any_of(gpus, random));
    const manifest::Manifest manifest = manifest_of(keys);
    const plan::HostPlan plan =
        plan::make_plan(test::matrix(), manifest, {test::machine(test::any_of(drivers, random), cards)})
            .hosts[0];
    INFO(manifest.text, plan.host.summary(), " -> ",
         (plan.choice ? plan.choice->stack.summary() : "refused"));
    if (plan.choice) {
      check_accepted(plan, manifest.rows[0]);
    } else {
      check_suggestions(plan, keys);
    }
    accepted += plan.choice ? 1 : 0;
    suggested += plan.suggestions.empty() ? 0 : 1;
  }
  CHECK(accepted > 120);
  CHECK(suggested > 120);
}
