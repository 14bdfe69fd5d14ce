#pragma once

#include "check/check.h"
#include "check/report_json.h"
#include "workspace/hosts.h"
#include "workspace/workspace.h"

namespace envforge {

struct CheckOptions {
  std::string name;    ///< an environment; or empty, to check `cuda_homes`
  Strings cuda_homes;  ///< the folders of a CUDA that envforge did not install
  std::string python;
  HostOptions hosts;  ///< their GPUs are looked for in the libraries too
  check::Options checking;
};

struct Checked {
  check::Report report;
  check::Json json;  ///< the report with the host and the environment, as a generation stores it
};

Checked check_installation(Workspace& workspace, const CheckOptions& options);

/// The interpreter that the user means by a program's name, its path, or its environment's folder.
fs::path find_python(const std::string& given, const Environ& env);

}  // namespace envforge
