#include "clients/file_addresses.h"

#include <fmt/format.h>

#include "clients/clients.h"
#include "clients/uv_compile.h"
#include "util/url.h"

namespace envforge {

StringMap find_file_addresses(const Clients& clients, const Packages& packages, PipProblem problem) {
  StringMap addresses;
  Strings pins;
  for (const Package& package : packages) {
    if (package.is_direct()) continue;
    if (clients.downloads_itself(package)) {
      addresses[package.name] = redact(clients.locations().expected_file(package).location);
      continue;
    }
    if (package.is_from(Registry::library_index) && problem.indexes.library &&
        problem.indexes.library->address(clients).empty())
      throw problem.indexes.library->address_needed();
    pins.push_back(package.name + "===" + package.version);
    problem.hashes[package.name] = {package.file().sha256};
    problem.preferred.push_back(package);
    if (package.is_source()) problem.buildable.push_back(package.name);
  }
  if (pins.empty()) return addresses;

  const Task task(clients.reporter(), "Asking where the locked files are");
  const std::string fix =
      "if the file has been withdrawn, run `envforge lock --upgrade`; --format requirements needs no index";
  const PipAnswer answer = solve_with_uv(clients, about_only(problem, pins));
  if (!answer.packages)
    throw failure("an index lacks a locked package: " + answer.failure.first_cause(), fix);
  for (const Package& locked : problem.preferred) {
    const auto found = std::ranges::find(*answer.packages, locked.name, &Package::name);
    if (found == answer.packages->end() || found->file().sha256 != locked.file().sha256 ||
        !answer.addresses.contains(locked.name))
      throw failure(fmt::format("no index has {} with its locked hash", locked.file_name()), fix);
    const std::string& address = answer.addresses.at(locked.name);
    addresses[locked.name] = redact(address.starts_with("file:") ? as_location(address) : address);
  }
  return addresses;
}

}  // namespace envforge
