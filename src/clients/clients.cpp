#include "clients/clients.h"

#include <nlohmann/json.hpp>

#include "clients/client_settings.h"
#include "manifest/location.h"
#include "os/conventions.h"
#include "os/disk.h"
#include "site/certificates.h"
#include "util/hash.h"
#include "util/url.h"
#include "util/yaml.h"

namespace envforge {
namespace {

/// Each client takes one file of certificates, so where the site names several, they are put together in the
/// cache.
fs::path one_file_of(const site::Certificates& certificates, const Home& home) {
  if (certificates.merged.empty() || home.is_read_only()) return certificates.file;
  fs::path file = home.cache() / "certificates" / (sha256_of(certificates.merged).substr(0, 32) + ".pem");
  disk::make_folders(file.parent_path());
  if (try_read_file(file) != certificates.merged) disk::replace_file(file, certificates.merged);
  return file;
}

/// The text may hold a password. A client may run several times in one folder.
fs::path write_settings(const fs::path& file, const std::string& text) {
  disk::remove(file);
  disk::write_new(file, text, 0600);
  return file;
}

}  // namespace

Clients::Clients(Home home, Environ env, Locations locations, Reporter& reporter)
    : home_(std::move(home)), env_(std::move(env)), locations_(std::move(locations)), reporter_(reporter) {
  // A dry run needs no cache, and must work where it cannot write.
  if (!home_.is_read_only())
    cache_in_use_ = std::make_shared<FileLock>(
        FileLock::wait(home_.lock("cache"), FileLock::Mode::shared, reporter, "clearing the cache"));
  const site::Certificates certificates = site::Certificates::read(locations_.site, env_);
  for (const std::string& fault : certificates.faults) reporter.warn(fault);
  locations_.network.ca_file = one_file_of(certificates, home_);
}

Clients Clients::without_extra_indexes() const {
  Clients others = *this;
  others.locations_.site = locations_.site.without(site::Kind::extra_index);
  return others;
}

/// The file may name the one index or proxy that the site allows, so nothing is fetched without it.
void Clients::require_readable_settings() const {
  if (locations_.site.unreadable().empty() || !locations_.mirror.empty() || locations_.network.offline)
    return;
  throw bad_input(locations_.site.unreadable()[0],
                  "correct that file, since it may say where packages are to come from");
}

Environ Clients::base_environ(const fs::path& work) const {
  require_readable_settings();
  Environ env = connection_variables(env_, locations_);
  // These would steer a client to another environment.
  for (const char* name : {"PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV"}) env.erase(name);
  set_temporary_folder(env, work);
  env["XDG_CACHE_HOME"] = work;
  env["NO_COLOR"] = "1";
  env["PYTHONDONTWRITEBYTECODE"] = "1";
  return env;
}

ProcessResult Clients::run_shown(Command command) const {
  // Quiet clients keep our error messages short, but with details the user wants all that they say.
  if (reporter_.shows_details()) std::erase(command.argv, "--quiet");
  Strings quoted;
  for (const std::string& word : command.argv) quoted.push_back(shell_quote(redact(word)));
  reporter_.detail("$ " + join(quoted, " "));
  ProcessResult finished = run(command);
  // A solver's answer has thousands of lines, and the lock says the same.
  const std::string output =
      (has(command.argv, "--json") || has(command.argv, "compile") ? "" : finished.out) + finished.err;
  if (!trim(output).empty()) reporter_.detail(redact(trim(output)));
  return finished;
}

std::string Clients::channel_address(const std::string& written) const {
  if (written == "conda-forge" && !locations_.mirror.empty())
    return as_url(fetch::locate(locations_.mirror, written));
  return has_scheme(written) || manifest::is_channel_folder(written) ? as_url(locations_.usable(written))
                                                                     : written;
}

Strings Clients::channel_urls(const std::string& written) const {
  if (const std::string address = channel_address(written); has_scheme(address)) return {address};
  if (Strings moved = locations_.site.channel_addresses(written); !moved.empty()) return moved;
  const ProcessResult finished =
      run_shown({{program("micromamba"), "config", "list", "channel_alias", "--json", "--no-rc", "--no-env"},
                 env_,
                 "/"});
  const nlohmann::json answer = nlohmann::json::parse(finished.out, nullptr, false);
  if (!answer.is_object() || !answer.contains("channel_alias"))
    throw failure("micromamba did not say where its channels are:\n" + conda_error(finished),
                  "set `channel_alias` in ~/.condarc");
  return {fetch::locate(answer["channel_alias"], written)};
}

bool Clients::downloads_itself(const Package& package) const {
  if (locations_.mirror.empty()) return package.is_from(Registry::nvidia);
  if (!package.is_from(Registry::index) && !package.is_from(Registry::channel)) return true;
  try {
    fetch::open_stream(locations_.expected_file(package).location, 0, locations_.network, reporter_, [] {
    })->next();
    return true;
  } catch (const fetch::NotFound&) {
    return false;
  }
}

ProcessResult Clients::micromamba(const Platform& platform, Strings arguments, const fs::path& work,
                                  const Environ& extra, std::function<void()> on_tick) const {
  append(arguments, {"--no-pyc", "--skip-run-link-scripts", "--no-always-softlink"});
  return install_with(program("micromamba"), platform, std::move(arguments), work, extra, std::move(on_tick));
}

ProcessResult Clients::install_with(const fs::path& program, const Platform& platform, Strings arguments,
                                    const fs::path& work, const Environ& extra,
                                    std::function<void()> on_tick) const {
  // Channel indexes are worth keeping; packages are not, once the store has them.
  disk::make_folders(home_.cache() / "conda");
  const bool keeps_indexes = !present(work / "pkgs/cache");
  if (keeps_indexes && !on_windows) disk::make_link(home_.cache() / "conda", work / "pkgs/cache");
  // Windows has no links. But a solve fetches nothing but indexes, so it can have the cache itself.
  const std::string packages = on_windows && keeps_indexes && has(arguments, "--dry-run")
                                   ? yaml::quote((home_.cache() / "conda").string())
                                   : "./pkgs";
  // Installing into an empty prefix, unlike creating one, leaves ~/.conda/environments.txt alone.
  if (!present(work / "prefix")) disk::write_new(work / "prefix/conda-meta/history", "");
  Environ env = base_environ(work);
  std::erase_if(env, [](const auto& variable) { return site::is_client_variable(variable.first); });
  env.insert(extra.begin(), extra.end());
  // envforge has judged the driver already, and for hosts other than this one.
  env["CONDA_OVERRIDE_CUDA"] = "99";
  // Otherwise a lock would hold builds for the instructions of this machine's own processor.
  env["CONDA_OVERRIDE_ARCHSPEC"] = platform.processor_name();
  arguments.insert(arguments.begin(),
                   {program, "install", "--yes", "--root-prefix", work, "--prefix", work / "prefix",
                    "--platform", platform.name(), "--no-pin",
                    "--rc-file=" + write_settings(work / "condarc",
                                                  conda_settings(locations_) +
                                                      try_read_file(work / "channels.yaml").value_or("") +
                                                      "pkgs_dirs: [" + packages + "]\n")
                                       .string()});
  if (is_uv_offline()) arguments.emplace_back("--offline");
  return run_shown({std::move(arguments), std::move(env), work, {}, std::move(on_tick)});
}

ProcessResult Clients::uv(Strings arguments, const fs::path& work, const SearchOrder& order,
                          const Environ& extra, std::function<void()> on_tick) const {
  Environ env = extra;
  env.emplace("UV_CACHE_DIR", home_.cache() / "uv");
  env.merge(base_environ(work));
  // A build script may run pip itself.
  env.merge(pip_index_variables(order, locations_.site));
  env["UV_CONFIG_FILE"] =
      write_settings(work / "site.toml", uv_index_settings(order, locations_.site) +
                                             try_read_file(work / "uv.toml").value_or(""));
  env["UV_PYTHON_DOWNLOADS"] = "never";
  env["UV_NO_PROGRESS"] = "1";
  // The default of 30 s is too short for wheels of 700 MB.
  env.emplace("UV_HTTP_TIMEOUT", "300");
  arguments.insert(arguments.begin(), {program("uv"), "pip"});
  append(arguments, order.uv_options);
  if (locations_.network.offline) arguments.emplace_back("--offline");
  return run_shown({std::move(arguments), std::move(env), work, {}, std::move(on_tick)});
}

ProcessResult Clients::pip(const fs::path& python, Strings arguments, const fs::path& work,
                           const SearchOrder& order, const Environ& extra,
                           std::function<void()> on_tick) const {
  Environ env = extra;
  env.merge(base_environ(work));
  env.merge(pip_index_variables(order, locations_.site));
  env.emplace("PIP_DEFAULT_TIMEOUT", "300");
  arguments.insert(arguments.begin(),
                   {python, "-s", "-m", "pip", "--quiet", "--disable-pip-version-check", "--no-cache-dir"});
  return run_shown({std::move(arguments), std::move(env), work, {}, std::move(on_tick)});
}

std::string error_output(const ProcessResult& finished) {
  const std::string said = last_lines(trim(finished.err).empty() ? finished.out : finished.err, 20);
  return said.empty() ? "it ended with " + finished.exit_description() : redact(said);
}

std::string conda_error(const ProcessResult& finished) {
  using nlohmann::json;
  const json answer = json::parse(finished.out, nullptr, false);
  for (const json& part : answer.is_object() ? answer : json::object()) {
    if (part.is_array() && !part.empty() && part.back().contains("message"))
      return redact(last_lines(part.back().value("message", ""), 12));
  }
  return error_output(finished);
}

}  // namespace envforge
