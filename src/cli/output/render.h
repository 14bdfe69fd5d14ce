// Text and JSON for what several commands show.
#pragma once

#include "check/report_json.h"
#include "cli/output/terminal.h"
#include "util/error.h"
#include "workspace/difference.h"

namespace envforge::cli {

using check::Json;
using check::text_or_null;

/// Pads the columns so that they line up, and fits them to the terminal if the output goes to one.
std::string format_table(const std::vector<Strings>& rows, std::string_view indent = "");
/// A fix that several findings in a row share is shown once.
std::string format_findings(const Findings& findings);
std::string summary_of_imports(const std::vector<check::ImportRun>& imports);
std::string format_report(const check::Report& report);
std::string format_audit(const audit::Report& report, const host::Host& host);
std::string format_differences(const std::vector<Difference>& differences);
/// Those who still use what is being retired. It is empty if there are none.
std::string format_users(const Strings& users);
std::string sparkline(const std::vector<double>& values, double bottom, double top);

Json differences_json(const std::vector<Difference>& differences);
Json host_names_json(const host::Hosts& hosts);
Json error_json(const Error& error);

void report_error(const Error& error, Terminal& terminal);
}  // namespace envforge::cli
