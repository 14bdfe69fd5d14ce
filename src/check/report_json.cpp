#include "check/report_json.h"

namespace envforge::check {
namespace {

Json code_json(const CodeReading& reading) {
  Json gpus = Json::array();
  for (const auto& [gpu, support] : reading.gpus)
    gpus.push_back(
        {{"name", gpu.name}, {"capability", capability_text(gpu.capability)}, {"code", name_of(support)}});
  return {{"library", reading.library.string()},
          {"sass", words(arch_list(reading.code.sass))},
          {"ptx", words(arch_list(reading.code.ptx))},
          {"gpus", gpus}};
}

Json device_json(const DeviceRun& run) {
  Json processes = Json::array();
  for (const host::GpuProcess& p : run.device.processes)
    processes.push_back({{"pid", p.pid}, {"name", p.name}, {"bytes", p.bytes == 0 ? Json() : Json(p.bytes)}});
  Json operations = Json::object();
  for (const auto& [name, error] : run.operations) operations[name] = error;
  return {{"name", run.device.gpu.name},
          {"capability", capability_text(run.device.gpu.capability)},
          {"uuid", run.device.uuid},
          {"index", run.device.index},
          {"bus_id", run.device.bus_id},
          {"ok", run.passed},
          {"relative_errors", operations},
          {"losses", run.losses},
          {"images_per_second", run.images_per_second},
          {"startup_seconds", run.startup_seconds},
          {"allocated_bytes", run.allocated},
          {"free_bytes", run.device.free_memory},
          {"total_bytes", run.device.memory},
          {"processes", processes}};
}

Json framework_json(const FrameworkRun& run) {
  Json models = Json::array();
  for (const ModelRun& model : run.models) {
    models.push_back({{"name", model.name},
                      {"ok", model.passed},
                      {"device", model.device.empty() ? Json() : Json(model.device)},
                      {"first_loss", model.first_loss},
                      {"last_loss", model.last_loss}});
  }
  return {{"name", run.name}, {"version", run.version}, {"gpus", run.gpus}, {"models", models}};
}

Json package_json(const PackageRun& run) {
  return {{"name", run.name},
          {"version", run.version},
          {"ok", run.needs_gpu ? Json() : Json(run.passed)},
          {"device", text_or_null(run.device)}};
}

Json import_json(const ImportRun& run) {
  return {{"module", run.module},
          {"file", run.file},
          {"line", run.line},
          {"package", text_or_null(run.package)},
          {"ok", run.passed}};
}

Json part_json(const PartRun& run) {
  Json gpus = Json::array();
  for (const host::Device& device : run.gpus)
    gpus.push_back({{"index", device.index},
                    {"bus_id", device.bus_id},
                    {"uuid", device.uuid},
                    {"name", device.gpu.name},
                    {"is_instance", !device.parent.empty()}});
  return {{"part", run.part},
          {"gpus", gpus},
          {"verdict", name_of(run.verdict)},
          {"note", text_or_null(run.note)},
          {"shared", run.is_shared},
          {"figures", run.figures}};
}

Json audited_json(const audit::PackageReport& package) {
  return {{"name", package.name},
          {"version", package.version},
          {"cuda", package.cuda == 0 ? Json() : Json(std::to_string(package.cuda))},
          {"native", words(arch_list(package.code.sass))},
          {"partly_native", words(arch_list(package.code.partly_native))},
          {"ptx", words(arch_list(package.code.ptx))},
          {"findings", to_json(package.findings)}};
}

/// The report then has every result, as that of a whole check has.
void add_carried(const CarriedOver& carried, Json& json) {
  Json earlier = Json::parse(carried.earlier_report);
  for (const char* key : {"libraries", "versions", "code", "devices", "toolchain"}) json[key] = earlier[key];
  for (const auto& [key, names] :
       {std::pair{"frameworks", &carried.frameworks}, {"packages", &carried.packages}}) {
    for (const Json& run : earlier[key]) {
      if (has(*names, run.value("name", ""))) json[key].push_back(run);
    }
  }
  json["carried_over"] = {{"generation", carried.generation},
                          {"cuda", true},
                          {"audit", carried.audit},
                          {"frameworks", carried.frameworks},
                          {"packages", carried.packages}};
}

template <class Item>
Json array_of(const std::vector<Item>& items, Json (*convert)(const Item&)) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(convert(item));
  return list;
}

}  // namespace

Json to_json(const Findings& findings) {
  return array_of<Finding>(findings, [](const Finding& f) {
    return Json{{"cause", name_of(f.cause)},
                {"severity", name_of(f.severity)},
                {"message", f.message},
                {"fix", f.fix}};
  });
}

Json to_json(const Report& report) {
  Json versions = Json::object();
  for (const auto& [library, version] : report.versions) versions[library] = version;
  Json json{
      {"ok", report.ok()},
      {"gpu", name_of(report.gpu)},
      {"fault", report.ok() ? Json() : Json(report.fault() == FaultOwner::host ? "host" : "environment")},
      {"libraries", report.libraries},
      {"versions", versions},
      {"forward_compat", text_or_null(report.forward_compat.text())},
      {"code", array_of(report.code, code_json)},
      {"devices", array_of(report.devices, device_json)},
      {"frameworks", array_of(report.frameworks, framework_json)},
      {"packages", array_of(report.packages, package_json)},
      {"toolchain", report.toolchain ? Json{{"linked", report.toolchain->linked},
                                            {"sass", words(arch_list(report.toolchain->code.sass))},
                                            {"ptx", words(arch_list(report.toolchain->code.ptx))},
                                            {"gpus_run", report.toolchain->gpus}}
                                     : Json()},
      {"findings", to_json(report.findings())},
      {"carried_over", Json()},
      {"imports", report.project_imports ? array_of(*report.project_imports, import_json) : Json()},
      {"timeout_seconds", report.timeout.count()},
      {"deep", report.deep.empty() ? Json() : array_of(report.deep, part_json)}};
  const Findings findings = report.findings();
  for (std::size_t i = 0; i < findings.size(); ++i)
    json["findings"][i]["at_fault"] =
        findings[i].severity == Severity::info ? Json() : Json(report.owner_of(findings[i]));
  if (report.carried_over) add_carried(*report.carried_over, json);
  return json;
}

Json to_json(const audit::Report& report) {
  return {{"ok", report.ok()},
          {"packages", array_of(report.packages, audited_json)},
          {"findings", to_json(report.findings())}};
}

std::string format_json(const Json& value) {
  // JSON allows a raw DEL, which the terminal would escape in a way that JSON does not.
  return replace_all(value.dump(2, ' ', false, Json::error_handler_t::replace), "\x7f", "\\u007f") + "\n";
}

Verdict stored_verdict(const fs::path& file) {
  const Json report = Json::parse(try_read_file(file).value_or(""), nullptr, false);
  if (!report.is_object()) return Verdict::unchecked;
  return report.value("ok", false) ? parse_verdict(report.value("gpu", "")).value_or(Verdict::unchecked)
                                   : Verdict::failed;
}

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json to_json(const Stack& stack, const Platform& platform) {
  Json frameworks = Json::array();
  for (const StackLibrary& library : stack.libraries)
    frameworks.push_back({{"name", library.id}, {"version", library.version.text()}});
  return {{"framework", text_or_null(stack.framework().id)},
          {"framework_version", text_or_null(stack.framework().version.text())},
          {"build", text_or_null(stack.framework().build)},
          {"python", text_or_null(stack.python.text())},
          {"cuda", text_or_null(stack.cuda.text())},
          {"cudnn", text_or_null(stack.cudnn.text())},
          {"forward_compat", text_or_null(stack.forward_compat.text())},
          {"platform", platform.name()},
          {"frameworks", frameworks}};
}

}  // namespace envforge::check
