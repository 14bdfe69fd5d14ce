#include "audit/audit.h"

#include <fmt/format.h>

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
  const bool has_contents = std::ranges::any_of(distribution.files, [](const OwnedFile& file) {
    return file.size.value_or(1) > 0 && !contains(file.path, ".dist-info/") && !file.path.ends_with(".pyc");
  });
  if (has_contents || distribution.files.empty() || distribution.has_requirements ||
      !(is_for_gpu || distribution.version.starts_with("0.0.")))
    return;
  findings.push_back({Cause::python_package, is_for_gpu ? Severity::error : Severity::warning,
                      package.label() + " is empty: it only holds the name",
                      is_for_gpu ? advice.other_build(package) + "; its real releases may need a newer Python"
                                 : "if a package needs it, get it from its makers' own index"});
}

}  // namespace

Findings Report::findings() const {
  Findings all = shared;
  for (const PackageReport& package : packages) add_new(all, package.findings);
  std::ranges::stable_sort(all, {}, &Finding::severity);
  return all;
}

Report run_audit(const Subject& subject, const plan::Matrix& matrix, const host::Host& host) {
  const Binaries binaries(subject.distributions, subject.places);
  const std::vector<PackageParts> packages =
      sort_into_parts(subject.distributions, binaries, host.platform.elf_machine());
  const Advice advice(matrix, packages, host, subject.installer);
  Report report;
  for (const PackageParts& package : packages) {
    PackageReport& result =
        report.packages.emplace_back(PackageReport{package.distribution->name, package.distribution->version,
                                                   package.cuda, code_of(package), package.is_from_nvidia});
    judge_placeholder(matrix, package, advice, result.findings);
    judge_damage(package, advice, result.findings);
    if (subject.is_environment) {
      judge_loading(package, packages, binaries, advice, result);
    } else {
      list_needs(package, result.findings);
    }
    judge_host_fit(matrix, package, host, advice, result.findings);
  }
  for (const Clash& clash : find_clashes(subject.distributions)) {
    const auto uses_cuda = [&](const Distribution* owner) {
      return packages.at(static_cast<std::size_t>(owner - subject.distributions.data())).cuda != 0;
    };
    report.shared.push_back(
        describe(clash, uses_cuda(clash.first) || uses_cuda(clash.second), subject.installer));
  }
  std::ranges::stable_sort(report.packages, {}, &PackageReport::name);
  return report;
}

}  // namespace envforge::audit
