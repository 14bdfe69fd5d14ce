// The options that several commands share, and how they become the options of a use case.
#pragma once

#include "cli/command.h"
#include "install/install.h"
#include "sync/sync.h"
#include "workspace/fetching.h"
#include "workspace/hosts.h"

namespace envforge::cli {

Options json_option();
/// Without a name, a command takes the nearest project's environment.
Options optional_name_option();
/// --name and --prefix.
Options environment_options();
Options manifest_option();
/// The manifest or the project, and --relax, for the commands that import a project by themselves.
Options project_options();
Options locked_option();
Options users_option();

Options host_options();
HostOptions read_host_options(const Arguments& arguments);

Options mirror_options();
Options source_options();
SourceOptions read_source_options(const Arguments& arguments);

Options check_options();
check::Options read_check_options(const Arguments& arguments);

/// For the commands that may build a generation. They include check_options().
Options install_options();
InstallOptions read_install_options(const Arguments& arguments);

/// Reads all the options that `create` shares with other commands.
SyncOptions read_create_options(const Arguments& arguments);

}  // namespace envforge::cli
