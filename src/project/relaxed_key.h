// The `relaxed` key. What --relax puts in the place of a pin in the project's files holds only while that pin
// does.
#pragma once

#include "util/yaml.h"

namespace envforge::project {

/// What an imported manifest asks of the framework, Python, CUDA, cuDNN and each package.
StringMap asked_in(const yaml::Node& imported);

/// Whether it was --relax that gave the manifest its own value for `subject`.
bool is_relaxed(const yaml::Node& manifest, const std::string& subject);

/// Records that the manifest's own values for `subjects` stand in for what the files ask now. A key that
/// `original` has is the user's, and is left out.
std::string with_relaxed(const std::string& bytes, const std::string& original, const std::string& file,
                         const Strings& subjects, const StringMap& asked);

/// If the files no longer ask what the key records, this gives the manifest without all that --relax has put
/// there.
std::optional<std::string> without_outdated_relaxing(std::string_view bytes, const std::string& file,
                                                     const StringMap& asked);

}  // namespace envforge::project
