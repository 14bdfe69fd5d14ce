#include "resolve/resolve.h"

#include <fmt/format.h>

#include "manifest/hashes.h"
#include "manifest/package_keys.h"
#include "manifest/requirement.h"
#include "model/hash_text.h"
#include "plan/gpu_requirements.h"
#include "resolve/earlier.h"
#include "resolve/providers.h"
#include "resolve/python_side.h"
#include "resolve/second_libraries.h"
#include "util/hash.h"

namespace envforge {
namespace {

using manifest::Source;

class Resolver {
 public:
  Resolver(Solver& solver, const plan::Matrix& matrix, const Conditions& conditions)
      : solver_(solver), matrix_(matrix), conditions_(conditions) {
    entry_.choice = conditions.choice;
    entry_.platform = platform_;
    std::ranges::transform(request_.conda, std::back_inserter(entry_.conda), redact);
    if (previous_ != nullptr && platform_.can_run(previous_->platform) &&
        has_same_cuda(*previous_, matrix, request_, candidate_, conditions.learnt.prefers_wheels))
      same_cuda_ = previous_;
  }

  Result<lock::Entry> run() {
    for (const auto step : {&Resolver::add_toolkit, &Resolver::add_cudnn, &Resolver::add_separate_components,
                            &Resolver::add_forward_compat, &Resolver::add_toolchain,
                            &Resolver::add_python_side, &Resolver::require_gpu_build}) {
      if (Stop stop = (this->*step)()) return *stop;
    }
    if (Stop stop = add_second_libraries(solver_, matrix_, conditions_, entry_)) return *stop;
    if (const std::string fault = manifest::find_wrong_hash(request_, entry_.packages()); !fault.empty())
      throw failure(
          fault,
          "check where the file has come from. If the project's hash is out of date, correct or remove it");
    return std::move(entry_);
  }

 private:
  [[nodiscard]] const Stack& stack() const { return candidate_.stack; }
  [[nodiscard]] bool needs_xla() const {
    return std::ranges::any_of(candidate_.libraries, &plan::LibraryRow::xla);
  }

  [[nodiscard]] Components toolkit_components() const {
    Components components;
    for (const plan::Component& part : matrix_.components) {
      if (!part.separate && stack().cuda >= part.since &&
          (part.by_default || has(request_.components, part.name)))
        components.push_back(&part);
    }
    return components;
  }

  [[nodiscard]] Packages earlier_archives() const {
    Packages archives = same_cuda_->cuda;
    std::erase_if(archives, [&](const Package& package) {
      return package.is_python() || same_cuda_->is_second(package) || lock::is_forward_compat(package);
    });
    return archives;
  }

  /// Tries the sources in order, and notes the first that has the part.
  Stop provide(const std::string& part, const std::vector<Source>& order,
               const std::function<Stop(Source)>& take) {
    if (same_cuda_ != nullptr && same_cuda_->sources.contains(part)) {
      entry_.sources[part] = same_cuda_->sources.at(part);
      return entry_.sources[part] == "wheels" ? take(Source::wheels) : add_archives(earlier_archives());
    }
    std::string refusals;
    for (const Source source : order) {
      Stop stop = take(source);
      if (!stop) entry_.sources[part] = name_of(source);
      if (!stop || order.size() == 1) return stop;
      refusals += std::string("\n") + stop->error.what();
    }
    return (solver_.locations().mirror.empty() ? no_solution : not_listed)(
        fmt::format("no source has {} for {}:{}", part, stack().summary(), refusals),
        "ask for another version; `envforge matrix` shows where each is found");
  }

  [[nodiscard]] std::vector<Source> order_for(const Strings& from) const {
    if (stack().own_wheels) return {Source::wheels};
    if (request_.source != Source::automatic) return {request_.source};
    std::vector<Source> order{Source::conda_forge};
    for (const Source source : {Source::wheels, Source::nvidia}) {
      if (plan::offers(from, name_of(source), stack().cuda[0]))
        order.insert(
            source == Source::wheels && conditions_.learnt.prefers_wheels ? order.begin() : order.end(),
            source);
    }
    return order;
  }

  Stop add_archives(Result<Packages> packages) {
    if (!packages) return packages.refusal();
    for (const Package& package : *packages) {
      if (std::ranges::find(entry_.cuda, package.name, &Package::name) == entry_.cuda.end())
        entry_.cuda.push_back(earlier_build_of(package));
    }
    return {};
  }

  /// conda-forge builds one release again and again, which is no reason to change a lock.
  [[nodiscard]] Package earlier_build_of(const Package& package) const {
    if (previous_ == nullptr || previous_->choice.stack.cuda != stack().cuda ||
        !previous_->platform.is_same_kind(platform_))
      return package;
    const auto earlier = std::ranges::find_if(previous_->cuda, [&](const Package& each) {
      return each.name == package.name && each.version == package.version &&
             each.source_name() == package.source_name();
    });
    return earlier == previous_->cuda.end() ? package : *earlier;
  }

  /// Solved alone first, so that a wheel that does not exist lets the next source be tried.
  Stop add_wheels(const Strings& requirements) {
    Stop stop =
        same_cuda_ == nullptr ? require_wheels(solver_, matrix_, stack(), requirements, platform_) : Stop();
    if (!stop) append(cuda_wheels_, requirements);
    return stop;
  }

  void take_pinned_wheels() {
    entry_.sources = {{"cuda", "wheels"}, {"cudnn", "wheels"}};
    if (needs_xla()) entry_.sources.insert({{"ptxas", "wheels"}, {"libdevice", "wheels"}});
    for (const plan::Component* part : toolkit_components()) {
      // A second framework may need libraries that the first does not ask for.
      if (has(request_.components, part->name) || stack().libraries.size() > 1)
        cuda_wheels_.push_back(component_wheel(*part, stack().cuda));
    }
    // A ptxas that is newer than the stack's nvJitLink writes code which that cannot link.
    if (needs_xla() && !candidate_.libraries[candidate_.pinning_library().value_or(0)]->xla)
      append(cuda_wheels_, toolkit_wheels({stack().cuda, {}, true}, *candidate_.cuda));
  }

  /// One release may be a GPU build on one platform and a CPU build on another, which only its requirements
  /// show.
  Stop require_gpu_build() {
    const auto pinning = candidate_.pinning_library();
    const auto is_runtime = [](const Package& package) {
      return package.name.starts_with("nvidia-cuda-runtime");
    };
    if (!pinning || std::ranges::any_of(entry_.cuda, is_runtime)) return {};
    return does_not_fit(fmt::format("the wheel of {} for {} does not use CUDA, so it runs on the CPU only",
                                    stack().libraries[*pinning].label(), platform_.name()),
                        "ask for another release; or add `cuda: none`, to take it for the CPU");
  }

  Stop add_toolkit() {
    if (candidate_.pinning_library()) take_pinned_wheels();
    if (candidate_.pinning_library() || stack().cuda.empty()) return {};
    const ToolkitNeed need{stack().cuda, toolkit_components(), needs_xla(), request_.toolchain};
    std::vector<Source> order = order_for(candidate_.cuda->from);
    // conda-forge's CUDA 11 has no headers.
    if (need.toolchain && stack().cuda[0] < 12 && order[0] == Source::conda_forge)
      order.assign(1, Source::nvidia);
    Stop stop = provide("cuda", order, [&](Source from) {
      if (from == Source::wheels) return add_wheels(toolkit_wheels(need, *candidate_.cuda));
      return add_archives(from == Source::nvidia
                              ? toolkit_from_nvidia(solver_, need, *candidate_.cuda, platform_)
                              : toolkit_from_conda(solver_, need, platform_));
    });
    if (stop) return stop;
    const std::string source = entry_.sources["libdevice"] = entry_.sources.at("cuda");
    for (const plan::Component* part : need.components) entry_.components.push_back(part->name);
    if (need.ptxas) entry_.sources["ptxas"] = source;
    // conda-forge has no ptxas for CUDA 11. This one's code runs on every driver of that major version.
    if (need.ptxas && source == "conda-forge" && stack().cuda[0] == 11) {
      cuda_wheels_.emplace_back("nvidia-cuda-nvcc-cu11");
      entry_.sources["ptxas"] = "wheels";
    }
    return {};
  }

  Stop add_cudnn() {
    const Stack& planned = stack();
    if (candidate_.pinning_library() || planned.cuda.empty() || planned.cudnn.empty()) return {};
    const bool named_in_pip = std::ranges::any_of(request_.pip, [](const std::string& item) {
      return manifest::package_name(item).starts_with("nvidia-cudnn-cu");
    });
    const std::vector<Source> order =
        named_in_pip ? std::vector{Source::wheels} : order_for(candidate_.cudnn->from);
    Stop stop = provide("cudnn", order, [&](Source from) {
      if (from == Source::wheels) return add_wheels({cudnn_wheel(planned.cudnn, planned.cuda)});
      return add_archives(
          from == Source::nvidia
              ? cudnn_from_nvidia(solver_, planned.cudnn, planned.cuda, platform_)
              : library_from_conda(solver_, "cudnn=" + planned.cudnn.text(), planned.cuda, platform_));
    });
    return stop || candidate_.cudnn->conda_need.empty() ? stop
                                                        : add_need_of_cudnn(candidate_.cudnn->conda_need);
  }

  Stop add_need_of_cudnn(const std::string& name) {
    const auto only_it = [&](Packages packages) {
      std::erase_if(packages, [&](const Package& package) { return package.name != name; });
      return packages;
    };
    if (same_cuda_ != nullptr && !only_it(same_cuda_->cuda).empty())
      return add_archives(only_it(same_cuda_->cuda));
    if (const CondaAnswer answer = solver_.solve_conda({name}, platform_); answer.records)
      return add_archives(only_it(answer.packages()));
    solver_.warn(
        fmt::format("conda-forge did not supply {}, so cuDNN {} may fail at its first convolution; "
                    "`envforge check` shows whether it does",
                    name, stack().cudnn.text()));
    return {};
  }

  /// nvcc comes from where the libraries do, if that source has one.
  Stop add_toolchain() {
    if (!request_.toolchain) return {};
    const Version& cuda = stack().cuda;
    std::vector<Source> order{manifest::parse_source(entry_.sources["cuda"]).value()};
    if (order[0] == Source::wheels) order.insert(order.end(), {Source::conda_forge, Source::nvidia});
    std::erase_if(order, [&](Source source) {
      return (source == Source::wheels && cuda[0] < 13) || (source == Source::conda_forge && cuda[0] < 12);
    });
    Stop stop = provide("nvcc", order, [&](Source from) {
      if (from == Source::wheels) return add_wheels({nvcc_wheels(cuda)});
      if (from == Source::nvidia)
        return add_archives(nvcc_from_nvidia(solver_, cuda, *candidate_.cuda, platform_));
      return entry_.sources["cuda"] == "conda-forge"
                 ? Stop()
                 : add_archives(nvcc_from_conda(solver_, cuda, platform_));
    });
    if (stop) return stop;
    Result<Packages> compiler = same_cuda_ != nullptr
                                    ? same_cuda_->toolchain
                                    : host_compiler(solver_, candidate_.cuda->gcc, platform_);
    if (!compiler) return compiler.refusal();
    entry_.toolchain = *compiler;
    return {};
  }

  /// NVIDIA's indexes do not have these, so with that source they come from another.
  Stop add_separate_components() {
    for (const plan::Component& part : matrix_.components) {
      if (!part.separate || !has(request_.components, part.name)) continue;
      const std::vector<Source> order = entry_.sources["cuda"] == "wheels"
                                            ? std::vector{Source::wheels}
                                            : std::vector{Source::conda_forge, Source::wheels};
      Stop stop = provide(part.name, order, [&](Source from) {
        return from == Source::wheels
                   ? add_wheels({component_wheel(part, stack().cuda)})
                   : add_archives(library_from_conda(solver_, part.conda, stack().cuda, platform_));
      });
      if (stop) return stop;
      entry_.components.push_back(part.name);
    }
    return {};
  }

  /// Only conda-forge has it on its own, whichever source the rest of CUDA has.
  Stop add_forward_compat() {
    if (stack().forward_compat.empty()) return {};
    entry_.sources["forward-compat"] = name_of(Source::conda_forge);
    if (previous_ != nullptr && previous_->choice.stack.forward_compat == stack().forward_compat &&
        previous_->platform.is_same_kind(platform_)) {
      const auto locked = std::ranges::find_if(previous_->cuda, lock::is_forward_compat);
      if (locked != previous_->cuda.end()) return add_archives(Packages{*locked});
    }
    if (candidate_.forward_compat == nullptr)
      return does_not_fit("the tables do not have forward compatibility " + stack().forward_compat.text(),
                          "run `envforge lock --upgrade`");
    Result<Packages> packages = forward_compat_from_conda(solver_, *candidate_.forward_compat, platform_);
    if (packages) return add_archives(packages);
    return does_not_fit(fmt::format("NVIDIA's forward-compatibility package is not available: {}",
                                    packages.refusal().error.what()),
                        solver_.locations().mirror.empty()
                            ? "set `forward_compat: refuse`"
                            : "lock without the mirror, and add the lock to it with `envforge mirror`; or "
                              "set `forward_compat: refuse`");
  }

  Stop add_python_side() {
    if (stack().python.empty() && cuda_wheels_.empty()) return {};
    Result<PythonSide> side = resolve_python(solver_, matrix_, conditions_, candidate_, cuda_wheels_);
    if (!side) return side.refusal();
    entry_.extensions = std::move(side->extensions);
    if (!stack().python.empty()) entry_.choice.stack.python = side->python;
    entry_.interpreter = std::move(side->interpreter);
    entry_.build_tools = std::move(side->build_tools);
    for (const Package& package : side->packages) {
      const Library* library = matrix_.libraries.in_package(package.name);
      if (Stop stop = library == nullptr ? Stop() : check_library_package(package, *library)) return stop;
      if (Stop stop = is_cuda_wheel(package) ? add_cuda_wheel(package) : Stop()) return stop;
      if (!is_cuda_wheel(package) && !stack().python.empty()) entry_.python.push_back(package);
    }
    return {};
  }

  /// There may be only one copy if all of CUDA comes from wheels.
  static Refusal second_copy(const Package& package, std::string_view of) {
    return {{ErrorKind::no_stack,
             fmt::format("a requirement in `pip` brings {} {}, which would replace or shadow {}",
                         package.name, package.version, of),
             "take that requirement out, or set `framework`, `cuda` and `cudnn` to what it needs"},
            {{Need::Kind::cuda_from_wheels}}};
  }

  Stop add_cuda_wheel(const Package& package) {
    const std::string family = without_cuda_suffix(package.name);
    const auto part = std::ranges::find(matrix_.components, family, &plan::Component::wheel);
    const bool known = part != matrix_.components.end();
    const std::string key =
        family == "nvidia-cudnn" ? "cudnn" : (known && part->separate ? part->name : "cuda");
    const bool contested = (known || key == "cudnn") && entry_.sources.contains(key);
    if (contested && entry_.sources[key] != "wheels") {
      // cuDNN's wheel asks for cuBLAS and NVRTC, which the toolkit provides already.
      if (entry_.sources.contains("cudnn") && entry_.sources["cudnn"] == "wheels" &&
          has({"nvidia-cublas", "nvidia-cuda-nvrtc"}, family))
        return {};
      return second_copy(package, "the one from " + entry_.sources[key]);
    }
    for (const Package& other : entry_.cuda) {
      if (!other.is_python() || without_cuda_suffix(other.name) != family) continue;
      const bool planned = package.name.ends_with(fmt::format("-cu{}", stack().cuda[0]));
      return planned ? second_copy(other, package.name) : second_copy(package, other.name);
    }
    entry_.cuda.push_back(package);
    if (known && !has(entry_.components, part->name)) entry_.components.push_back(part->name);
    if (stack().own_wheels && family == "nvidia-cudnn")
      follow_wheel(&Stack::cudnn,
                   Version::leading(package.version).first(std::max<std::size_t>(3, stack().cudnn.size())));
    if (stack().own_wheels && family == "nvidia-cuda-runtime" &&
        Version::leading(package.version).first(2) != stack().cuda.first(2)) {
      follow_wheel(&Stack::cuda, Version::leading(package.version).first(2));
    }
    return {};
  }

  /// Uses the wheel's version if the matrix has another.
  void follow_wheel(Version Stack::*part, const Version& found) {
    if (!found.starts_with(stack().*part)) entry_.choice.stack.*part = found;
  }

  /// Refuses a second build of a planned library, and warns of a library that was not planned.
  [[nodiscard]] Stop check_library_package(const Package& package, const Library& library) const {
    for (std::size_t i = 0; i < stack().libraries.size(); ++i) {
      const StackLibrary& planned = stack().libraries[i];
      const bool is_its_part =
          std::ranges::any_of(candidate_.libraries[i]->bare,
                              [&](const std::string& each) { return each.starts_with(package.name + "=="); });
      if (planned.id == library.id && package.name != candidate_.libraries[i]->package && !is_its_part)
        return second_copy(package, "the planned " + planned.label());
      if (planned.id == library.id || has(matrix_.libraries.at(planned.id).brings, library.id)) return {};
    }
    const bool is_asked_for = std::ranges::any_of(
        request_.pip, [&](const std::string& item) { return manifest::package_name(item) == package.name; });
    if (is_asked_for || stack().cuda.empty()) return {};
    solver_.warn(
        fmt::format("a requirement in `pip` brings {} {}, which was not planned for the GPU and is not "
                    "checked; to use it there, add {} to `framework`",
                    package.name, package.version, library.id));
    return {};
  }

  Solver& solver_;
  const plan::Matrix& matrix_;
  const Conditions& conditions_;
  const manifest::Request& request_ = conditions_.request;
  const lock::Entry* previous_ = conditions_.previous;
  Platform platform_ = conditions_.platform();
  plan::Candidate candidate_ = plan::look_up(matrix_, conditions_.choice.stack);
  const lock::Entry* same_cuda_ = nullptr;  ///< an earlier entry whose archives can all stay
  lock::Entry entry_;
  Strings cuda_wheels_;  ///< requirements, which are solved together with the Python packages
};

/// Adds the components and the conda packages that the request's GPU packages need. Returns whether one of
/// them prefers CUDA from wheels.
bool add_needs_of_gpu_packages(const plan::Matrix& matrix, const Stack& stack, manifest::Request& request) {
  bool prefer_wheels = matrix.prefers_wheels;
  for (const plan::GpuRequirement& need : plan::gpu_requirements_in(matrix, request)) {
    if (!stack.cuda.empty()) append(request.components, need.family.components);
    for (const std::string& spec : need.family.conda) {
      if (std::ranges::find(request.conda, manifest::conda_name(spec), manifest::conda_name) ==
          request.conda.end())
        request.conda.push_back(spec);
    }
    prefer_wheels = prefer_wheels || need.family.prefers_wheels;
  }
  return prefer_wheels;
}

Refusal lacks_compiler(const plan::Matrix& matrix, const std::string& package) {
  return does_not_fit(fmt::format("{} has to be compiled for {}, and {}", package, matrix.platform().name(),
                                  matrix.lacks_compiler),
                      std::string("name a wheel of it under `pip`, or ") + plan::compile_under_wsl2);
}

}  // namespace

Result<lock::Entry> attempt_to_resolve(Solver& solver, const plan::Matrix& matrix, Conditions conditions) {
  manifest::Request& request = conditions.request;
  Learnt& learnt = conditions.learnt;
  const Stack& stack = conditions.choice.stack;
  if (!stack.cuda.empty()) append(request.components, conditions.components);
  if (add_needs_of_gpu_packages(matrix, stack, request)) learnt.prefers_wheels = true;
  const bool has_nvcc = can_have_toolchain(plan::look_up(matrix, stack));
  if (has_nvcc && (learnt.needs_compiler || !learnt.extensions.empty())) request.toolchain = true;

  Result<lock::Entry> entry = Resolver(solver, matrix, conditions).run();
  Strings compiled = entry ? entry->extensions : Strings();
  for (const Need& need : entry ? std::vector<Need>() : entry.refusal().needs) {
    if (need.kind == Need::Kind::extension || need.kind == Need::Kind::compiler)
      compiled.push_back(need.subject);
  }
  if (!compiled.empty() && !matrix.lacks_compiler.empty()) return lacks_compiler(matrix, compiled[0]);
  if (entry && !compiled.empty() && !has_nvcc && !stack.cuda.empty())
    solver.warn(fmt::format(
        "no source has the nvcc of CUDA {}, so {} can be built only with an nvcc of your own on PATH",
        stack.cuda.text(), join(compiled, ", ")));
  return entry;
}

std::string inputs_digest(const manifest::Request& request, const Stack& stack) {
  std::string later_keys;
  for (const auto& [key, value] : manifest::later_package_keys(request))
    later_keys += fmt::format("\n{} {}", key, value);
  return sha256_of(fmt::format("{}{}\n{}\n{}\n{}\n{}\n{}\n{}{}", request.toolchain ? "toolchain\n" : "",
                               hashed::stack_text(stack), stack.own_wheels, name_of(request.source),
                               request.python.text(), join(request.components, " "),
                               redact(join(request.pip, "\t")), redact(join(request.conda, "\t")),
                               later_keys))
             .substr(0, 32) +
         (request.folders.digest.empty() ? "" : "-" + request.folders.digest);
}

}  // namespace envforge
