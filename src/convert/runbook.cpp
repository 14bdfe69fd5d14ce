#include "convert/runbook.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "plan/planner.h"
#include "plan/rules.h"
#include "util/markup.h"
#include "util/resources.h"

namespace envforge::convert {
namespace {

std::string_view describe_support(Support support) {
  if (support == Support::native) return "native";
  return support == Support::partly_native ? "native, and some PTX" : "PTX: the first start takes minutes";
}

/// Every number at which a verdict may change.
std::set<Version> driver_thresholds(const plan::Matrix& matrix, const manifest::Request& request) {
  const auto number = [&](const auto& need) {
    return matrix.platform().is_windows() ? need.for_windows : need.for_linux;
  };
  std::set<Version> drivers{request.driver.lowest()};
  for (const plan::CudaRow& row : matrix.cuda) {
    drivers.insert(number(row.floor));
    for (const auto& release : row.releases) drivers.insert(number(release.second));
  }
  for (const host::GpuFamily& family : matrix.gpus.families())
    drivers.emplace(std::to_string(family.first_driver));
  drivers.erase(Version());
  return drivers;
}

struct Fitting {
  std::string table;
  std::vector<host::Host> hosts;  ///< one for each row of it
};

Fitting fitting_gpus(const manifest::Manifest& manifest, const Choice& choice, const plan::Matrix& matrix) {
  const std::set<Version> drivers = driver_thresholds(matrix, manifest.rows.at(choice.row));
  Fitting fitting{
      fmt::format("| GPUs | Compute capability | {} driver, at least | Code |\n|---|---|---|---|\n",
                  matrix.platform().is_windows() ? "Windows" : "Linux"),
      {}};
  Strings unfit;
  Choice with_own_driver = choice;
  with_own_driver.stack.forward_compat = {};
  for (const host::GpuFamily& family : matrix.gpus.families()) {
    if (family.is_jetson) continue;
    host::Host host{"", false, {}, matrix.platform(), {{"", family.capability}}};
    const auto lowest = std::ranges::find_if(drivers, [&](const Version& driver) {
      host.driver = driver;
      return !has_error(plan::check_fit(matrix, manifest, with_own_driver, host));
    });
    if (lowest == drivers.end()) {
      unfit.push_back(capability_text(family.capability));
      continue;
    }
    const plan::Fit fit = plan::assess(plan::look_up(matrix, choice.stack), host, true);
    const Strings models(family.models.begin(),
                         family.models.begin() + std::min<long>(3, std::ssize(family.models)));
    fitting.table += fmt::format("| {}{} | {} | {} | {} |\n", markdown_text(family.architecture),
                                 models.empty() ? "" : ", such as " + markdown_text(join(models, ", ")),
                                 capability_text(family.capability), lowest->text(),
                                 describe_support(std::max(fit.cuda, fit.libraries)));
    fitting.hosts.push_back(host);
  }
  if (!unfit.empty()) fitting.table += "\nIt does not fit compute capability " + join(unfit, ", ") + ".\n";
  if (const plan::ForwardCompatRow* package = plan::look_up(matrix, choice.stack).forward_compat) {
    fitting.table += fmt::format(
        "\nOn data-centre GPUs it also runs with the drivers {}, through NVIDIA's forward-compatibility "
        "package.\n",
        fmt::join(package->branches, ", "));
    for (host::Host host : host::Hosts(fitting.hosts)) {
      for (const unsigned branch : package->branches) {
        host.driver = Version(std::to_string(branch));
        fitting.hosts.push_back(host);
      }
    }
  }
  if (choice.stack.cuda.empty()) return {"It has no CUDA, so it needs no GPU and no driver.\n", {}};
  return fitting;
}

/// Those of the first host for which the planner makes this very choice.
std::string format_reasons(manifest::Manifest manifest, const Choice& choice, const host::Hosts& hosts,
                           const plan::Matrix& matrix) {
  manifest.rows = {manifest.rows.at(choice.row)};
  for (const host::Host& host : hosts) {
    const plan::HostPlan plan = plan::make_plan(matrix, manifest, {host}).hosts.at(0);
    if (!plan.choice || plan.choice->stack != choice.stack) continue;
    std::string text =
        host.gpus.empty() ? "| Part | Why |\n" : fmt::format("| Part | Why, with {} |\n", host.summary());
    text += "|---|---|\n";
    for (const plan::Reason& reason : plan.reasons)
      text += fmt::format("| {} | {} |\n", markdown_text(reason.choice), markdown_text(reason.why));
    return text;
  }
  return "These versions are the lock's; `envforge plan` would now choose others.\n";
}

/// The project's own commands: its tasks, or else a line that starts `script`.
std::string commands_to_run(const manifest::Manifest& manifest, const std::string& file,
                            const std::string& script) {
  if (manifest.tasks.empty()) return fmt::format("envforge run {} -- python {}\n", manifest.name, script);
  std::string lines;
  for (const manifest::NamedTask& task : manifest.tasks) {
    const std::string what = !task.description.empty() ? task.description
                             : task.run.empty()        ? join(task.needs, ", then ")
                                                       : task.run;
    lines +=
        fmt::format("envforge task {}{}  # {}\n", file == "envforge.yaml" ? "" : "--manifest " + file + " ",
                    task.name, join(words(what), " "));
  }
  return lines;
}

/// Machines that are alike share a row.
std::string format_machines(const manifest::Manifest& manifest, const std::vector<Machine>& machines,
                            const plan::Matrix& matrix) {
  std::map<Strings, Strings> alike;
  for (const auto& [host, choice] : machines) {
    Strings notes;
    for (const Finding& finding : choice ? plan::check_fit(matrix, manifest, *choice, host) : Findings()) {
      if (finding.severity != Severity::info) notes.push_back(finding.message);
    }
    if (!choice) notes.emplace_back("envforge plan with its host file says why");
    alike[{choice ? choice->stack.summary() : "None of these fits", host.summary(), join(notes, "; ")}]
        .push_back(host.label());
  }
  std::string table = "\n## Machines\n\n| Machines | Each has | Stack | Notes |\n|---|---|---|---|\n";
  for (const auto& [cells, names] : alike)
    table += fmt::format("| {} | {} | {} | {} |\n", markdown_text(join(names, ", ")), markdown_text(cells[1]),
                         markdown_text(cells[0]), markdown_text(cells[2]));
  return machines.empty() ? "" : table;
}

}  // namespace

std::string format_runbook(const manifest::Manifest& manifest, const std::string& file,
                           const std::vector<lock::Entry>& entries, const std::vector<Machine>& machines,
                           const plan::Matrix& matrix, bool fits_lock) {
  std::string page = "# " + markdown_text(manifest.name) + "\n";
  for (const std::string& paragraph : split(replace_all(manifest.notes, "\n\n", "\f"), '\f')) {
    if (!trim(paragraph).empty()) page += "\n> " + markdown_text(paragraph) + "\n";
  }
  page += format_machines(manifest, machines, matrix);
  for (const lock::Entry& entry : entries) {
    const Fitting fitting = fitting_gpus(manifest, entry.choice, matrix.for_platform(entry.platform));
    host::Hosts examples;
    for (const Machine& machine : machines) {
      if (machine.choice == entry.choice && machine.host.platform.is_same_kind(entry.platform) &&
          examples.empty())
        examples.push_back(machine.host);
    }
    examples.emplace_back().platform = entry.platform;
    examples.insert(examples.end(), fitting.hosts.begin(), fitting.hosts.end());
    const std::uint64_t bytes = total_size(entry.packages());
    page += fmt::format("\n## {}\n\n{}\nDownload: {}.\n\n{}", markdown_text(entry.summary()),
                        format_reasons(manifest, entry.choice, examples, matrix),
                        bytes == 0 ? "not known until `envforge lock` has run" : format_bytes(bytes),
                        fitting.table);
  }
  const bool locked = !entries.at(0).cuda.empty();
  const std::string path = shell_quote(file.starts_with('-') ? "./" + file : file);
  const std::string script = shell_quote(manifest::likely_script(manifest.code));
  const std::string commands =
      fmt::format(fmt::runtime(resource("templates/export/runbook.txt")), fmt::arg("name", manifest.name),
                  fmt::arg("create", path + (locked && fits_lock ? " --locked" : "")),
                  fmt::arg("script", script), fmt::arg("run", commands_to_run(manifest, path, script)));
  const bool needs_driver =
      std::ranges::any_of(entries, [](const lock::Entry& entry) { return !entry.choice.stack.cuda.empty(); });
  return page + fmt::format(
                    "\n## Commands\n\nYou need envforge{}, but not root.{}\n\n{}\n## "
                    "Manifest\n\n{}",
                    needs_driver ? " and NVIDIA's driver" : "",
                    locked ? " Keep the lock beside the manifest." : "", markdown_block(commands, "sh"),
                    markdown_block(manifest.text, "yaml"));
}

}  // namespace envforge::convert
