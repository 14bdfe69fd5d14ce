#include "logs/proofs.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "logs/package_proofs.h"
#include "logs/releases.h"
#include "plan/rules.h"
#include "util/yaml_tables.h"

namespace envforge::logs {

namespace {

using Proofs = std::vector<Proof>;

yaml::Node known_table() {
  return yaml::builtin("manifests/doctor/known.yaml");
}

Proof fault_of_driver(const Circumstances& facts, const plan::Candidate& stack, bool is_too_old) {
  const host::Host& host = facts.host();
  const bool is_number_known = facts.values().contains("driver") || !facts.values().contains("level");
  const std::string driver = is_number_known
                                 ? "driver " + host.driver.text()
                                 : "a driver that supports only CUDA " + facts.values().at("level");
  return {Cause::driver_too_old, "gpu", is_too_old,
          fmt::format("CUDA {} was released with driver {}, and {} with {}", stack.stack.cuda.text(),
                      plan::own_driver(stack).on(host).text(),
                      is_too_old ? "does not run" : "not all of it works", driver),
          ""};
}

/// What the planner has against one stack, with the worst fault of each cause first.
Proofs faults_of(const Circumstances& facts, const plan::Candidate& stack) {
  const host::Host& host = facts.host();
  const plan::Fit fit = plan::assess(stack, host, false);
  // Such a stack trains most models, so it may have nothing to do with the error.
  const bool has_code = fit.cuda <= Support::partly_native && fit.libraries != Support::none;
  Proofs proofs;
  for (const host::Gpu& gpu : host.gpus) {
    const host::GpuFamily* family = facts.matrix().gpus.family(gpu.capability);
    if (family != nullptr && stack.cuda->version < family->first_cuda)
      proofs.push_back({Cause::gpu_unsupported, "gpu", false,
                        fmt::format("CUDA {} is older than {}, which came with CUDA {}",
                                    stack.stack.cuda.text(), gpu.label(), family->first_cuda.text()),
                        ""});
  }
  if (fit.driver != plan::Fit::Driver::enough)
    proofs.push_back(fault_of_driver(facts, stack, fit.driver == plan::Fit::Driver::too_old));
  for (const Finding& each : plan::explain_fit(stack, host, false, plan::Detail::brief)) {
    const bool is_error = each.severity == Severity::error;
    if (each.severity == Severity::info) continue;
    const bool has_only_ptx = each.cause == Cause::ptx_jit && is_error;
    const std::string says =
        each.message +
        (has_only_ptx ? ". The driver must compile that, which takes minutes and can fail" : "");
    if (has_only_ptx) proofs.push_back({Cause::gpu_unsupported, "gpu", true, says, ""});
    const bool is_certain = is_error && (each.cause == Cause::driver_too_old ||
                                         (each.cause == Cause::gpu_unsupported && !has_code));
    proofs.push_back({each.cause, "gpu", is_certain, says, ""});
  }
  std::ranges::stable_sort(proofs, std::greater(), &Proof::is_certain);
  return proofs;
}

/// A fault is certain only if every stack that agrees with the facts has it.
void add_faults_of_stacks(const Circumstances& facts, Proofs& proofs) {
  std::vector<Proofs> each_stack;
  for (const plan::Candidate& stack : facts.stacks()) each_stack.push_back(faults_of(facts, stack));
  for (const Cause cause : {Cause::gpu_unsupported, Cause::driver_too_old, Cause::ptx_jit}) {
    Proofs found;
    for (const Proofs& faults : each_stack) {
      if (const auto fault = std::ranges::find(faults, cause, &Proof::cause); fault != faults.end())
        found.push_back(*fault);
    }
    // Few people have the builds that are not PyPI's without saying so.
    if (found.empty() || std::ranges::count(each_stack[0], cause, &Proof::cause) == 0) continue;
    Proof proof = found[0];
    const bool is_of_all = found.size() == each_stack.size();
    proof.is_certain =
        is_of_all && !facts.is_stack_a_guess() && std::ranges::all_of(found, &Proof::is_certain);
    if (each_stack.size() > 1)
      proof.says = fmt::format(
          "{}. {}", proof.says,
          proof.is_certain
              ? fmt::format("The other builds of {} do not fit either", facts.values().at("framework"))
              : fmt::format("That is PyPI's build of {}; another may fit", facts.values().at("framework")));
    proofs.push_back(std::move(proof));
  }
}

void add_faults_of_driver(const Circumstances& facts, Proofs& proofs) {
  for (const Finding& each : plan::host_errors(facts.matrix(), {}, facts.host())) {
    if (each.cause == Cause::driver_too_old)
      proofs.push_back({each.cause, "gpu", true, each.message, "update the driver"});
  }
}

/// A framework that takes CUDA from the system needs the releases that it was built with.
void add_faults_of_system_cuda(const Circumstances& facts, Proofs& proofs) {
  if (facts.stacks().empty() || facts.stacks()[0].framework() == nullptr || facts.library()->fixes_cuda)
    return;
  const Values& values = facts.values();
  const Version cuda =
      Version::leading(value_of(values, values.contains("nvcc") ? "nvcc" : "stated_cuda")).first(2);
  const Version cudnn =
      Version::leading(value_of(values, values.contains("loaded_cudnn") ? "loaded_cudnn" : "stated_cudnn"));
  const auto takes_cuda = [&](const plan::Candidate& each) {
    return cuda.empty() || each.framework()->cuda.overlaps(cuda);
  };
  const auto takes_cudnn = [&](const plan::Candidate& each) {
    return cudnn.empty() || each.framework()->cudnn.overlaps(cudnn);
  };
  const bool has_other_cuda = std::ranges::none_of(facts.stacks(), takes_cuda);
  if (!has_other_cuda && std::ranges::any_of(facts.stacks(), takes_cudnn)) return;
  const std::string wanted = cuda_and_cudnn(facts.stacks()[0]);
  const std::string others =
      has_other_cuda ? releases_built_with(facts.matrix(), *facts.library(), cuda) : "";
  const std::string says =
      fmt::format("{} was built with {}, and the text has {}", values.at("framework"), wanted,
                  has_other_cuda ? "CUDA " + cuda.text() : "cuDNN " + cudnn.text());
  const std::string fix =
      fmt::format("install {}{}", wanted,
                  others.empty() ? "" : fmt::format(", or take {}, for CUDA {}", others, cuda.text()));
  for (const Cause cause : {Cause::missing_library, Cause::wrong_library})
    proofs.push_back({cause, "cuda_library", false, says, fix});
}

/// A framework that brings its own CUDA gives other packages only that one.
void add_faults_beside_own_cuda(const Circumstances& facts, Proofs& proofs) {
  const Version own = facts.cuda();
  if (own.empty() || facts.is_stack_a_guess()) return;
  const std::string framework =
      facts.values().contains("framework") ? facts.values().at("framework") : "the framework";
  const Version nvcc = Version::leading(value_of(facts.values(), "nvcc")).first(2);
  if (!nvcc.empty() && nvcc != own.first(2) && own.size() > 1)
    proofs.push_back(
        {Cause::toolchain, "compiler", nvcc[0] != own[0],
         fmt::format("nvcc is {}, and {} was built with CUDA {}", nvcc.text(), framework, own.text()),
         fmt::format("install the CUDA {} toolkit, and set CUDA_HOME and PATH to it; or install the "
                     "framework's build for CUDA {}",
                     own.text(), nvcc.text())});
  const Version wanted = Version::leading(value_of(facts.values(), "cuda"));
  if (facts.library() != nullptr && facts.library()->fixes_cuda && facts.values().contains("library") &&
      wanted[0] != own[0] && !wanted.empty())
    proofs.push_back(
        {Cause::missing_library, "cuda_library", true,
         fmt::format(
             "{} brings CUDA {}, so the package that asks for this library was built for another CUDA",
             framework, own.text()),
         fmt::format("install that package's build for CUDA {}, or the framework's build for CUDA {}",
                     own.text(), wanted.first(wanted[0] < 11 ? 2 : 1).text())});
}

void add_faults_of_nvcc(const Circumstances& facts, Proofs& proofs) {
  const Version nvcc = Version::leading(value_of(facts.values(), "nvcc")).first(2);
  for (const host::Gpu& gpu : nvcc.empty() ? std::vector<host::Gpu>() : facts.host().gpus) {
    const host::GpuFamily* family = facts.matrix().gpus.family(gpu.capability);
    if (family != nullptr && nvcc < family->first_cuda)
      proofs.push_back(
          {Cause::toolchain, "compiler", false,
           fmt::format("nvcc {} is older than {}", nvcc.text(), gpu.label()),
           fmt::format("install the toolkit of CUDA {} or later, and set CUDA_HOME and PATH to it",
                       family->first_cuda.text())});
  }
}

void add_known_faults(const Circumstances& facts, const PackageCommands& commands, Proofs& proofs) {
  const yaml::Node table = known_table();
  for (const yaml::Node& row : table["faults"].items()) {
    row.allow_keys({"if", "cause", "topic", "certain", "says", "fix"});
    if (facts.judge(row["if"].texts()).holds != true) continue;
    proofs.push_back({parse_cause(row["cause"].text()).value(), row["topic"].text(), row["certain"].flag(),
                      fill_in(row["says"].text(), facts.values(), commands),
                      fill_in(row["fix"].text(), facts.values(), commands)});
  }
}

}  // namespace

std::vector<Proof> find_proofs(const Circumstances& circumstances, const PackageCommands& commands) {
  Proofs proofs;
  add_known_faults(circumstances, commands, proofs);
  add_faults_of_driver(circumstances, proofs);
  add_faults_of_stacks(circumstances, proofs);
  add_faults_beside_own_cuda(circumstances, proofs);
  add_faults_of_nvcc(circumstances, proofs);
  add_faults_of_system_cuda(circumstances, proofs);
  add_faults_of_packages(circumstances, commands, proofs);
  std::ranges::stable_sort(proofs, std::greater(), &Proof::is_certain);
  return proofs;
}

bool can_cause(const Proof& proof, const std::string& line, const Strings& packages) {
  const std::string text = replace_all(lower(line), "_", "-");
  const auto is_concerned = [&](const std::string& name) {
    return has(packages, name) || contains(text, name);
  };
  return (proof.packages.empty() || std::ranges::any_of(proof.packages, is_concerned)) &&
         RE2::PartialMatch(line, "(?i)" + known_table()["explains"].required(proof.topic).text());
}

std::string objection_to(Cause cause, const Circumstances& circumstances) {
  const host::Host& host = circumstances.host();
  const std::vector<plan::Candidate>& stacks = circumstances.stacks();
  if (cause == Cause::driver_broken) return value_of(circumstances.values(), "working_driver");
  if (stacks.empty()) return {};
  const auto has_its_driver = [&](const plan::Candidate& each) {
    return plan::assess(each, host, false).driver == plan::Fit::Driver::enough;
  };
  if (cause == Cause::driver_too_old && !host.driver.empty() && !circumstances.is_stack_a_guess() &&
      std::ranges::all_of(stacks, has_its_driver))
    return fmt::format("driver {} is new enough for CUDA {}", host.driver.text(),
                       stacks[0].stack.cuda.text());
  const auto fits = [&](const plan::Candidate& each) {
    return is_made_for(circumstances.matrix(), each, host);
  };
  if ((cause == Cause::gpu_unsupported || cause == Cause::ptx_jit) && !host.gpus.empty() &&
      std::ranges::all_of(stacks, fits))
    return fmt::format("CUDA {} has code for {}", stacks[0].stack.cuda.text(),
                       circumstances.values().at("gpu"));
  return {};
}

std::string command_to_decide(Cause cause, const Circumstances& circumstances) {
  const yaml::Node table = known_table();
  const auto is_missing = [&](const std::string& name) { return !circumstances.values().contains(name); };
  for (const yaml::Node& row : table["questions"].items()) {
    row.allow_keys({"causes", "if", "gives", "run"});
    if ((row["causes"].empty() || has(row["causes"].texts(), name_of(cause))) &&
        (row["if"].empty() || circumstances.judge(row["if"].texts()).holds == true) &&
        (row["gives"].empty() || std::ranges::any_of(row["gives"].texts(), is_missing)))
      return row["run"].text();
  }
  return {};
}

}  // namespace envforge::logs
