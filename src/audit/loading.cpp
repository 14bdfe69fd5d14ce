#include "audit/loading.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "audit/opened.h"
#include "binary/cuda_libraries.h"
#include "plan/sonames.h"

namespace envforge::audit {
namespace {

using Symbols = std::set<std::string, std::less<>>;

std::string short_list(Strings names) {
  if (names.size() <= 4) return join(names, ", ");
  const std::size_t more = names.size() - 3;
  names.resize(3);
  return fmt::format("{} and {} more", join(names, ", "), more);
}

bool is_python_module(const Binary& binary) {
  return !binary.name().starts_with("lib") && binary.is_python_module();
}

class LoadJudge {
 public:
  LoadJudge(const PackageParts& package, const std::vector<PackageParts>& all, const Binaries& binaries,
            const Advice& advice, PackageReport& report)
      : package_(package), all_(all), binaries_(binaries), advice_(advice), report_(report) {}

  void run() {
    const bool shares_cuda = judge_linked_packages();
    // Once the CUDA is known to be the wrong one, every missing library and symbol would only say so again.
    if (!shares_cuda) return;
    judge_missing_libraries();
    if (!has_error(report_.findings)) judge_opened_libraries();
    if (!has_error(report_.findings)) judge_runtime_opened_by_name();
    if (!has_error(report_.findings) && !report_.links.empty()) judge_symbols();
  }

 private:
  [[nodiscard]] const PackageParts& package_of(const Binary& binary) const {
    return *std::ranges::find(all_, binary.owner, &PackageParts::distribution);
  }

  void add(Cause cause, Severity severity, const std::string& message, const Fix& fix,
           const Strings& libraries = {}) {
    add_new(report_.findings, {with_fix(cause, severity, package_.label() + " " + message, fix, libraries)});
  }

  bool judge_linked_packages() {
    const PackageParts* misfit = nullptr;
    for (const Part& part : package_.parts) {
      for (const Binary* link : part.binary->links) {
        const PackageParts& other = package_of(*link);
        if (&other == &package_ || other.is_from_nvidia || binary::is_nvidia_library(link->name()) ||
            has(report_.links, other.distribution->name))
          continue;
        report_.links.push_back(other.distribution->name);
        // Of several, the largest is the framework, and that is the one to name.
        if (package_.cuda != 0 && other.cuda != 0 && package_.cuda != other.cuda &&
            (misfit == nullptr || other.distribution->files.size() > misfit->distribution->files.size()))
          misfit = &other;
      }
    }
    if (misfit != nullptr)
      add(Cause::version_conflict, Severity::error,
          fmt::format("was built for CUDA {}, but it loads {}, which was built for CUDA {}", package_.cuda,
                      misfit->label(), misfit->cuda),
          advice_.other_build(package_));
    return misfit == nullptr;
  }

  /// A small part that binds one more library, such as NCCL or TensorRT, is loaded only by code that uses
  /// that library.
  [[nodiscard]] bool is_essential(const Part& part) const {
    if (package_.is_from_nvidia)
      return binary::is_toolkit_library(part.binary->name()) && !contains(part.binary->name(), "_rdma");
    const auto is_usual = [&](const std::string& name) {
      const plan::Component* component = advice_.component_with(name);
      return component != nullptr && component->by_default;
    };
    const auto works_on_gpu = [](const Part& other) {
      return other.missing.empty() && other.binary->cuda != 0;
    };
    const bool uses_nvidias =
        package_.cuda != 0 || std::ranges::any_of(part.missing, binary::is_nvidia_library);
    const bool has_working_part =
        package_.cuda != 0
            ? std::ranges::any_of(package_.parts, works_on_gpu)
            : std::ranges::any_of(package_.parts, [](const Part& other) { return other.missing.empty(); });
    return part.has_most_code || std::ranges::any_of(part.missing, is_usual) ||
           (uses_nvidias && !has_working_part);
  }

  void judge_missing_libraries() {
    Strings of_nvidia;
    Strings others;
    Strings optional;
    for (const Part& part : package_.parts) {
      for (const std::string& name : part.missing) {
        Strings& list =
            !is_essential(part) ? optional : (binary::is_nvidia_library(name) ? of_nvidia : others);
        if (!has(list, name)) list.push_back(name);
      }
    }
    if (!of_nvidia.empty()) judge_missing_cuda(of_nvidia);
    const std::string system_fix = "install a package that has it, from your system, PyPI or conda-forge";
    if (!others.empty())
      add(Cause::missing_library, Severity::error,
          fmt::format("needs {}, which neither the environment nor this machine has", short_list(others)),
          {system_fix}, others);
    if (optional.empty() || has_error(report_.findings)) return;
    const auto loads = [](const Part& part) {
      return is_python_module(*part.binary) && part.missing.empty();
    };
    const auto fails = [](const Part& part) {
      return is_python_module(*part.binary) && !part.missing.empty();
    };
    if (std::ranges::any_of(package_.parts, fails) && std::ranges::none_of(package_.parts, loads)) {
      add(Cause::missing_library, Severity::warning,
          fmt::format("needs {}, which this machine lacks", short_list(optional)), {system_fix}, optional);
    } else if (package_.cuda != 0 && !package_.is_from_nvidia) {
      add(Cause::harmless, Severity::info,
          fmt::format("has parts that load only with {}", short_list(optional)), {});
    }
  }

  void judge_missing_cuda(const Strings& names) {
    const std::string needs = "needs " + short_list(names);
    // A second CUDA cannot help what shares its memory and its streams with a framework.
    if (report_.links.empty())
      std::ranges::transform(names, std::back_inserter(report_.missing_libraries), binary::linux_name);
    if (package_.cuda != 0 && advice_.cuda() != 0 && package_.cuda != advice_.cuda())
      return add(Cause::missing_library, Severity::error,
                 fmt::format("{}: it was built for CUDA {}, and the environment has CUDA {}", needs,
                             package_.cuda, advice_.cuda()),
                 advice_.other_build(package_), names);
    Strings fixes;
    Fix fix;
    for (const std::string& name : names) {
      const bool has_other_version = binaries_.has_library(binary::library_stem(name) + ".so");
      fix = has_other_version
                ? advice_.other_build(package_)
                : advice_.add_library(name, package_.cuda != 0 ? package_.cuda : advice_.cuda());
      if (!has(fixes, fix.text)) fixes.push_back(fix.text);
      const plan::Component* component = advice_.component_with(name);
      if (component != nullptr && !has_other_version && !has(report_.missing_components, component->name))
        report_.missing_components.push_back(component->name);
    }
    add(Cause::missing_library, Severity::error, needs + ", which the environment lacks",
        {join(fixes, "; "), fixes.size() == 1 && fix.is_command}, names);
  }

  void judge_opened_libraries() {
    const Strings names = opened_in_vain(opened_libraries(advice_.matrix(), package_), binaries_);
    if (names.empty()) return;
    report_.only_opens_cuda = true;
    report_.missing_libraries = names;
    Strings fixes;
    for (const std::string& name : names) {
      const plan::Soname library = plan::Soname::parse(advice_.matrix(), name).value();
      const bool is_of_own_cuda = library.is_of_cuda(advice_.cuda());
      if (is_of_own_cuda) report_.missing_components.push_back(library.part());
      const unsigned cuda =
          is_of_own_cuda || library.is_cudnn() ? advice_.cuda() : library.cuda(advice_.matrix())[0];
      fixes.push_back(advice_.add_library(name, cuda).text);
    }
    add(Cause::missing_library, Severity::error,
        fmt::format("loads {} when it first uses the GPU, but the environment does not have that library",
                    short_list(names)),
        {advice_.commands().installer == Installer::envforge
             ? "run `envforge lock --upgrade` and `envforge create`, which add it unless the manifest rules "
               "it out"
             : join(fixes, "; ") + "; then put the library's folder on the library path"},
        names);
  }

  /// Some frameworks have GPU code, but open CUDA only once they run, and use the CPU if that fails.
  void judge_runtime_opened_by_name() {
    if (package_.is_from_nvidia || package_.cuda < 11 || binaries_.runtimes().contains(package_.cuda)) return;
    const auto launches_kernels = [](const Part& part) {
      return part.has_most_code && part.binary->headers.sections.contains(".nvFatBinSegment");
    };
    if (std::ranges::none_of(package_.parts, launches_kernels) ||
        std::ranges::any_of(package_.parts, [](const Part& part) { return part.binary->has_runtime; }))
      return;
    const bool is_for_windows = package_.parts[0].binary->headers.is_pe;
    const std::string runtime =
        is_for_windows ? fmt::format("cudart64_{}.dll", package_.cuda == 11 ? 110 : package_.cuda)
                       : fmt::format("libcudart.so.{}{}", package_.cuda, package_.cuda == 11 ? ".0" : "");
    if (!binaries_.system_has(runtime))
      add(Cause::missing_library, Severity::warning,
          fmt::format("loads CUDA {} when it starts, but {} is not here, so it would use only the CPU",
                      package_.cuda, runtime),
          {"install it together with its CUDA; `envforge init` writes a manifest for that"}, {runtime});
  }

  static void remove_defined(const Binary& binary, Symbols& symbols) {
    if (symbols.empty() || binary.headers.state != binary::Headers::State::intact) return;
    const File file = File::open(binary.path);
    binary::remove_defined(binary::reader_of(file), binary.headers, symbols);
  }

  /// The symbols that the binary must get from the environment's packages.
  static Symbols imports_of(const Binary& binary) {
    const File file = File::open(binary.path);
    Symbols symbols = binary::unversioned_imports(binary::reader_of(file), binary.headers);
    std::erase_if(symbols, [](const std::string& name) {
      return starts_with_any(
                 name, {"_ZSt", "_ZNS", "_ZNKS", "_ZTVS", "_ZTIS", "_ZTVN10__cxx", "_Zn", "_Zd", "Py"}) ||
             (name.starts_with('_') && !name.starts_with("_Z"));
    });
    return symbols;
  }

  /// A plain C name may be the system's. It is a package's own only if others that start with the same word
  /// were found.
  static void forget_system_names(const Symbols& imported, Symbols& lacking) {
    const auto first_word = [](const std::string& name) { return name.substr(0, name.find('_')); };
    std::set<std::string> found;
    for (const std::string& name : imported) {
      if (!lacking.contains(name)) found.insert(first_word(name));
    }
    std::erase_if(lacking, [&](const std::string& name) {
      return !name.starts_with("_Z") && !name.starts_with('?') && !found.contains(first_word(name));
    });
  }

  /// An extension that was compiled against another release of its framework lacks symbols.
  void judge_symbols() {
    if (package_.distribution->is_conda && package_.cuda == 0) return;
    std::map<const Binary*, Symbols> imports;
    Symbols lacking;
    std::vector<const Binary*> providers;
    for (const Part& part : package_.parts) {
      const auto is_foreign = [&](const Binary* link) { return has(report_.links, link->owner->name); };
      if (!part.missing.empty() || std::ranges::none_of(part.binary->links, is_foreign)) continue;
      // The system's libraries are not read, and one of them might have any symbol.
      if (!std::ranges::all_of(part.binary->from_system, binary::is_driver_library)) continue;
      const Symbols& own = imports[part.binary] = imports_of(*part.binary);
      lacking.insert(own.begin(), own.end());
      for (const Binary* each : closure_of(*part.binary)) {
        if (std::ranges::find(providers, each) == providers.end()) providers.push_back(each);
      }
    }
    const Symbols imported = lacking;
    for (const Binary* each : providers) remove_defined(*each, lacking);
    forget_system_names(imported, lacking);
    // A library that was loaded earlier may supply the rest.
    for (const Binary& each : binaries_.all()) {
      if (each.owner == package_.distribution || has(report_.links, each.owner->name))
        remove_defined(each, lacking);
    }
    for (const auto& [binary, symbols] : imports) {
      const auto example = std::ranges::find_first_of(symbols, lacking);
      if (example == symbols.end()) continue;
      const auto link = std::ranges::find_if(
          binary->links, [&](const Binary* each) { return has(report_.links, each->owner->name); });
      const PackageParts& other = package_of(**link);
      return add(Cause::wrong_library,
                 package_.cuda != 0 || other.cuda != 0 ? Severity::error : Severity::warning,
                 fmt::format("was not built for {}: {} needs the symbol {}, which that release does not have",
                             other.label(), binary->name(), example->substr(0, 120)),
                 advice_.rebuild(package_, other.label()));
    }
  }

  const PackageParts& package_;
  const std::vector<PackageParts>& all_;
  const Binaries& binaries_;
  const Advice& advice_;
  PackageReport& report_;
};

}  // namespace

void judge_damage(const PackageParts& package, const Advice& advice, Findings& findings) {
  for (const Binary* each : package.all) {
    if (!each->damage.empty())
      findings.push_back(
          with_fix(Cause::wrong_library, Severity::error,
                   fmt::format("{} of {} is damaged: {}", each->path.string(), package.label(), each->damage),
                   advice.reinstall(*package.distribution), {each->name()}));
  }
}

void judge_loading(const PackageParts& package, const std::vector<PackageParts>& all,
                   const Binaries& binaries, const Advice& advice, PackageReport& report) {
  LoadJudge(package, all, binaries, advice, report).run();
}

void list_needs(const plan::Matrix& matrix, const PackageParts& package, Findings& findings) {
  const Strings opened = opened_libraries(matrix, package);
  std::set<std::string> needs(opened.begin(), opened.end());
  for (const Part& part : package.parts) needs.insert(part.missing.begin(), part.missing.end());
  if (!needs.empty())
    findings.push_back(
        {Cause::harmless, Severity::info,
         fmt::format("{} loads {} from its environment", package.label(), fmt::join(needs, ", ")),
         "audit the environment once the wheel is installed"});
}

}  // namespace envforge::audit
