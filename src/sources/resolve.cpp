#include "sources/resolve.h"

#include <fmt/format.h>

#include "manifest/package_keys.h"
#include "manifest/requirement.h"
#include "model/v1.h"
#include "sources/conda.h"
#include "sources/providers.h"
#include "sources/python_side.h"
#include "util/hash.h"

namespace envforge::sources {
namespace {

using manifest::Source;
using Wheels = plan::LibraryRow::Wheels;

class Resolver {
 public:
  Resolver(Supplier& supplier, const plan::Matrix& matrix, const manifest::Request& request,
           const Choice& choice, const ResolveOptions& options)
      : supplier_(supplier),
        clients_(supplier.clients()),
        matrix_(matrix),
        request_(request),
        options_(options),
        candidate_(plan::look_up(matrix, choice.stack)) {
    entry_.choice = choice;

    entry_.platform = options.platform;
  }

  lock::Entry run() {
    if (stack().own_wheels && candidate_.framework()->wheels == Wheels::fixed) {
      take_pinned_wheels();
    } else {
      add_toolkit();
      if (!stack().cudnn.empty()) add_cudnn();
    }
    add_separate_components();
    if (request_.toolchain) add_toolchain();
    if (!stack().python.empty() || !cuda_wheels_.empty()) add_python_side();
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

  /// Tries the sources in order, and notes the first that has the part.
  Source provide(const std::string& part, const std::vector<Source>& order,
                 const std::function<void(Source)>& take) {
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
      if (plan::offers(from, name_of(source), stack().cuda[0])) order.push_back(source);
    }
    return order;
  }

  void add_archives(const Packages& packages) {
    for (const Package& package : packages) {
      if (std::ranges::find(entry_.cuda, package.name, &Package::name) == entry_.cuda.end())
        entry_.cuda.push_back(package);
    }
  }

  /// Solved alone first, so that a wheel that does not exist lets the next source be tried.
  void add_wheels(const Strings& requirements) {
    require_wheels(supplier_, matrix_, stack(), requirements, options_.platform);
    append(cuda_wheels_, requirements);
  }

  void take_pinned_wheels() {
    entry_.sources = {{"cuda", "wheels"}, {"cudnn", "wheels"}};
    if (needs_xla()) entry_.sources.insert({{"ptxas", "wheels"}, {"libdevice", "wheels"}});
    for (const plan::Component* part : toolkit_components()) {
      if (has(request_.components, part->name)) cuda_wheels_.push_back(component_wheel(*part, stack().cuda));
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
    entry_.toolchain = host_compiler(clients_, candidate_.cuda->gcc, options_.platform);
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
    PythonSide side = resolve_python(supplier_, matrix_, request_, candidate_, cuda_wheels_, options_);
    if (!stack().python.empty()) entry_.choice.stack.python = side.python;
    entry_.interpreter = std::move(side.interpreter);
    entry_.build_tools = std::move(side.build_tools);
    add_solved(side.packages);
  }

  static Error second_copy(const Package& package, std::string_view of) {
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
      if (planned.id == library.id && package.name != candidate_.libraries[i]->package)
        throw second_copy(package, "the planned " + planned.label());
      if (planned.id == library.id || has(matrix_.libraries.at(planned.id).brings, library.id)) return;
    }
    clients_.reporter().warn(
        fmt::format("a requirement in `pip` brings {} {}, which was not planned for the GPU and is not "
                    "checked; if it is your framework, say `framework: {}`",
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
  lock::Entry entry_;
  Strings cuda_wheels_;  ///< requirements, which are solved together with the Python packages
};

}  // namespace

lock::Entry resolve(Supplier& supplier, const plan::Matrix& matrix, const manifest::Request& request,
                    const Choice& choice, const ResolveOptions& options) {
  const Task task(supplier.clients().reporter(), "Resolving " + choice.stack.summary());
  return Resolver(supplier, matrix, request, choice, options).run();
}

std::string inputs_digest(const manifest::Request& request, const Stack& stack) {
  std::string later_keys;
  for (const auto& [key, value] : manifest::later_package_keys(request))
    later_keys += fmt::format("\n{} {}", key, value);
  return sha256_of(fmt::format("{}{}\n{}\n{}\n{}\n{}\n{}\n{}{}", request.toolchain ? "toolchain\n" : "",
                               v1::stack_text(stack), stack.own_wheels, name_of(request.source),
                               request.python.text(), join(request.components, " "),
                               redact(join(request.pip, "\t")), join(request.conda, "\t"), later_keys))
      .substr(0, 32);
}

}  // namespace envforge::sources
