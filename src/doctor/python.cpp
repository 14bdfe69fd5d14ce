#include "doctor/python.h"

#include <fmt/format.h>

#include "binary/cuda_libraries.h"
#include "check/framework.h"
#include "check/libraries.h"
#include "doctor/library_path.h"
#include "os/disk.h"
#include "plan/rules.h"
#include "util/resources.h"

namespace envforge::doctor {
namespace {

constexpr std::chrono::seconds import_limit{300};

GpuCode code_from(const std::string& flags) {
  GpuCode code;
  for (const std::string& flag : words(flags)) {
    const auto capability = parse_capability(flag);
    if (!capability) continue;
    const Arch arch{*capability, is_letter(flag.back()) ? flag.back() : '\0'};
    (flag.starts_with("compute") ? code.ptx : code.sass).push_back(arch);
  }
  // A build that has compute_90 and no sm_90 has machine code for it only in the kernels that nvcc compiled.
  for (const Arch& arch : code.ptx) {
    if (std::ranges::find(code.sass, arch) == code.sass.end()) code.partly_native.push_back(arch);
  }
  return code;
}

class BuildJudge {
 public:
  BuildJudge(FrameworkBuild& build, const plan::Matrix& matrix, const logs::KnownFacts& known,
             Findings& findings)
      : build_(build), matrix_(matrix), known_(known), findings_(findings), title_(build.title) {}

  void judge(const check::Transcript& transcript) {
    const Strings said = transcript.last("build");
    build_ = {build_.name,
              build_.title,
              said[0],
              Version::leading(said[1]),
              Version::leading(said[2]),
              code_from(said[3]),
              {}};
    if (!transcript.finished()) explain_failure(transcript.result());
    if (build_.version.empty()) return;
    title_ += " " + build_.version;
    if (has(known_.meant_for_cpu, build_.name)) return;
    if (said[1].empty()) {
      findings_.push_back(
          {Cause::python_package, Severity::error, title_ + " is a CPU-only build, which never uses a GPU",
           fmt::format("`envforge init --framework {} && envforge create` installs a GPU build that fits",
                       build_.name)});
      return;
    }
    for (const Strings& library : transcript.all("library"))
      judge_library(library[0], library[1], library[2], library[3]);
    judge_cudnn(Version::leading(transcript.last("cudnn")[0]), transcript.last("cudnn")[1]);
    for (const Strings& tool : transcript.all("tool")) {
      if (tool[1].empty())
        findings_.push_back(
            {Cause::toolchain, Severity::warning,
             fmt::format("{} finds no {}, which XLA needs; even its optimisers may use XLA on a GPU", title_,
                         tool[0]),
             repair()});
    }
    if (!build_.cuda.empty()) judge_fit();
  }

 private:
  [[nodiscard]] std::string repair() const {
    if (!known_.commands.name.empty())
      return fmt::format("`envforge verify {} --repair`", known_.commands.name);
    return fmt::format(
        "`envforge init --framework '{} {}' && envforge create` installs it with all that it needs",
        build_.name, Version::leading(build_.version).first(2).text());
  }

  void explain_failure(const ProcessResult& finished) {
    Findings causes = logs::examine_text(finished.err, matrix_, known_).findings;
    std::erase_if(causes, [](const Finding& finding) { return finding.severity != Severity::error; });
    for (Finding& cause : causes) cause.message = fmt::format("{} does not load. {}", title_, cause.message);
    if (causes.empty())
      causes.push_back({finished.ok() ? Cause::python_package : Cause::crash, Severity::error,
                        fmt::format("{} does not load{}:\n{}", title_,
                                    finished.ok() ? "" : " (" + finished.exit_description() + ")",
                                    last_lines(finished.err, 4)),
                        "`pip check` in that environment shows packages that do not fit"});
    add_new(findings_, causes);
  }

  void judge_library(const std::string& soname, const std::string& path, const std::string& problem,
                     const std::string& own) {
    build_.libraries[soname] = problem.empty() ? path : "";
    const std::string prefer_own =
        own.empty() ? "" : "`" + command_to_put_first(fs::path(own).parent_path()) + "`";
    if (!problem.empty()) {
      findings_.push_back(
          {contains(problem, on_windows ? "not find" : "No such file") ? Cause::missing_library
                                                                       : Cause::wrong_library,
           Severity::error,
           fmt::format("{} cannot load {}, and so would use the CPU: {}", title_, soname, problem),
           own.empty() ? repair() : "it is installed, where the loader does not look: " + prefer_own});
    } else if (!own.empty()) {
      findings_.push_back(
          {Cause::wrong_library, Severity::warning,
           fmt::format("{} would load {}, which shadows the environment's own {}", title_, path, own),
           prefer_own});
    }
  }

  void judge_cudnn(const Version& loaded, const std::string& path) {
    if (loaded.empty()) return;
    // Some frameworks state only the major version, and the tables have the rest.
    Version wanted = build_.cudnn;
    const plan::LibraryRow* row = plan::look_up(matrix_, stack(), Platform::of_this_program()).framework();
    if (wanted.size() == 1 && row != nullptr && row->tested_cudnn[0] == wanted[0]) wanted = row->tested_cudnn;
    if (loaded[0] == wanted[0] && loaded[1] >= wanted[1]) return;
    findings_.push_back({Cause::wrong_library, Severity::error,
                         fmt::format("{} was built with cuDNN {}, and would load {} from {}", title_,
                                     wanted.first(2).text(), loaded.text(), path),
                         fmt::format("take that folder off {}; if there is no other cuDNN, {}",
                                     on_windows ? "PATH" : "LD_LIBRARY_PATH and LD_PRELOAD", repair())});
  }

  [[nodiscard]] Stack stack() const {
    Stack stack;
    stack.libraries = {{build_.name, build_.title, Version::leading(build_.version)}};
    stack.cuda = build_.cuda.first(2);
    return stack;
  }

  void judge_fit() {
    plan::Candidate candidate = plan::look_up(matrix_, stack(), Platform::of_this_program());
    plan::LibraryRow own;
    own.code = build_.code;
    const plan::LibraryRow*& row = candidate.libraries.at(0);
    // If a release has several builds, the tables cannot tell which one is installed.
    if (row != nullptr && !row->build.empty()) row = nullptr;
    if (row != nullptr) {
      own.ptx_driver = row->ptx_driver;
      own.problems = row->problems;
      // The flags do not show which releases have machine code in all their kernels.
      if (row->code.partly_native.empty())
        own.code.sass.insert(own.code.sass.end(), own.code.partly_native.begin(),
                             own.code.partly_native.end());
    }
    if (!own.code.sass.empty()) row = &own;
    for (Finding finding : plan::explain_fit(candidate, known_.host, false)) {
      if (finding.fix.empty())
        finding.fix =
            fmt::format("`envforge init --framework {}` chooses a build that fits this machine", build_.name);
      // An environment of ours has been judged by its lock already.
      if (finding.severity != Severity::info && known_.commands.name.empty()) add_new(findings_, {finding});
    }
    // The files are more reliable than the tables, because a pip upgrade may have brought a cuDNN that
    // dropped this GPU.
    std::vector<fs::path> folders;
    for (const auto& [soname, path] : build_.libraries) {
      if (!path.empty() && starts_with_any(binary::linux_name(soname), {"libcublas", "libcudnn"}))
        folders.push_back(fs::path(path).parent_path());
    }
    check::Installation installation;
    installation.stack = stack();
    installation.stack->cudnn = build_.cudnn;
    check::Report report;
    if (!known_.host.gpus.empty())
      check::audit_code(installation, check::LibraryFiles(folders), known_.host.gpus, report);
    add_new(findings_, report.faults.environment);
  }

  FrameworkBuild& build_;
  const plan::Matrix& matrix_;
  const logs::KnownFacts& known_;
  Findings& findings_;
  std::string title_;
};

}  // namespace

PythonReport examine_python(const fs::path& python, const Environ& env, const plan::Matrix& matrix,
                            const logs::KnownFacts& known, const fs::path& work) {
  check::Installation installation;
  installation.python = python;
  installation.env = env;
  installation.env["PYTHONDONTWRITEBYTECODE"] = "1";
  installation.frameworks = matrix.libraries.all();
  check::Report search;
  const std::vector<Library> installed = check::frameworks_of(installation, import_limit, search);
  PythonReport report{{}, search.faults.environment};
  for (const Library& library : installed) {
    const fs::path folder = work / library.id;
    check::write_probe(library, folder);
    disk::write_new(folder / "examine.py", resource("templates/probes/examine.py"));
    FrameworkBuild build{library.id, library.title, {}, {}, {}, {}, {}};
    Findings findings;
    BuildJudge(build, matrix, known, findings)
        .judge(check::Transcript(
            run({{python, folder / "examine.py"}, installation.env, folder, import_limit})));
    const bool came_with_another =
        std::ranges::any_of(installed, [&](const Library& other) { return has(other.brings, library.id); });
    if (came_with_another && build.cuda.empty()) continue;
    add_new(report.findings, findings);
    report.frameworks.push_back(std::move(build));
  }
  return report;
}

}  // namespace envforge::doctor
