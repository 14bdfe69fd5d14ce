#include "clients/client_programs.h"

#include <fmt/format.h>

#include "binary/cuda_libraries.h"
#include "binary/headers.h"
#include "clients/clients.h"
#include "fetch/unpack.h"
#include "os/conventions.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "os/utf8_program.h"
#include "util/hash.h"
#include "util/url.h"
#include "util/yaml_tables.h"

namespace envforge {
namespace {

yaml::Node facts_of(const std::string& name) {
  return yaml::builtin("manifests/clients/clients.yaml").required(name);
}

/// It is empty for a program that does not start.
Version version_of(const fs::path& program, const Environ& env) {
  const ProcessResult finished = run({{program, "--version"}, env, "/", std::chrono::seconds(60)});
  for (const std::string& word : finished.ok() ? words(finished.out) : Strings()) {
    if (is_digit(word[0])) return Version::leading(word);
  }
  return {};
}

bool is_usable_program(const fs::path& program, const std::string& name, const Environ& env) {
  const Version version = version_of(program, env);
  return !version.empty() && version >= facts_of(name)["oldest"].version();
}

std::vector<fs::path> programs_on_path(const std::string& name, const Clients& clients) {
  std::vector<fs::path> programs;
  for (const std::string& folder : folders_in(clients.variables(), "PATH")) {
    if (fs::path program = find_program(name, {{"PATH", folder}}); !program.empty())
      programs.push_back(std::move(program));
  }
  return programs;
}

bool is_portable(const fs::path& program, const std::string& name) {
  const File file = File::open(program);
  const binary::Headers headers = binary::read_headers(binary::reader_of(file), file.size());
  const auto is_everywhere = [](const std::string& library) {
    return binary::is_windows_library(library) ||
           starts_with_any(library, {"libc.so", "libm.so", "libdl.so", "librt.so", "libpthread.so",
                                     "libresolv.so", "libutil.so", "libgcc_s.so", "ld-linux"});
  };
  // A stand-in is a link to a program of another name, or finds the real one through the user's variables.
  return real_path(program).filename().string().starts_with(name) &&
         headers.state == binary::Headers::State::intact &&
         headers.machine == Platform::of_this_program().binary_machine() &&
         std::ranges::all_of(headers.needed, is_everywhere) && headers.glibc <= Platform().glibc &&
         is_usable_program(real_path(program), name, {{"HOME", "/nonexistent"}});
}

/// uv's makers publish it on PyPI too, so any uv can fetch one that is new enough for Windows.
fs::path uv_from_pypi(const Clients& clients, Strings options, const fs::path& work) {
  const Task task(clients.reporter(), "Fetching uv");
  options.insert(options.begin(), {"install", "--quiet", "--only-binary", ":all:", "--target", "uv",
                                   "uv>=" + facts_of("uv")["oldest_for_windows"].text()});
  const ProcessResult finished = clients.uv(options, work);
  for (const char* file : {"uv/bin/uv", "uv/bin/uv.exe", "uv/Scripts/uv.exe"}) {
    if (finished.ok() && is_file(work / file)) return work / file;
  }
  throw failure("uv could not fetch a newer uv:\n" + error_output(finished), "put the newest uv on PATH");
}

/// Each way of getting a private copy leaves the program at `file`, or throws.
class PrivateCopy {
 public:
  PrivateCopy(const std::string& name, const Clients& clients,
              const Platform& platform = Platform::of_this_program())
      : name_(name), clients_(clients), platform_(platform), facts_(facts_of(name)) {}

  [[nodiscard]] fs::path get() const {
    fs::path own = clients_.home().tools() /
                   (on_windows && platform_.is_native() ? file_name() : name_ + platform_.suffix());
    if (is_usable(own)) return own;
    const FileLock lock = FileLock::wait(clients_.home().lock("tool-" + name_), FileLock::Mode::exclusive,
                                         clients_.reporter(), "fetching " + name_);
    if (is_usable(own)) return own;
    Strings failures;
    for (const Way& way : ways()) {
      const Scratch work(clients_.home().scratch());
      try {
        const fs::path file = way(work.path());
        disk::set_permissions(file, fs::perms(0755));
        if (!is_usable(file))
          throw failure(std::string("that copy does not start, or is too old") +
                            (on_windows ? " (it needs Microsoft's Visual C++ Redistributable)" : ""),
                        "");
        disk::make_folders(clients_.home().tools());
        disk::replace_file(own, read_file(file), 0755);
        return own;
      } catch (const Error& error) {
        failures.emplace_back(error.what());
      }
    }
    throw failure(
        fmt::format("{}, and fetching a private copy failed: {}", what_path_has(), join(failures, "\n")),
        fmt::format("put {} {} or later on PATH; `envforge doctor` shows which proxy, certificates and "
                    "channel are in use",
                    name_, facts_["oldest"].text()));
  }

 private:
  /// It works in the folder that it is given, and returns the program.
  using Way = std::function<fs::path(const fs::path&)>;

  [[nodiscard]] std::string file_name() const { return platform_.is_windows() ? name_ + ".exe" : name_; }

  [[nodiscard]] bool is_usable(const fs::path& program) const {
    if (!is_file(program)) return false;
    if (platform_.is_native()) return is_usable_program(program, name_, clients_.variables());
    const File file = File::open(program);
    const binary::Headers headers = binary::read_headers(binary::reader_of(file), file.size());
    return headers.state == binary::Headers::State::intact && headers.machine == platform_.binary_machine();
  }

  [[nodiscard]] std::string what_path_has() const {
    if (!platform_.is_native()) return fmt::format("{} is needed for {}", name_, platform_.name());
    const std::vector<fs::path> programs = programs_on_path(name_, clients_);
    if (programs.empty()) return name_ + " is not on PATH";
    return programs[0].string() + (is_usable_program(programs[0], name_, clients_.variables())
                                       ? " would not run on other machines"
                                       : " is too old or does not start");
  }

  /// What the site has named comes first, since a firewall makes a wrong guess slow.
  [[nodiscard]] std::vector<Way> ways() const {
    const Locations& locations = clients_.locations();
    if (!locations.mirror.empty()) return {[this](const fs::path& work) { return from_mirror(work); }};
    std::vector<Way> all;
    if (name_ == "uv" && platform_.is_windows() && !platform_.is_native()) {
      all.emplace_back([this](const fs::path& work) {
        return uv_from_pypi(clients_, {"--python-platform", platform_.uv_name()}, work);
      });
    }
    if (name_ != "micromamba" || !platform_.is_native()) {
      all.emplace_back(
          [this](const fs::path& work) { return from_client(clients_.program("micromamba"), work); });
      return all;
    }
    for (const std::string& channel : locations.site.channel_addresses("conda-forge"))
      all.emplace_back([this, channel](const fs::path& work) { return from_channel(channel, work); });
    for (const fs::path& old : programs_on_path(name_, clients_))
      all.emplace_back([this, old](const fs::path& work) { return from_client(old, work); });
    all.emplace_back(
        [this](const fs::path& work) { return save(facts_["release"].text(), pinned_hash(), work); });
    return all;
  }

  [[nodiscard]] std::string pinned_hash() const { return facts_["sha256"][platform_.name()].text(); }

  [[nodiscard]] fs::path save(const std::string& folder, const std::string& sha256,
                              const fs::path& work) const {
    if (!is_sha256(sha256)) throw failure("its checksum is missing or malformed", "");
    clients_.downloader().save({fetch::locate(folder, tool_file_name(name_, platform_)), name_, 0, sha256},
                               work / file_name(), false);
    return work / file_name();
  }

  [[nodiscard]] fs::path from_mirror(const fs::path& work) const {
    const std::string folder = fetch::locate(clients_.locations().mirror, "tools");
    return save(folder,
                fetch::read_all(fetch::locate(folder, tool_file_name(name_, platform_) + ".sha256"),
                                clients_.locations().network, clients_.reporter(), 1024)
                    .substr(0, 64),
                work);
  }

  [[nodiscard]] fs::path from_channel(const std::string& channel, const fs::path& work) const {
    const Task task(clients_.reporter(), "Fetching " + name_);
    const std::string& package = facts_["package"].text();
    const std::string location = fetch::locate(as_location(channel), platform_.name() + "/" + package);
    fetch::Options network = clients_.locations().network;
    network.retries = std::min(network.retries, 1U);
    const auto stream = fetch::open_stream(location, 0, network, clients_.reporter(), throw_if_interrupted);
    fetch::unpack(*stream, package, work / "package", fetch::Limits::for_size(0));
    fs::path program = work / (platform_.is_windows() ? "package/Library/bin" : "package/bin") / file_name();
    fetch::verify_file(program, {location, name_, 0, pinned_hash()});
    return program;
  }

  /// Any micromamba can fetch a package, however old it is.
  [[nodiscard]] fs::path from_client(const fs::path& micromamba, const fs::path& work) const {
    Task task(clients_.reporter(), "Fetching " + name_);
    Strings arguments{"--override-channels", "--channel", clients_.channel_address("conda-forge")};
    append(arguments, {"--download-only", "--no-deps", "--json", name_ + ">=" + facts_["oldest"].text()});
    const ProcessResult finished =
        clients_.install_with(micromamba, platform_, arguments, work, {}, [&] { task.reached(0); });
    for (const std::string& file : finished.ok() ? files_under(work / "pkgs") : Strings()) {
      if (file.ends_with("/bin/" + file_name()) || file.ends_with("/Scripts/" + file_name()))
        return work / "pkgs" / file;
    }
    throw failure(conda_error(finished), "");
  }

  const std::string& name_;
  const Clients& clients_;
  Platform platform_;
  yaml::Node facts_;
};

fs::path usable_program(const std::string& name, const Clients& clients) {
  for (const fs::path& program : programs_on_path(name, clients)) {
    if (is_usable_program(program, name, clients.variables())) return program;
    clients.reporter().detail(
        fmt::format("Not using {}: it is too old, or does not start", program.string()));
  }
  return PrivateCopy(name, clients).get();
}

}  // namespace

fs::path ClientPrograms::find(const std::string& name, const Clients& clients) {
  const std::lock_guard lock(mutex_);
  if (found_.contains(name)) return found_.at(name);
  fs::path program = usable_program(name, clients);
  // As it comes for Windows, micromamba cannot unpack in a folder whose name has letters outside ASCII.
  if (name == "micromamba") program = utf8_program(program, clients.home().cache() / "utf8");
  return found_[name] = std::move(program);
}

void ClientPrograms::require_uv_for_windows(const Clients& clients, const fs::path& python) {
  const std::lock_guard lock(mutex_);
  const Version oldest = facts_of("uv")["oldest_for_windows"].version();
  if (version_of(find("uv", clients), clients.variables()) >= oldest) return;
  const fs::path own = clients.home().tools() / program_name("uv");
  if (!is_file(own) || version_of(own, clients.variables()) < oldest) {
    if (!clients.locations().mirror.empty())
      throw failure("this uv would leave packages out of a lock for Windows",
                    fmt::format("put uv {} or later on PATH", oldest.text()));
    const Scratch work(clients.home().scratch());
    disk::make_folders(own.parent_path());
    disk::replace_file(own, read_file(uv_from_pypi(clients, {"--python", python}, work.path())), 0755);
  }
  found_["uv"] = own;
}

fs::path portable_program(const std::string& name, const Platform& platform, const Clients& clients) {
  for (const fs::path& program : programs_on_path(name, clients)) {
    if (platform.is_native() && is_portable(program, name)) return program;
  }
  return PrivateCopy(name, clients, platform).get();
}

std::string tool_file_name(const std::string& tool, const Platform& platform) {
  return tool + "-" + platform.name();
}

}  // namespace envforge
