#include "fetch/download.h"

#include <fmt/format.h>

#include "fetch/unpack.h"
#include "os/disk.h"
#include "os/file_hash.h"
#include "os/file_lock.h"
#include "os/interrupt.h"

namespace envforge::fetch {
namespace {

void compare_hash(const ExpectedFile& wanted, const std::string& found) {
  if (found != wanted.sha256)
    throw Mismatch(wanted, fmt::format("its SHA-256 hash is {}, and {} was expected", found, wanted.sha256));
}

/// Replays what an earlier run spooled, goes on from the source, and hashes all of it.
class CheckedStream : public Stream {
 public:
  using Opener = std::function<std::unique_ptr<Stream>(std::uint64_t offset)>;

  CheckedStream(const ExpectedFile& wanted, File* spool, Opener open,
                const std::function<void(std::uint64_t)>& on_progress, std::function<void()> stop)
      : wanted_(wanted),
        spool_(spool),
        spooled_(spool != nullptr ? spool->size() : 0),
        open_(std::move(open)),
        on_progress_(on_progress),
        stop_(std::move(stop)) {}

  std::string_view next() override {
    stop_();
    const std::string_view bytes = count_ < spooled_ ? replay() : receive();
    count_ += bytes.size();
    if (wanted_.size != 0 && count_ > wanted_.size)
      throw Mismatch(wanted_,
                     fmt::format("it is longer than the expected {} bytes, so its SHA-256 hash cannot match",
                                 wanted_.size));
    hash_.add(bytes);
    on_progress_(count_);
    return bytes;
  }

  void finish() {
    while (!next().empty()) {
    }
    if (count_ < wanted_.size)
      throw Mismatch(
          wanted_, fmt::format("it has {} of the expected {} bytes, so its SHA-256 hash cannot match", count_,
                               wanted_.size));
    compare_hash(wanted_, hash_.finish());
  }

 private:
  std::string_view replay() {
    replayed_ = spool_->read_at(count_, std::size_t{1} << 18U);
    return replayed_;
  }

  std::string_view receive() {
    if (count_ > 0 && count_ == wanted_.size && !source_) return {};
    const bool fresh = !source_;
    if (fresh) source_ = open_(count_);
    std::string_view bytes = source_->next();
    if (fresh) refuse_web_page(bytes, wanted_.location);
    // A body with no stated length can be cut without an error. Asking again tells that from a short file.
    if (bytes.empty() && spool_ != nullptr && count_ > 0 && count_ < wanted_.size) {
      source_ = open_(count_);
      bytes = source_->next();
    }
    if (spool_ != nullptr && spooling_) spool_->write(bytes);
    // Keeping every byte costs a quarter of the time of a fast download, and can save only seconds of it.
    received_ += bytes.size();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    if (wanted_.size > 100'000'000 && received_ > 8'000'000 &&
        static_cast<double>(received_) > elapsed.count() * 30e6)
      spooling_ = false;
    return bytes;
  }

  const ExpectedFile& wanted_;
  File* spool_;
  std::uint64_t spooled_;
  Opener open_;
  const std::function<void(std::uint64_t)>& on_progress_;
  std::function<void()> stop_;
  std::unique_ptr<Stream> source_;
  std::string replayed_;
  std::uint64_t count_ = 0;
  std::uint64_t received_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool spooling_ = true;  ///< once it stops, what the spool has is still a valid start
  Sha256 hash_;
};

void consume_checked(CheckedStream& stream, const std::function<void(Stream&)>& consume) {
  try {
    consume(stream);
  } catch (const BadArchive&) {
    // Damage in transit shows first as a broken archive. The hash names the real cause.
    stream.finish();
    throw;
  }
  stream.finish();
}

}  // namespace

Mismatch::Mismatch(const ExpectedFile& wanted, const std::string& how)
    : Error(ErrorKind::failed, fmt::format("{} is not the expected file: {}", redact(wanted.location), how),
            "replace the file on the mirror; if its publisher really changed it, run `envforge lock "
            "--upgrade`") {}

void verify_file(const fs::path& file, const ExpectedFile& wanted) {
  compare_hash(wanted, sha256_of_file(file));
}

void Downloader::stream(const ExpectedFile& wanted, const std::function<void(Stream&)>& consume,
                        const std::atomic<bool>& stop) const {
  // A task of unknown size is announced by its label alone, so that must say what happens.
  Task task(reporter_, wanted.size == 0 ? "Fetching " + wanted.label : wanted.label, wanted.size);
  stream(wanted, consume, stop, [&](std::uint64_t bytes) { task.reached(bytes); });
}

void Downloader::stream(const ExpectedFile& wanted, const std::function<void(Stream&)>& consume,
                        const std::atomic<bool>& stop,
                        const std::function<void(std::uint64_t)>& on_progress) const {
  try {
    stream_from_location(wanted, consume, stop, on_progress);
  } catch (const Mismatch&) {
    if (wanted.second_location.empty() || size_at(wanted.second_location, options_) == 0) throw;
    stream_from_location({wanted.second_location, wanted.label, wanted.size, wanted.sha256}, consume, stop,
                         on_progress);
  }
}

void Downloader::stream_from_location(const ExpectedFile& wanted, const std::function<void(Stream&)>& consume,
                                      const std::atomic<bool>& stop,
                                      const std::function<void(std::uint64_t)>& on_progress) const {
  const auto check_stop = [&] {
    if (stop || interrupted()) throw Interrupted();
  };
  const auto open = [&](std::uint64_t offset) {
    return open_stream(wanted.location, offset, options_, reporter_, check_stop);
  };

  if (!is_url(wanted.location)) {
    CheckedStream local(wanted, nullptr, open, on_progress, check_stop);
    consume_checked(local, consume);
    return;
  }
  const fs::path part = spool_ / (wanted.sha256 + ".part");
  const FileLock owner = FileLock::wait(spool_ / (wanted.sha256 + ".lock"), FileLock::Mode::exclusive,
                                        reporter_, "downloading " + wanted.label);
  for (;;) {
    File spool = File::append(part);
    const bool resumed = spool.size() > 0;
    if (resumed)
      reporter_.note(fmt::format("Resuming {} after {}", wanted.label, format_bytes(spool.size())));
    try {
      CheckedStream remote(wanted, &spool, open, on_progress, check_stop);
      consume_checked(remote, consume);
      disk::try_remove(part);
      return;
    } catch (const Mismatch&) {
      disk::remove(part);
      if (!resumed) throw;
      reporter_.warn(fmt::format("the partial download of {} from an earlier run is damaged; starting again",
                                 wanted.label));
    } catch (const BadArchive&) {
      disk::try_remove(part);
      throw;
    } catch (const Error&) {
      // On a full disk the space is worth more than the head start.
      if (spool.size() == 0 || disk::free_space(spool_) < (1U << 24U)) disk::try_remove(part);
      throw;
    }
  }
}

void Downloader::save(const ExpectedFile& wanted, const fs::path& file, const std::atomic<bool>& stop) const {
  disk::make_folders(file.parent_path());
  const auto write = [&](Stream& bytes) {
    disk::remove(file);
    File out = File::create(file);
    for (auto chunk = bytes.next(); !chunk.empty(); chunk = bytes.next()) out.write(chunk);
    out.close();
  };
  stream(wanted, write, stop);
}

}  // namespace envforge::fetch
