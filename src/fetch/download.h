#pragma once

#include <atomic>

#include "fetch/stream.h"

namespace envforge::fetch {

struct ExpectedFile {
  std::string location;
  std::string label;
  std::uint64_t size = 0;  ///< zero when unknown
  std::string sha256;
};

/// The bytes that came are not the ones that were wanted.
class Mismatch : public Error {
 public:
  Mismatch(const ExpectedFile& wanted, const std::string& how);
};

/// Checks a file that another program fetched.
void verify_file(const fs::path& file, const ExpectedFile& wanted);

class Downloader {
 public:
  /// `spool` keeps the start of each unfinished download, so that a later run resumes it.
  Downloader(Options options, fs::path spool, Reporter& reporter)
      : options_(std::move(options)), spool_(std::move(spool)), reporter_(reporter) {}

  /// Hands the bytes to `consume` as they arrive, and returns only if their SHA-256 matched: until then,
  /// what `consume` made must not count. It is called again, from the start, if a resumed file proves bad.
  void stream(const ExpectedFile& wanted, const std::function<void(Stream&)>& consume,
              const std::atomic<bool>& stop) const;
  void save(const ExpectedFile& wanted, const fs::path& file, const std::atomic<bool>& stop) const;

 private:
  Options options_;
  fs::path spool_;
  Reporter& reporter_;
};

}  // namespace envforge::fetch
