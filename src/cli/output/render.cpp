#include "cli/output/render.h"

#include <fmt/format.h>

#include "cli/output/deep.h"
#include "cli/output/layout.h"
#include "locking/no_stack.h"
#include "os/console.h"

namespace envforge::cli {
namespace {

Strings device_row(const check::DeviceRun& run) {
  const host::Device& device = run.device;
  std::string text = fmt::format("{}{}: {}", device.gpu.label(),
                                 (device.bus_id.empty() ? "" : " at " + device.bus_id) +
                                     (device.parent.empty() ? "" : " " + device.uuid),
                                 run.passed ? "passed" : "FAILED");
  if (run.passed) {
    text += fmt::format(
        "\n{} operations match the CPU reference\nloss {:.3g} {} {:.3g}; {:.0f} images/s; start-up {:.1f} s",
        run.operations.size(), run.losses.front(),
        sparkline(run.losses, std::ranges::min(run.losses), std::ranges::max(run.losses)), run.losses.back(),
        run.images_per_second, run.startup_seconds);
  }
  if (device.memory > 0)
    text += fmt::format("\n{} of {} free", format_bytes(device.free_memory), format_bytes(device.memory));
  for (const host::GpuProcess& p : device.processes) {
    text += fmt::format("\n  {} (pid {}) holds {}", p.name.empty() ? "a process" : p.name, p.pid,
                        p.bytes == 0 ? "an unknown amount" : format_bytes(p.bytes));
  }
  return {fmt::format("GPU {}", device.index), text};
}

Strings framework_row(const check::FrameworkRun& run) {
  std::string text =
      fmt::format("{} sees {}", run.version, run.gpus == 0 ? "no GPU" : counted(run.gpus, "GPU"));
  if (run.version.empty()) text = "FAILED to import";
  for (const check::ModelRun& model : run.models) {
    const std::string trained =
        fmt::format("trained on the {}, loss {:.3g} to {:.3g}", model.device == "gpu" ? "GPU" : "CPU",
                    model.first_loss, model.last_loss);
    text += fmt::format("\n{}: {}", model.name, model.passed ? trained : "FAILED");
  }
  return {run.title, text};
}

Strings package_row(const check::PackageRun& run) {
  std::string text = run.device.empty()
                         ? "imported"
                         : fmt::format("ran an operation on the {}", run.device == "gpu" ? "GPU" : "CPU");
  if (!run.passed) text = run.needs_gpu ? "not tested" : "FAILED";
  return {run.name, run.version + " " + text};
}

/// It has one row, or none if nothing was carried over.
std::vector<Strings> carried_rows(const check::CarriedOver& carried) {
  Strings parts;
  if (carried.has_cuda)
    parts.emplace_back(carried.gpu == check::Verdict::passed ? "CUDA and its training on the GPU"
                                                             : "CUDA's libraries");
  if (carried.audit) parts.emplace_back("the audit of the other packages");
  for (const std::string& id : carried.frameworks) parts.push_back("training with " + id);
  append(parts, carried.packages);
  if (parts.empty()) return {};
  const std::string where =
      carried.is_from_base ? "the base" : fmt::format("generation {}", carried.generation);
  return {{"Not repeated",
           fmt::format("checked in {}, and not affected by this change:\n{}", where, join(parts, "\n"))}};
}

std::string verdict_of(const check::Report& report) {
  if (report.fault() == check::FaultOwner::host)
    return fmt::format("Check FAILED, because of a fault in the {}. No fault was found in the environment.",
                       report.owner_of(report.findings().at(0)));
  if (!report.ok()) return "Check FAILED: the fault is in the environment.";
  if (report.gpu == check::Verdict::passed && report.carried_over) return "Check passed.";
  if (report.gpu == check::Verdict::passed) {
    const auto passed =
        static_cast<std::size_t>(std::ranges::count(report.devices, true, &check::DeviceRun::passed));
    const auto left_out = static_cast<std::size_t>(
        std::ranges::count(report.deep, check::Verdict::not_tested, &check::PartRun::verdict));
    return fmt::format(
        "Check passed on {}{}.{}", passed < report.devices.size() ? fmt::format("{} of ", passed) : "",
        counted(report.devices.size(), "GPU"),
        left_out == 0 ? ""
                      : fmt::format(" {} of the {} deep tests did not run.", left_out, report.deep.size()));
  }
  return "GPU not tested. Everything that needs no GPU passed.";
}

const Findings* findings_of(const Error& error) {
  const auto* refusal = dynamic_cast<const NoStack*>(&error);
  return refusal != nullptr ? &refusal->findings() : nullptr;
}

}  // namespace

std::string format_table(const std::vector<Strings>& rows, std::string_view indent) {
  return lay_out_table(rows, indent, output_is_terminal() ? terminal_columns() : 0);
}

std::string format_findings(const Findings& findings) {
  std::string text;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const Finding& finding = findings[i];
    const std::string cause =
        finding.cause == Cause::harmless ? "" : fmt::format(" [{}]", name_of(finding.cause));
    text += fmt::format("{}{}: {}\n", name_of(finding.severity), cause,
                        replace_all(finding.message, "\n", "\n  "));
    if (finding.fix.empty() || (i + 1 < findings.size() && findings[i + 1].fix == finding.fix)) continue;
    text += fmt::format("  {}: {}\n", finding.severity == Severity::info ? "hint" : "fix",
                        finding.alternatives.empty() ? finding.fix : join(finding.alternatives, "\n   or: "));
  }
  return text;
}

std::string sparkline(const std::vector<double>& values, double bottom, double top) {
  const Strings blocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::string line;
  for (const double value : values)
    line += blocks.at(top > bottom ? static_cast<std::size_t>(
                                         std::clamp((value - bottom) / (top - bottom), 0.0, 1.0) * 7.99)
                                   : 0);
  return line;
}

std::string summary_of_imports(const std::vector<check::ImportRun>& imports) {
  const auto failed = static_cast<std::size_t>(std::ranges::count(imports, false, &check::ImportRun::passed));
  return failed == 0
             ? fmt::format("the project's code finds the {} that it needs", counted(imports.size(), "module"))
             : fmt::format("FAILED: the project's code lacks {} of {}", failed,
                           counted(imports.size(), "module"));
}

std::string format_report(const check::Report& report) {
  Strings versions;
  for (const auto& [library, version] : report.versions)
    versions.push_back(fmt::format("{} {}", library, version));
  std::vector<Strings> rows{{"Libraries", fmt::format("{} loaded{}{}", report.libraries.size(),
                                                      versions.empty() ? "" : ": ", join(versions, ", "))}};
  if (report.libraries.empty() && versions.empty()) rows.clear();
  if (report.carried_over) rows = carried_rows(*report.carried_over);
  if (!report.forward_compat.empty())
    rows.push_back(
        {"Driver", "through NVIDIA's forward-compatibility package " + report.forward_compat.text()});
  for (const check::CodeReading& reading : report.code) {
    std::string text = fmt::format("{}: native {}; PTX {}", reading.library.filename().string(),
                                   arch_list(reading.code.sass),
                                   reading.code.ptx.empty() ? "none" : arch_list(reading.code.ptx));
    for (const auto& [gpu, support] : reading.gpus)
      text += fmt::format("\n  for {}: {}", gpu.label(), name_of(support));
    rows.push_back({"GPU code", text});
  }
  for (const check::DeviceRun& run : report.devices) rows.push_back(device_row(run));
  if (const auto& built = report.toolchain) {
    rows.push_back(
        {"nvcc", !built->linked
                     ? "FAILED"
                     : fmt::format("compiled and linked a program for {}; {}", arch_list(built->code.sass),
                                   built->gpus == 0 ? "it was not run"
                                                    : "it ran on " + counted(built->gpus, "GPU"))});
  }
  for (const check::FrameworkRun& run : report.frameworks) rows.push_back(framework_row(run));
  for (const check::PackageRun& run : report.packages) rows.push_back(package_row(run));
  if (report.project_imports) rows.push_back({"Imports", summary_of_imports(*report.project_imports)});
  for (const Strings& row : deep_rows(report.deep)) rows.push_back(row);
  return format_table(rows) + format_findings(report.findings()) + verdict_of(report) + "\n";
}

std::string format_audit(const audit::Report& report, const host::Host& host) {
  std::vector<Strings> rows{{"PACKAGE", "VERSION", "CUDA", "MACHINE CODE", "PTX", "RESULT"}};
  const auto or_dash = [](const std::string& text) { return text.empty() ? "-" : text; };
  for (const audit::PackageReport& package : report.packages) {
    const bool has_warning =
        std::ranges::find(package.findings, Severity::warning, &Finding::severity) != package.findings.end();
    // Of NVIDIA's many packages, only cuBLAS and cuDNN show which GPUs a CUDA supports.
    const bool is_telling = package.is_from_nvidia
                                ? package.name == "cuda" || package.name == "cudatoolkit" ||
                                      contains(package.name, "cublas") || contains(package.name, "cudnn")
                                : package.cuda != 0 || !package.code.sass.empty();
    if (!is_telling && package.findings.empty()) continue;
    rows.push_back({package.name, package.version, package.cuda == 0 ? "-" : std::to_string(package.cuda),
                    or_dash(describe_native(package.code)), or_dash(arch_list(package.code.ptx)),
                    has_error(package.findings) ? "ERROR" : (has_warning ? "warning" : "ok")});
  }
  const Findings findings = report.findings();
  const auto errors =
      static_cast<std::size_t>(std::ranges::count(findings, Severity::error, &Finding::severity));
  std::string text = (rows.size() > 1 ? format_table(rows) : "") + format_findings(findings) +
                     fmt::format("Audited {}{}: {}.\n", counted(report.packages.size(), "package"),
                                 host.gpus.empty() && host.driver.empty() ? "" : " for " + host.summary(),
                                 errors == 0 ? "no error" : counted(errors, "error"));
  if (host.gpus.empty())
    text += "No GPU was found, so GPU compatibility was not checked. Describe one with --gpu and --driver.\n";
  return text;
}

std::string format_differences(const std::vector<Difference>& differences) {
  std::vector<Strings> rows;
  for (const Difference& d : differences) {
    if (d.from.empty() || d.to.empty()) {
      rows.push_back({(d.from.empty() ? "+ " : "- ") + d.kind, d.name, d.from + d.to});
    } else {
      rows.push_back({"~ " + d.kind, d.name, d.from + " -> " + d.to});
    }
  }
  return format_table(rows);
}

Json differences_json(const std::vector<Difference>& differences) {
  Json list = Json::array();
  for (const Difference& d : differences)
    list.push_back(
        {{"kind", d.kind}, {"name", d.name}, {"from", text_or_null(d.from)}, {"to", text_or_null(d.to)}});
  return list;
}

std::string format_users(const Strings& users) {
  return users.empty() ? "" : "Still used by:\n  " + join(users, "\n  ") + "\n";
}

Json host_names_json(const host::Hosts& hosts) {
  Json names = Json::array();
  for (const host::Host& host : hosts) names.push_back(host.name);
  return names;
}

Json error_json(const Error& error) {
  const Findings* findings = findings_of(error);
  return {{"ok", false},
          {"error", {{"message", error.what()}, {"fix", error.fix()}}},
          {"findings", check::to_json(findings != nullptr ? *findings : Findings())}};
}

void report_error(const Error& error, Terminal& terminal) {
  terminal.error(error.what(), error.fix());
  if (const Findings* findings = findings_of(error)) terminal.show(*findings);
}

}  // namespace envforge::cli
