#pragma once

#include <atomic>

#include "fetch/stream.h"

namespace envforge::fetch {

struct ExpectedFile {
  std::string location;
  std::string label;
  std::uint64_t size = 0;  ///< zero when unknown
  std::string sha256;
  std::string second_location{};  ///< where to look if `location` has another file
};

/// The downloaded bytes are not the ones that the lock names.
class Mismatch : public Error {
 public:
  Mismatch(const ExpectedFile& wanted, const std::string& how);
};

/// Checks a file that another program fetched.
void verify_file(const fs::path& file, const ExpectedFile& wanted);

class Downloader {
 public:
  /// The start of each unfinished download is kept in the folder `spool`, so that a later run can resume it.
  Downloader(Options options, fs::path spool, Reporter& reporter)
      : options_(std::move(options)), spool_(std::move(spool)), reporter_(reporter) {}

  /// Hands the bytes to `consume` as they arrive, and throws at the end unless their SHA-256 matches. So
  /// nothing that `consume` makes may be used before this returns. If a resumed download turns out to be bad,
  /// `consume` is called again from the start.
  void stream(const ExpectedFile& wanted, const std::function<void(Stream&)>& consume,
              const std::atomic<bool>& stop) const;
  /// The same, for a file that is one part of the caller's own task. `on_progress` gets the bytes so far.
  void stream(const ExpectedFile& wanted, const std::function<void(Stream&)>& consume,
              const std::atomic<bool>& stop, const std::function<void(std::uint64_t)>& on_progress) const;
  void save(const ExpectedFile& wanted, const fs::path& file, const std::atomic<bool>& stop) const;

 private:
  void stream_from_location(const ExpectedFile& wanted, const std::function<void(Stream&)>& consume,
                            const std::atomic<bool>& stop,
                            const std::function<void(std::uint64_t)>& on_progress) const;

  Options options_;
  fs::path spool_;
  Reporter& reporter_;
};

}  // namespace envforge::fetch
