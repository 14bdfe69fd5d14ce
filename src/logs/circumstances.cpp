#include "logs/circumstances.h"

#include <fmt/format.h>

#include "logs/releases.h"
#include "plan/forward_compat.h"
#include "plan/rules.h"

namespace envforge::logs {

namespace {

std::string releases_serving(const plan::Matrix& matrix, Capability capability) {
  Strings versions;
  for (const plan::CudaRow& row : matrix.cuda) {
    if (code_support(row.code, capability) == Support::native) versions.push_back(row.version.text());
  }
  return versions.empty() ? "" : versions.front() + " to " + versions.back();
}

std::string compilers_for(const plan::Matrix& matrix, Capability capability) {
  const host::GpuFamily* family = matrix.gpus.family(capability);
  if (family == nullptr || family->first_cuda.empty()) return {};
  return family->first_cuda.text() +
         (family->last_cuda.empty() ? " or later" : " to " + family->last_cuda.text());
}

plan::Candidate cuda_alone(const plan::Matrix& matrix, const Version& cuda) {
  Stack stack;
  stack.cuda = cuda;
  return plan::look_up(matrix, stack);
}

}  // namespace

std::vector<host::Gpu> gpus_in(const StatedFacts& facts, const host::GpuCatalog& catalog) {
  std::vector<host::Gpu> gpus;
  const auto add = [&](const std::string& text) {
    std::optional<host::Gpu> gpu = catalog.find(text);
    // nvidia-smi cuts a long name short, as in "GeForce GTX 105...".
    if (!gpu && contains(text, "TX ")) gpu = catalog.find(text + "0");
    // People call every card a GTX.
    if (!gpu && lower(text).starts_with("gtx")) gpu = catalog.find("RTX" + text.substr(3));
    if (gpu && std::ranges::count(gpus, gpu->capability, &host::Gpu::capability) == 0) gpus.push_back(*gpu);
  };
  std::ranges::for_each(facts.gpus, add);
  add(value_of(facts.values, "capability"));
  return gpus;
}

Circumstances::Circumstances(const plan::Matrix& matrix, const LogContents& log, const KnownFacts& known,
                             Values of_line)
    : matrix_(matrix), values_(std::move(of_line)), packages_(log.facts.packages), host_(known.host) {
  values_["name"] = known.commands.name.empty() ? "NAME" : known.commands.name;
  if (!known.commands.name.empty()) values_["env"] = known.commands.name;
  const std::optional<Capability> own = parse_capability(value_of(values_, "capability"));
  values_.insert(log.facts.values.begin(), log.facts.values.end());
  if (std::vector<host::Gpu> gpus = gpus_in(log.facts, matrix.gpus); !gpus.empty())
    host_.gpus = std::move(gpus);
  if (own) {
    std::erase_if(host_.gpus, [&](const host::Gpu& gpu) { return gpu.capability != *own; });
    if (host_.gpus.empty()) host_.gpus = {{"", *own}};
  }
  find_driver();
  find_framework();
  for (const std::string& package : log.raisers) {
    if (matrix.libraries.in_package(package) == nullptr) values_.emplace("raiser", package);
  }
  const std::string built_for = value_of(log.facts.values, "cuda");
  find_stacks(built_for.empty() ? known.cuda : Version::leading(built_for));
  describe_host();
  describe_stacks();
}

void Circumstances::find_driver() {
  host::set_system(host_, value_of(values_, "system"));
  if (host_.platform.is_windows()) values_["windows"] = "Windows";
  const Version level = Version::leading(value_of(values_, "level"));
  // People take the number that nvidia-smi shows for the CUDA that they have installed.
  if (Version::leading(value_of(values_, "stated_cuda")).first(2) == level) values_.erase("stated_cuda");
  if (values_.contains("driver")) host_.driver = Version::leading(values_["driver"]);
  if (level < matrix_.cuda.front().version) return;
  // With the forward-compatibility package, a driver serves a later CUDA than its number says.
  const Version serving = plan::own_driver(cuda_alone(matrix_, level)).on(host_);
  if (!values_.contains("driver") || host_.driver[0] + plan::numbers_in_branch <= serving[0])
    host_.driver = serving;
}

void Circumstances::find_framework() {
  library_ = matrix_.libraries.named(value_of(values_, "framework_id"));
  for (const Library& each : matrix_.libraries.all()) {
    if (!packages_.contains(each.module) || (library_ != nullptr && library_ != &each)) continue;
    // A list of packages may have several frameworks. Then the traceback must tell which one ran.
    const auto is_also_listed = [&](const Library& other) {
      return &other != &each && packages_.contains(other.module) && !has(each.brings, other.id);
    };
    if (library_ == nullptr && std::ranges::any_of(matrix_.libraries.all(), is_also_listed)) continue;
    library_ = &each;
    release_ = Version::leading(packages_.at(each.module)).first(3);
    label_ = packages_.at(each.module).substr(release_.text().size());
    values_["framework"] = each.title + " " + packages_.at(each.module);
    if (label_.starts_with("+cpu")) values_.emplace("cpu_build", "its version ends in +cpu");
  }
  if (library_ != nullptr) values_["framework_id"] = library_->id;
}

void Circumstances::find_stacks(const Version& cuda_of_text) {
  const auto is_jetson = [&](const host::Gpu& gpu) {
    const host::GpuFamily* family = matrix_.gpus.family(gpu.capability);
    return family != nullptr && family->is_jetson;
  };
  if (values_.contains("cpu_build") || std::ranges::any_of(host_.gpus, is_jetson)) return;
  Version cuda = cuda_of_build(label_);
  if (cuda.empty()) cuda = cuda_of_text.first(2);
  // A nightly build, or one made from source, is not in the tables.
  if (!release_.empty() && (label_.empty() || starts_with_any(label_, {"+cu", ".post"}))) {
    stacks_ = builds_of(matrix_, *library_, release_);
    const Version stated = Version::leading(value_of(values_, "stated_cuda")).first(2);
    const auto has_cuda = [](const plan::Candidate& each, const Version& version) {
      return !version.empty() && each.stack.cuda.starts_with(version);
    };
    // The CUDA that someone names may be the system's, so PyPI's build stays possible beside that one.
    const bool is_stated =
        std::ranges::any_of(stacks_, [&](const auto& each) { return has_cuda(each, stated); });
    std::erase_if(stacks_, [&](const plan::Candidate& each) {
      if (!library_->fixes_cuda) return false;
      return cuda.empty() ? is_stated && !has_cuda(each, stated) && !each.framework()->on_pypi
                          : !has_cuda(each, cuda);
    });
  }
  if (!stacks_.empty()) return;
  if (cuda.empty()) cuda = Version::leading(value_of(values_, "cuda"));
  if (cuda.empty()) {
    cuda = Version::leading(value_of(values_, "stated_cuda")).first(2);
    is_stack_a_guess_ = true;
  }
  // Every CUDA 11 calls its runtime 11.0. A bare major stands for its newest release.
  if (cuda == Version("11.0") && values_.contains("runtime")) cuda = cuda.first(1);
  if (!cuda.empty() && cuda.first(1) <= matrix_.cuda.back().version) stacks_ = {cuda_alone(matrix_, cuda)};
}

Version Circumstances::cuda() const {
  const auto differs = [&](const plan::Candidate& each) { return each.stack.cuda != stacks_[0].stack.cuda; };
  return stacks_.empty() || std::ranges::any_of(stacks_, differs) ? Version() : stacks_[0].stack.cuda;
}

void Circumstances::describe_host() {
  const auto put = [&](const char* name, const std::string& value) {
    if (!value.empty()) values_[name] = value;
  };
  Strings labels;
  for (const host::Gpu& gpu : host_.gpus) labels.push_back(gpu.label());
  put("gpu", join(labels, " and "));
  Strings capabilities;
  for (const Capability each : host_.capabilities()) capabilities.push_back(capability_text(each));
  put("all_capabilities",
      capabilities.size() > 1 ? '"' + join(capabilities, ";") + '"' : join(capabilities, ""));
  if (!host_.gpus.empty()) {
    put("capability", capability_text(host_.gpus[0].capability));
    put("serving", releases_serving(matrix_, host_.gpus[0].capability));
    put("compilers", compilers_for(matrix_, host_.gpus[0].capability));
  }
  const plan::ForwardCompatRow* package = plan::forward_compat_for(matrix_, host_);
  if (package != nullptr && package->version[0] > Version::leading(value_of(values_, "level"))[0])
    put("forward_compat", package->version.first(2).text());
  const std::uint64_t used = parse_number(value_of(values_, "used_memory")).value_or(0);
  const std::uint64_t total = parse_number(value_of(values_, "total_memory")).value_or(0);
  if (total > 0 && used * 100 >= total * 85)
    put("full_gpu", fmt::format("nvidia-smi shows {} of {} MiB in use", used, total));
}

void Circumstances::describe_stacks() {
  const auto fits = [&](const plan::Candidate& each) { return is_made_for(matrix_, each, host_); };
  const bool all_fit =
      !stacks_.empty() && !values_.contains("framework_lacks_gpu") && std::ranges::all_of(stacks_, fits);
  if (all_fit && !host_.gpus.empty() && stacks_[0].framework() != nullptr)
    values_["framework_fits"] = fmt::format("{} has code for {}", values_["framework"], values_["gpu"]);
  if (const std::string advice =
          all_fit ? "" : releases_that_fit(matrix_.for_platform(host_.platform), library_, release_, host_);
      !advice.empty())
    values_["fits"] = advice;
  if (stacks_.empty()) return;
  const plan::Candidate& first = stacks_[0];
  if (!cuda().empty() && first.framework() != nullptr) {
    values_["built_with"] = fmt::format("{} was built with {}", values_["framework"], cuda_and_cudnn(first));
    values_.emplace("cuda", cuda().text());
  }
  const Version wanted = Version::leading(value_of(values_, "cuda"));
  const plan::Candidate asked = wanted.empty() ? first : cuda_alone(matrix_, wanted);
  const Version& floor = asked.cuda->floor.on(host_);
  values_["needs_driver"] =
      (asked.stack.cuda.size() == 1 && !floor.empty() ? floor : plan::own_driver(asked).on(host_)).text();
}

}  // namespace envforge::logs
