#include "audit/wheel_contents.h"

#include <re2/re2.h>

#include <algorithm>

#include "audit/audit.h"
#include "audit/gpu_sources.h"
#include "audit/opened.h"
#include "binary/cuda_libraries.h"
#include "manifest/requirement.h"

namespace envforge::audit {

namespace {

bool links(const Binary& binary, const Library& library) {
  return std::ranges::any_of(binary.missing, [&](const std::string& name) {
    const std::string stem = binary::library_stem(name);
    return stem == "lib" + library.module || stem.starts_with("lib" + library.module + "_");
  });
}

bool has_upper_bound(const Distribution& distribution, const Library& library) {
  return std::ranges::any_of(distribution.requirements, [&](const std::string& text) {
    const auto requirement = manifest::parse_requirement(text);
    return requirement && has(library.packages, requirement->name) &&
           !contains(requirement->marker, "extra") && !requirement->spec().admits(Version("999"));
  });
}

void note_framework(const Binary& binary, const Library& library, plan::WheelContents& contents) {
  contents.framework = library.id;
  if (std::string release;
      RE2::PartialMatch(binary.name(), library.module + R"([-_]?(\d+\.\d+\.\d+)\.so$)", &release))
    contents.framework_releases.push_back(release);
  const bool is_open = !has_upper_bound(*binary.owner, library);
  const File file = File::open(binary.path);
  for (const std::string& name : binary::unversioned_imports(binary::reader_of(file), binary.headers)) {
    // These are the names in a namespace other than std, and RKSs is how the older `const std::string&` is
    // written.
    if (!name.starts_with("_ZN") || name.size() < 4 || !is_digit(name[3])) continue;
    contents.is_tied_to_release = is_open;
    contents.has_older_strings = contents.has_older_strings || contains(name, "RKSs");
    contents.has_newer_strings = contents.has_newer_strings || contains(name, "__cxx11");
  }
}

void note_misfit(const PackageReport& package, const host::Host& host, plan::WheelContents& contents) {
  for (const Finding& finding : package.findings) {
    if (finding.severity != Severity::error ||
        (finding.cause != Cause::gpu_unsupported && finding.cause != Cause::driver_too_old))
      continue;
    contents.misfit = finding.message;
    contents.is_too_new = finding.cause == Cause::driver_too_old || package.code.sass.empty() ||
                          *host.capabilities().begin() < package.code.sass.front().capability;
  }
}

}  // namespace

plan::WheelContents read_wheel(const fs::path& folder, const plan::Matrix& matrix, const host::Host& host) {
  const Audit audit({python_distributions(folder), {{}, {}, false, host.platform.is_windows()}, {}, false},
                    matrix, host);
  plan::WheelContents contents;
  for (const Distribution& distribution : audit.distributions()) {
    const PackageParts& package = audit.parts_of(distribution);
    contents.is_empty = is_empty(distribution);
    contents.requirements = distribution.requirements;
    if (package.is_from_nvidia) continue;
    contents.cuda = package.cuda;
    contents.libraries = opened_libraries(matrix, package);
    std::erase_if(contents.libraries,
                  [&](const std::string& name) { return audit.binaries().has_library(name); });
    for (const Binary* each : package.all) {
      contents.has_gpu_code = contents.has_gpu_code || each->code || each->cuda != 0;
      contents.is_compiled = true;
      for (const std::string& name : each->missing) {
        if (binary::is_nvidia_library(name)) contents.libraries.push_back(binary::linux_name(name));
      }
      for (const Library& library : matrix.libraries.all()) {
        if (links(*each, library)) note_framework(*each, library, contents);
      }
    }
  }
  for (const PackageReport& package : audit.report().packages) note_misfit(package, host, contents);
  contents.compiles_when_run = !contents.has_gpu_code && compiles_when_run(folder, matrix.libraries);
  return contents;
}

}  // namespace envforge::audit
