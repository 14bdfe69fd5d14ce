#pragma once

#include "audit/audit.h"
#include "generation/generation.h"
#include "workspace/hosts.h"
#include "workspace/workspace.h"

namespace envforge {

struct Audited {
  host::Host host;
  audit::Report report;
};

/// The packages of a venv or a conda prefix. An editable one also owns the compiled modules in its project.
std::vector<audit::Distribution> installed_in(const fs::path& prefix);

/// Whether it is a venv, a conda prefix or one of envforge's environments.
bool is_environment_folder(const fs::path& folder);
PackageCommands commands_for(const Generation& generation);
audit::Subject subject_of(Workspace& workspace, const Generation& generation);
audit::Subject subject_in(Workspace& workspace, const fs::path& folder);

/// `target` is an environment's name, a venv, a conda prefix or a wheel.
Audited audit_target(Workspace& workspace, const std::string& target, const HostOptions& hosts);

audit::Report audit_generation(Workspace& workspace, const Generation& generation, const host::Host& host);

/// The findings that belong in the generation's check. They are errors only for the packages that its lock
/// has put on the GPU. The check looks at NVIDIA's own libraries itself.
Findings findings_for_check(const audit::Report& report, const Generation& generation,
                            const plan::Matrix& matrix);

/// It is absent for a folder that envforge did not make.
std::optional<Generation> generation_in(const fs::path& folder);
/// The host with the driver that the generation's programs see there.
host::Host host_seen_by(const plan::Matrix& matrix, const Generation& generation, const host::Host& host);

}  // namespace envforge
