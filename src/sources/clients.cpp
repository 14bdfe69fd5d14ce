#include "sources/clients.h"

#include <fmt/format.h>

#include "fetch/url.h"
#include "manifest/location.h"
#include "os/disk.h"
#include "util/hash.h"

namespace envforge::sources {
namespace {

constexpr const char* micromamba_release =
    "https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0";

}  // namespace

Clients::Clients(Home home, Environ env, Locations locations, Reporter& reporter)
    : home_(std::move(home)),
      env_(std::move(env)),
      locations_(std::move(locations)),
      reporter_(reporter),
      cache_in_use_(
          FileLock::wait(home_.lock("cache"), FileLock::Mode::shared, reporter, "clearing the cache")) {}

Environ Clients::base_environ(const fs::path& work) const {
  Environ env = env_;
  // These would steer a client to another environment, or to other packages than the lock's.
  for (const char* name : {"PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV",
                           "CONDA_SUBDIR", "UV_PYTHON", "UV_SYSTEM_PYTHON", "UV_CONSTRAINT", "UV_OVERRIDE",
                           "UV_RESOLUTION", "UV_PRERELEASE", "UV_REQUIRE_HASHES", "UV_NO_VERIFY_HASHES",
                           "UV_NO_CACHE", "UV_COMPILE_BYTECODE", "UV_MANAGED_PYTHON"}) {
    env.erase(name);
  }
  // uv also has a variable for each library index that it knows, which would choose another build than the
  // plan's.
  std::erase_if(env, [](const auto& variable) {
    return variable.first.starts_with("UV_") && variable.first.ends_with("_BACKEND");
  });
  env["TMPDIR"] = work;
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

fs::path Clients::tool(const std::string& name) const {
  const fs::path found = find_program(name, env_);
  return found.empty() ? private_tool(name) : found;
}

fs::path Clients::portable_tool(const std::string& name) const {
  const fs::path found = tool(name);
  return File::open(found).read_at(0, 4) == "\177ELF" ? found : private_tool(name);
}

fs::path Clients::private_tool(const std::string& name) const {
  fs::path own = home_.tools() / name;
  if (present(own)) return own;
  const FileLock lock =
      FileLock::wait(home_.lock("tool-" + name), FileLock::Mode::exclusive, reporter_, "fetching " + name);
  if (present(own)) return own;
  const Scratch work(home_.scratch());
  try {
    const std::string program = name == "uv" && locations_.mirror.empty() ? download_uv(work.path())
                                                                          : download_tool(name, work.path());
    disk::make_folders(home_.tools());
    disk::replace_file(own, program, 0755);
  } catch (const Error& error) {
    throw failure(
        fmt::format("{} is not on PATH, and fetching a private copy failed: {}", name, error.what()),
        fmt::format("put {} on PATH", name));
  }
  return own;
}

std::string Clients::download_tool(const std::string& name, const fs::path& work) const {
  const std::string folder =
      locations_.mirror.empty() ? micromamba_release : fetch::locate(locations_.mirror, "tools");
  const std::string sum = fetch::read_all(fetch::locate(folder, tool_file_name(name) + ".sha256"),
                                          locations_.network, reporter_, 1024)
                              .substr(0, 64);
  if (!is_sha256(sum)) throw failure("its checksum file is malformed", "");
  downloader().save({fetch::locate(folder, tool_file_name(name)), name, 0, sum}, work / name, false);
  return read_file(work / name);
}

std::string Clients::download_uv(const fs::path& work) const {
  Task task(reporter_, "Fetching uv");
  Strings arguments = channel_arguments();
  arguments.insert(arguments.end(), {"--no-deps", "uv>=0.10.12"});
  const ProcessResult finished =
      micromamba(Platform::of_this_program(), arguments, work, {}, [&] { task.reached(0); });
  if (!finished.ok()) throw failure(error_output(finished), "");
  return read_file(work / "prefix/bin/uv");
}

std::string Clients::channel_address(const std::string& written) const {
  return contains(written, "://") || manifest::is_channel_folder(written)
             ? fetch::as_url(locations_.usable(written))
             : written;
}

Strings Clients::channel_arguments(const Strings& further) const {
  Strings arguments{
      "--override-channels", "--channel",
      locations_.mirror.empty() ? "conda-forge" : fetch::locate(locations_.mirror, "conda-forge")};
  for (const std::string& channel : further) append(arguments, {"--channel", channel_address(channel)});
  return arguments;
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
  const fs::path program = tool("micromamba");
  // Channel indexes are worth keeping; packages are not, once the store has them.
  disk::make_folders(home_.cache() / "conda");
  if (!present(work / "pkgs/cache")) disk::make_link(home_.cache() / "conda", work / "pkgs/cache");
  // Installing into an empty prefix, unlike creating one, leaves ~/.conda/environments.txt alone.
  if (!present(work / "prefix")) disk::write_new(work / "prefix/conda-meta/history", "");
  Environ env = extra;
  env.merge(base_environ(work));
  env["MAMBA_ROOT_PREFIX"] = work;
  env["CONDA_PKGS_DIRS"] = work / "pkgs";

  // envforge has judged the driver already, and for hosts other than this one.
  env["CONDA_OVERRIDE_CUDA"] = "99";
  arguments.insert(arguments.begin(),
                   {program, "install", "--yes", "--prefix", work / "prefix", "--platform", platform.name(),
                    "--no-pin", "--no-pyc", "--skip-run-link-scripts", "--no-always-softlink"});
  if (locations_.network.offline && (locations_.mirror.empty() || fetch::is_url(locations_.mirror)))
    arguments.emplace_back("--offline");
  return run_shown({std::move(arguments), std::move(env), work, {}, std::move(on_tick)});
}

ProcessResult Clients::uv(Strings arguments, const fs::path& work, const Environ& extra,
                          std::function<void()> on_tick) const {
  const fs::path program = tool("uv");
  Environ env = extra;
  env.emplace("UV_CACHE_DIR", home_.cache() / "uv");
  env.merge(base_environ(work));
  env["UV_PYTHON_DOWNLOADS"] = "never";
  env["UV_NO_PROGRESS"] = "1";
  if (!env.contains("UV_NATIVE_TLS")) env.emplace("UV_SYSTEM_CERTS", "1");
  // The default of 30 s is too short for wheels of 700 MB.
  env.emplace("UV_HTTP_TIMEOUT", "300");
  if (env.contains("PIP_INDEX_URL") && !env.contains("UV_INDEX_URL"))
    env.emplace("UV_DEFAULT_INDEX", env["PIP_INDEX_URL"]);
  arguments.insert(arguments.begin(), {program, "pip"});
  if (locations_.network.offline) arguments.emplace_back("--offline");
  return run_shown({std::move(arguments), std::move(env), work, {}, std::move(on_tick)});
}

ProcessResult Clients::pip(const fs::path& python, Strings arguments, const fs::path& work,
                           const Environ& extra, std::function<void()> on_tick) const {
  Environ env = extra;
  env.merge(base_environ(work));
  for (const char* name : {"UV_DEFAULT_INDEX", "UV_INDEX_URL"}) {
    if (env.contains(name)) env.emplace("PIP_INDEX_URL", env[name]);
  }
  if (!locations_.network.ca_file.empty()) env.emplace("PIP_CERT", locations_.network.ca_file);
  env.emplace("PIP_DEFAULT_TIMEOUT", "300");
  arguments.insert(arguments.begin(),
                   {python, "-s", "-m", "pip", "--quiet", "--disable-pip-version-check", "--no-cache-dir"});
  return run_shown({std::move(arguments), std::move(env), work, {}, std::move(on_tick)});
}

std::string tool_file_name(const std::string& tool) {
  return tool + "-" + Platform::of_this_program().name();
}

std::string error_output(const ProcessResult& finished) {
  const std::string said = last_lines(trim(finished.err).empty() ? finished.out : finished.err, 20);
  return said.empty() ? "it ended with " + finished.exit_description() : redact(said);
}

}  // namespace envforge::sources
