// The options that several commands share, and what they are turned into.
#pragma once

#include "cli/command.h"
#include "home/home.h"
#include "host/detect.h"
#include "manifest/manifest.h"
#include "plan/matrix.h"

namespace envforge::cli {

Options json_option();
Options name_option();
Options manifest_option();
Options host_options();
Options mirror_options();
Options source_options();
Options check_options();
/// For commands that may build a generation.
Options install_options();

/// The built-in tables, then ENVFORGE_HOME/matrix.yaml, then the file that ENVFORGE_MATRIX names.
plan::Matrix load_matrix(const Environ& env);

/// The interpreter of --python, or empty.
fs::path python_option(const Arguments& arguments, const Environ& env);
fs::path manifest_path(const Arguments& arguments);
manifest::Manifest load_manifest(const fs::path& path, const plan::Matrix& matrix);

/// While NVML is down, GPUs are taken from the names that the kernel module gives.
host::Machine detect_machine(const Environ& env, const plan::Matrix& matrix);

std::vector<host::Gpu> described_gpus(const Arguments& arguments, const plan::Matrix& matrix);
bool describes_hosts(const Arguments& arguments);
/// The hosts of --host, --driver and --gpu, or else `base`. --driver alone means `base` with that driver.
std::vector<host::Host> choose_hosts(const Arguments& arguments, const plan::Matrix& matrix,
                                     const host::Host& base);

}  // namespace envforge::cli
