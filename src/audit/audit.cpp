#include "audit/audit.h"

#include "audit/clashes.h"
#include "audit/host_fit.h"
#include "audit/loading.h"

namespace envforge::audit {
namespace {

/// People register a name with an empty package, and pip installs that if nothing else fits.
void judge_placeholder(const plan::Matrix& matrix, const PackageParts& package, const Advice& advice,
                       Findings& findings) {
  const Distribution& distribution = *package.distribution;
  const bool is_for_gpu =
      matrix.gpu_packages().find(distribution.name) != nullptr ||
      (plan::cuda_major_in(distribution.name) != 0 && !distribution.name.starts_with("nvidia-"));
  if (!is_empty(distribution) || !(is_for_gpu || distribution.version.starts_with("0.0."))) return;
  findings.push_back({Cause::python_package, is_for_gpu ? Severity::error : Severity::warning,
                      package.label() + " is an empty placeholder",
                      is_for_gpu
                          ? advice.other_build(package).text + "; its real releases may need a newer Python"
                          : "if a package needs it, get it from its authors' own index"});
}

}  // namespace

Findings Report::findings() const {
  Findings all = shared;
  for (const PackageReport& package : packages) add_new(all, package.findings);
  std::ranges::stable_sort(all, {}, &Finding::severity);
  return all;
}

Audit::Audit(Subject subject, const plan::Matrix& matrix, host::Host host)
    : subject_(std::move(subject)),
      host_(std::move(host)),
      binaries_(subject_.distributions, subject_.places),
      packages_(sort_into_parts(subject_.distributions, binaries_, host_.platform.binary_machine(),
                                [&](unsigned cuda) { return runs_cuda(matrix, host_, cuda); })),
      advice_(matrix, packages_, host_, subject_.commands) {
  for (const PackageParts& package : packages_) {
    PackageReport& result =
        report_.packages.emplace_back(PackageReport{package.distribution->name, package.distribution->version,
                                                    package.cuda, code_of(package), package.is_from_nvidia});
    judge_placeholder(matrix, package, advice_, result.findings);
    judge_damage(package, advice_, result.findings);
    if (subject_.is_environment) {
      judge_loading(package, packages_, binaries_, advice_, result);
    } else {
      list_needs(matrix, package, result.findings);
    }
    judge_host_fit(matrix, package, host_, advice_, result.findings);
    for (Finding& finding : result.findings) finding.packages = {result.name};
  }
  for (const Clash& clash : find_clashes(subject_.distributions)) {
    std::vector on_gpu{clash.first, clash.second};
    std::erase_if(on_gpu, [&](const Distribution* owner) { return parts_of(*owner).cuda == 0; });
    report_.shared.push_back(describe(clash, on_gpu, subject_.commands));
    report_.shared.back().packages = {clash.first->name, clash.second->name};
  }
  std::ranges::stable_sort(report_.packages, {}, &PackageReport::name);
}

const PackageParts& Audit::parts_of(const Distribution& distribution) const {
  return packages_.at(static_cast<std::size_t>(&distribution - subject_.distributions.data()));
}

Report run_audit(Subject subject, const plan::Matrix& matrix, const host::Host& host) {
  return Audit(std::move(subject), matrix, host).report();
}

}  // namespace envforge::audit
