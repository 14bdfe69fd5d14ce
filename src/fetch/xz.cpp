#include "fetch/xz.h"

#include <lzma.h>

#include "fetch/unpack.h"
#include "os/system.h"

namespace envforge::fetch {
namespace {

class XzStream : public Stream {
 public:
  XzStream(Stream& input, std::string name) : input_(input), name_(std::move(name)) {
    // The SHA-256 of the whole file covers the blocks' own checksums.
    const std::uint32_t flags = LZMA_CONCATENATED | LZMA_IGNORE_CHECK;
    constexpr std::uint64_t most_memory = std::uint64_t{2} << 30U;
#if LZMA_VERSION >= 50040002
    lzma_mt options{};
    options.flags = flags;
    options.threads = std::min(usable_cores(), 16U);
    options.memlimit_threading = std::uint64_t{options.threads} * (56U << 20U);
    options.memlimit_stop = most_memory;
    must(lzma_stream_decoder_mt(&state_, &options));
#else
    must(lzma_stream_decoder(&state_, most_memory, flags));
#endif
  }
  XzStream(const XzStream&) = delete;
  XzStream& operator=(const XzStream&) = delete;
  ~XzStream() override {
    lzma_end(&state_);
  }

  std::string_view next() override {
    state_.next_out = reinterpret_cast<std::uint8_t*>(buffer_.data());
    state_.avail_out = buffer_.size();
    while (!ended_ && state_.avail_out > 0) {
      if (state_.avail_in == 0 && !drained_) {
        const std::string_view bytes = input_.next();
        state_.next_in = reinterpret_cast<const std::uint8_t*>(bytes.data());
        state_.avail_in = bytes.size();
        drained_ = bytes.empty();
      }
      ended_ = must(lzma_code(&state_, drained_ ? LZMA_FINISH : LZMA_RUN)) == LZMA_STREAM_END;
    }
    return {buffer_.data(), buffer_.size() - state_.avail_out};
  }

 private:
  lzma_ret must(lzma_ret status) const {
    if (status == LZMA_OK || status == LZMA_STREAM_END) return status;
    throw BadArchive(name_, status == LZMA_MEMLIMIT_ERROR || status == LZMA_MEM_ERROR
                                ? "it needs too much memory"
                                : "it is damaged (not valid xz)");
  }

  Stream& input_;
  std::string name_;
  lzma_stream state_ = LZMA_STREAM_INIT;
  std::string buffer_ = std::string(std::size_t{1} << 18U, '\0');
  bool drained_ = false;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<Stream> open_xz(Stream& input, const std::string& name) {
  return std::make_unique<XzStream>(input, name);
}

}  // namespace envforge::fetch
