#include "sources/resolve.h"

#include <fmt/format.h>

#include "manifest/hashes.h"
#include "manifest/package_keys.h"
#include "manifest/requirement.h"
#include "model/v1.h"
#include "plan/package_wishes.h"
#include "sources/conda.h"
#include "sources/earlier.h"
#include "sources/extension_finder.h"
#include "sources/providers.h"
#include "sources/python_side.h"
#include "util/hash.h"

namespace envforge::sources {
namespace {

using manifest::Source;

/// A package brings NVIDIA's wheel of a library that has another provider already.
struct SecondCopy : Error {
  using Error::Error;
};

class Resolver {
 public:
  Resolver(Supplier& supplier, const plan::Matrix& matrix, const manifest::Request& request,
           const Choice& choice, const ResolveOptions& options, bool prefer_wheels)
      : supplier_(supplier),
        clients_(supplier.clients()),
        matrix_(matrix),
        request_(request),
        options_(options),
        candidate_(plan::look_up(matrix, choice.stack)),
        prefer_wheels_(prefer_wheels) {
    entry_.choice = choice;

    entry_.platform = options.platform;
    std::ranges::transform(request.conda, std::back_inserter(entry_.conda), redact);
    if (options.previous != nullptr && options.platform.can_run(options.previous->platform) &&
        has_same_cuda(*options.previous, matrix, request, candidate_, prefer_wheels))
      same_cuda_ = options.previous;
  }

  lock::Entry run() {
    if (candidate_.pinning_library()) {
      take_pinned_wheels();
      add_second_cudnn();
    } else if (!stack().cuda.empty()) {
      add_toolkit();
      if (!stack().cudnn.empty()) add_cudnn();
      if (!stack().cudnn.empty() && !candidate_.cudnn->conda_need.empty())
        add_need_of_cudnn(candidate_.cudnn->conda_need);
    }
    add_separate_components();
    if (request_.toolchain) add_toolchain();
    if (!stack().python.empty() || !cuda_wheels_.empty()) add_python_side();
    require_gpu_build();
    if (const std::string fault = manifest::find_wrong_hash(request_, entry_.packages()); !fault.empty())
      throw failure(fault,
                    "check where the file has come from. If the "
                    "project's hash is out of date, correct or remove it");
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

  [[nodiscard]] Packages earlier_archives(bool of_second_cudnn) const {
    Packages archives = same_cuda_->cuda;
    std::erase_if(archives, [&](const Package& package) {
      const bool is_second = same_cuda_->sources.contains("second-cudnn") && contains(package.name, "cudnn");
      return package.is_python() || is_second != of_second_cudnn;
    });
    return archives;
  }

  /// Tries the sources in order, and notes the first that has the part.
  Source provide(const std::string& part, const std::vector<Source>& order,
                 const std::function<void(Source)>& take) {
    if (same_cuda_ != nullptr && same_cuda_->sources.contains(part)) {
      const Source source =
          manifest::parse_source(entry_.sources[part] = same_cuda_->sources.at(part)).value();
      source == Source::wheels ? take(source) : add_archives(earlier_archives(false));
      return source;
    }
    std::string refusals;
    for (const Source source : order) {
      try {
        take(source);
        entry_.sources[part] = name_of(source);
        return source;
      } catch (const Unavailable& refusal) {
        if (order.size() == 1) throw;
        refusals += std::string("\n") + refusal.what();
      }
    }
    throw Unavailable(clients_.locations().mirror.empty() ? Unavailable::Reason::no_solution
                                                          : Unavailable::Reason::not_listed,
                      fmt::format("no source has {} for {}:{}", part, stack().summary(), refusals),
                      "ask for another version; `envforge matrix` shows where each is found");
  }

  [[nodiscard]] std::vector<Source> order_for(const Strings& from) const {
    if (stack().own_wheels) return {Source::wheels};
    if (request_.source != Source::automatic) return {request_.source};
    std::vector<Source> order{Source::conda_forge};
    for (const Source source : {Source::wheels, Source::nvidia}) {
      if (plan::offers(from, name_of(source), stack().cuda[0]))
        order.insert(source == Source::wheels && prefer_wheels_ ? order.begin() : order.end(), source);
    }
    return order;
  }

  void add_archives(const Packages& packages) {
    for (const Package& package : packages) {
      if (std::ranges::find(entry_.cuda, package.name, &Package::name) == entry_.cuda.end())
        entry_.cuda.push_back(earlier_build_of(package));
    }
  }

  /// conda-forge builds one release again and again, which is no reason to change a lock.
  [[nodiscard]] Package earlier_build_of(const Package& package) const {
    if (options_.previous == nullptr || options_.previous->choice.stack.cuda != stack().cuda ||
        !options_.previous->platform.is_same_kind(options_.platform))
      return package;
    const auto earlier = std::ranges::find_if(options_.previous->cuda, [&](const Package& each) {
      return each.name == package.name && each.version == package.version &&
             each.source_name() == package.source_name();
    });
    return earlier == options_.previous->cuda.end() ? package : *earlier;
  }

  /// Solved alone first, so that a wheel that does not exist lets the next source be tried.
  void add_wheels(const Strings& requirements) {
    if (same_cuda_ == nullptr) require_wheels(supplier_, matrix_, stack(), requirements, options_.platform);
    append(cuda_wheels_, requirements);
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
  void require_gpu_build() const {
    const auto pinning = candidate_.pinning_library();
    const auto is_runtime = [](const Package& package) {
      return package.name.starts_with("nvidia-cuda-runtime");
    };
    if (pinning && std::ranges::none_of(entry_.cuda, is_runtime))
      throw Error(ErrorKind::no_stack,
                  fmt::format("the wheel of {} for {} asks for no CUDA, so it runs on the CPU only",
                              stack().libraries[*pinning].label(), options_.platform.name()),
                  "ask for another release; or add `cuda: none`, to take it for the CPU");
  }

  void add_second_cudnn() {
    plan::Candidate planned = candidate_;
    plan::choose_builds(plan::wishes_in(matrix_, request_), planned);
    for (const plan::PlannedPackage& package : planned.packages) {
      if (package.second_cudnn.empty()) continue;
      const Packages earlier = same_cuda_ == nullptr ? Packages() : earlier_archives(true);
      add_archives(!earlier.empty() ? earlier
                                    : library_from_conda(clients_, "cudnn=" + package.second_cudnn.text(),
                                                         stack().cuda, options_.platform));
      entry_.sources["second-cudnn"] = name_of(Source::conda_forge);
    }
  }

  void add_toolkit() {
    const ToolkitNeed need{stack().cuda, toolkit_components(), needs_xla(), request_.toolchain};
    std::vector<Source> order = order_for(candidate_.cuda->from);
    // conda-forge's CUDA 11 has no headers.
    if (need.toolchain && stack().cuda[0] < 12 && order[0] == Source::conda_forge)
      order.assign(1, Source::nvidia);
    const Source source = provide("cuda", order, [&](Source from) {
      if (from == Source::conda_forge) add_archives(toolkit_from_conda(clients_, need, options_.platform));
      if (from == Source::wheels) add_wheels(toolkit_wheels(need, *candidate_.cuda));
      if (from == Source::nvidia)
        add_archives(toolkit_from_nvidia(clients_, need, *candidate_.cuda, options_.platform));
    });
    entry_.sources["libdevice"] = name_of(source);
    for (const plan::Component* part : need.components) entry_.components.push_back(part->name);
    if (!need.ptxas) return;
    entry_.sources["ptxas"] = name_of(source);
    // conda-forge has no ptxas for CUDA 11. This one's code runs on every driver of that major version.
    if (source == Source::conda_forge && stack().cuda[0] == 11) {
      cuda_wheels_.emplace_back("nvidia-cuda-nvcc-cu11");
      entry_.sources["ptxas"] = "wheels";
    }
  }

  void add_cudnn() {
    const bool named_in_pip = std::ranges::any_of(request_.pip, [](const std::string& item) {
      return manifest::package_name(item).starts_with("nvidia-cudnn-cu");
    });
    provide("cudnn", named_in_pip ? std::vector{Source::wheels} : order_for(candidate_.cudnn->from),
            [&](Source from) {
              if (from == Source::conda_forge)
                add_archives(library_from_conda(clients_, "cudnn=" + stack().cudnn.text(), stack().cuda,
                                                options_.platform));
              if (from == Source::wheels) add_wheels({cudnn_wheel(stack().cudnn, stack().cuda)});
              if (from == Source::nvidia)
                add_archives(cudnn_from_nvidia(clients_, stack().cudnn, stack().cuda, options_.platform));
            });
  }

  void add_need_of_cudnn(const std::string& name) {
    Packages earlier = same_cuda_ == nullptr ? Packages() : same_cuda_->cuda;
    std::erase_if(earlier, [&](const Package& package) { return package.name != name; });
    if (!earlier.empty()) return add_archives(earlier);
    try {
      for (const CondaRecord& record : solve_conda(clients_, {name}, options_.platform)) {
        if (record.package.name == name) add_archives({record.package});
      }
    } catch (const Unavailable&) {
      clients_.reporter().warn(
          fmt::format("conda-forge did not supply {}, so cuDNN {} may fail at its first convolution; "
                      "`envforge check` shows whether it does",
                      name, stack().cudnn.text()));
    }
  }

  /// nvcc comes from where the libraries do, if that source has one.
  void add_toolchain() {
    const Version& cuda = stack().cuda;
    std::vector<Source> order{manifest::parse_source(entry_.sources["cuda"]).value()};
    for (const Source source : {Source::conda_forge, Source::wheels, Source::nvidia}) {
      if (order[0] == Source::wheels && source != Source::wheels) order.push_back(source);
    }
    std::erase_if(order, [&](Source source) {
      return (source == Source::wheels && cuda[0] < 13) || (source == Source::conda_forge && cuda[0] < 12);
    });
    provide("nvcc", order, [&](Source from) {
      if (from == Source::conda_forge && entry_.sources["cuda"] != "conda-forge")
        add_archives(nvcc_from_conda(clients_, cuda, options_.platform));
      if (from == Source::wheels) add_wheels({nvcc_wheels(cuda)});
      if (from == Source::nvidia)
        add_archives(nvcc_from_nvidia(clients_, cuda, *candidate_.cuda, options_.platform));
    });
    entry_.toolchain = same_cuda_ != nullptr
                           ? same_cuda_->toolchain
                           : host_compiler(clients_, candidate_.cuda->gcc, options_.platform);
  }

  /// NVIDIA's indexes do not have these, so with that source they come from another.
  void add_separate_components() {
    for (const plan::Component& part : matrix_.components) {
      if (!part.separate || !has(request_.components, part.name)) continue;
      const bool wheels = entry_.sources["cuda"] == "wheels";
      provide(part.name,
              wheels ? std::vector{Source::wheels} : std::vector{Source::conda_forge, Source::wheels},
              [&](Source from) {
                if (from == Source::conda_forge)
                  add_archives(library_from_conda(clients_, part.conda, stack().cuda, options_.platform));
                if (from == Source::wheels) add_wheels({component_wheel(part, stack().cuda)});
              });
      entry_.components.push_back(part.name);
    }
  }

  void add_python_side() {
    PythonSide side = resolve_python(supplier_, matrix_, request_, candidate_, cuda_wheels_, options_,
                                     [this](const Version& python) { return install_stack_aside(python); });
    entry_.extensions = std::move(side.extensions);
    if (!stack().python.empty()) entry_.choice.stack.python = side.python;
    entry_.interpreter = std::move(side.interpreter);
    entry_.build_tools = std::move(side.build_tools);
    add_solved(side.packages);
  }

  /// The stack with the tools for building extensions, but with none of the manifest's own packages.
  BuildEnvironment install_stack_aside(const Version& python) const {
    manifest::Request bare = request_;
    bare.pip.clear();
    bare.python = VersionSpec(python);
    Choice choice = entry_.choice;
    choice.stack.python = python;
    return options_.install_aside(Resolver(supplier_, matrix_, bare, choice, options_, prefer_wheels_).run());
  }

  static SecondCopy second_copy(const Package& package, std::string_view of) {
    return {ErrorKind::no_stack,
            fmt::format("a requirement in `pip` brings {} {}, which would replace or shadow {}", package.name,
                        package.version, of),
            "take that requirement out, or set `framework`, `cuda` and `cudnn` to what it needs"};
  }

  void add_cuda_wheel(const Package& package) {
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
        return;
      throw second_copy(package, "the one from " + entry_.sources[key]);
    }
    for (const Package& other : entry_.cuda) {
      if (!other.is_python() || without_cuda_suffix(other.name) != family) continue;
      const bool planned = package.name.ends_with(fmt::format("-cu{}", stack().cuda[0]));
      throw planned ? second_copy(other, package.name) : second_copy(package, other.name);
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
  }

  /// Uses the wheel's version if the matrix has another.
  void follow_wheel(Version Stack::*part, const Version& found) {
    if (!found.starts_with(stack().*part)) entry_.choice.stack.*part = found;
  }

  /// Refuses a second build of a planned library, and warns of a library that was not planned.
  void check_library_package(const Package& package, const Library& library) const {
    for (std::size_t i = 0; i < stack().libraries.size(); ++i) {
      const StackLibrary& planned = stack().libraries[i];
      const bool is_its_part =
          std::ranges::any_of(candidate_.libraries[i]->bare,
                              [&](const std::string& each) { return each.starts_with(package.name + "=="); });
      if (planned.id == library.id && package.name != candidate_.libraries[i]->package && !is_its_part)
        throw second_copy(package, "the planned " + planned.label());
      if (planned.id == library.id || has(matrix_.libraries.at(planned.id).brings, library.id)) return;
    }
    const bool is_asked_for = std::ranges::any_of(
        request_.pip, [&](const std::string& item) { return manifest::package_name(item) == package.name; });
    if (is_asked_for || stack().cuda.empty()) return;
    clients_.reporter().warn(
        fmt::format("a requirement in `pip` brings {} {}, which was not planned for the GPU and is not "
                    "checked; to use it there, add {} to `framework`",
                    package.name, package.version, library.id));
  }

  void add_solved(const Packages& packages) {
    for (const Package& package : packages) {
      if (const Library* library = matrix_.libraries.in_package(package.name))
        check_library_package(package, *library);
      if (is_cuda_wheel(package)) {
        add_cuda_wheel(package);
      } else if (!stack().python.empty()) {
        entry_.python.push_back(package);
      }
    }
  }

  Supplier& supplier_;
  const Clients& clients_;
  const plan::Matrix& matrix_;
  const manifest::Request& request_;
  const ResolveOptions& options_;
  plan::Candidate candidate_;
  bool prefer_wheels_;
  const lock::Entry* same_cuda_ = nullptr;  ///< an earlier entry whose archives can all stay
  lock::Entry entry_;
  Strings cuda_wheels_;  ///< requirements, which are solved together with the Python packages
};

/// Adds the components and the conda packages that the request's GPU packages need. Returns whether one of
/// them prefers CUDA from wheels.
bool add_needs_of_gpu_packages(const plan::Matrix& matrix, const Stack& stack, manifest::Request& request) {
  bool prefer_wheels = matrix.prefers_wheels;
  for (const plan::PackageWish& wish : plan::wishes_in(matrix, request)) {
    if (!stack.cuda.empty()) append(request.components, wish.family.components);
    for (const std::string& spec : wish.family.conda) {
      if (std::ranges::find(request.conda, manifest::conda_name(spec), manifest::conda_name) ==
          request.conda.end())
        request.conda.push_back(spec);
    }
    prefer_wheels = prefer_wheels || wish.family.prefers_wheels;
  }
  return prefer_wheels;
}

void require_compiler(const plan::Matrix& matrix, const std::string& package) {
  if (!matrix.lacks_compiler.empty())
    throw Error(ErrorKind::no_stack,
                fmt::format("{} has to be compiled for {}, and {}", package, matrix.platform().name(),
                            matrix.lacks_compiler),
                std::string("name a wheel of it under `pip`, or ") + plan::compile_under_wsl2);
}

/// Returns false if no library of the stack has its build for the CPU on its own index.
bool take_builds_from_pypi(const plan::Matrix& matrix, Stack& stack, Reporter& reporter) {
  const auto index =
      stack.cuda.empty() ? library_index_for(matrix, plan::look_up(matrix, stack)) : std::nullopt;
  if (!index) return false;
  reporter.warn(
      fmt::format("the index of {0} did not supply its build for the CPU, so --relax takes PyPI's build, "
                  "which downloads CUDA; "
                  "to avoid that, set {1} to a copy of that index and run `envforge lock --upgrade`",
                  index->library->title, index->library->index->variable));
  std::ranges::find(stack.libraries, index->library->id, &StackLibrary::id)->build.clear();
  return true;
}

}  // namespace

lock::Entry resolve(Supplier& supplier, const plan::Matrix& matrix, manifest::Request request, Choice choice,
                    ResolveOptions options) {
  Reporter& reporter = supplier.clients().reporter();
  const Task task(reporter, "Resolving " + choice.stack.summary());
  bool prefer_wheels = add_needs_of_gpu_packages(matrix, choice.stack, request);
  const bool has_nvcc = can_have_toolchain(plan::look_up(matrix, choice.stack));
  if (!options.extensions.empty() && has_nvcc) request.toolchain = true;
  // Some needs show only while the packages are solved. Each starts the work again, and none can come twice.
  for (;;) {
    try {
      lock::Entry entry = Resolver(supplier, matrix, request, choice, options, prefer_wheels).run();
      if (!entry.extensions.empty()) require_compiler(matrix, entry.extensions[0]);
      if (!entry.extensions.empty() && !has_nvcc && !choice.stack.cuda.empty())
        reporter.warn(fmt::format(
            "no source has the nvcc of CUDA {}, so {} can be built only with an nvcc of your own on PATH",
            choice.stack.cuda.text(), join(entry.extensions, ", ")));
      return entry;
    } catch (const CompilerNeeded& need) {
      require_compiler(matrix, need.package);
      if (need.is_extension) options.extensions.push_back(need.package);
      request.toolchain = has_nvcc;
    } catch (const SecondCopy&) {
      if (request.source != Source::automatic || choice.stack.own_wheels ||
          std::exchange(prefer_wheels, true))
        throw;
    } catch (const Unavailable& refusal) {
      if (!refusal.lacks_index_build || !options.relax ||
          !take_builds_from_pypi(matrix, choice.stack, reporter))
        throw;
    }
  }
}

std::string inputs_digest(const manifest::Request& request, const Stack& stack) {
  std::string later_keys;
  for (const auto& [key, value] : manifest::later_package_keys(request))
    later_keys += fmt::format("\n{} {}", key, value);
  return sha256_of(fmt::format("{}{}\n{}\n{}\n{}\n{}\n{}\n{}{}", request.toolchain ? "toolchain\n" : "",
                               v1::stack_text(stack), stack.own_wheels, name_of(request.source),
                               request.python.text(), join(request.components, " "),
                               redact(join(request.pip, "\t")), redact(join(request.conda, "\t")),
                               later_keys))
             .substr(0, 32) +
         (request.folders.digest.empty() ? "" : "-" + request.folders.digest);
}

}  // namespace envforge::sources
