#include "fetch/wheel.h"

#include <fmt/format.h>
#include <isa-l/igzip_lib.h>

#include "fetch/tree.h"
#include "os/interrupt.h"

namespace envforge::fetch {

namespace {

// The records of PKWARE's APPNOTE.TXT, section 4.3.
constexpr std::uint64_t local_header = 0x04034b50;
constexpr std::uint64_t data_descriptor = 0x08074b50;
constexpr std::uint64_t central_header = 0x02014b50;
constexpr std::uint64_t size_in_zip64_field = 0xffffffff;

std::uint64_t number_at(std::string_view bytes, std::size_t offset, std::size_t width) {
  std::uint64_t value = 0;
  for (std::size_t i = std::min(offset + width, bytes.size()); i > offset; --i)
    value = value << 8U | static_cast<unsigned char>(bytes[i - 1]);
  return value;
}

std::optional<std::string_view> zip64_field(std::string_view extra) {
  while (extra.size() >= 4) {
    const std::string_view data = extra.substr(4, number_at(extra, 2, 2));
    if (number_at(extra, 0, 2) == 1) return data;
    extra.remove_prefix(4 + data.size());
  }
  return std::nullopt;
}

/// A stream that is read in pieces of any size.
class Input {
 public:
  Input(Stream& stream, const std::string& name) : stream_(stream), name_(name) {}

  [[noreturn]] void give_up(const std::string& problem) const { throw NotStreamable(name_, problem); }

  /// Returns at least one of the next bytes, and does not move on.
  std::string_view peek() {
    throw_if_interrupted();
    if (!returned_.empty()) return returned_;
    if (block_.empty()) block_ = stream_.next();
    if (block_.empty()) give_up("it is incomplete");
    return block_;
  }

  /// Moves past some of the bytes that peek() has just given.
  void skip(std::size_t count) {
    returned_.empty() ? block_.remove_prefix(count) : void(returned_.erase(0, count));
  }

  void put_back(const std::string& bytes) { returned_.insert(0, bytes); }

  std::string take(std::size_t count) {
    std::string bytes;
    while (bytes.size() < count) {
      const std::string_view part = peek().substr(0, count - bytes.size());
      bytes += part;
      skip(part.size());
    }
    return bytes;
  }

  std::uint64_t take_number(std::size_t width) { return number_at(take(width), 0, width); }

 private:
  Stream& stream_;
  const std::string& name_;
  std::string_view block_;
  std::string returned_;
};

/// The contents of one member after another.
class Member : public Stream {
 public:
  explicit Member(Input& input) : input_(input) {}

  void start(bool is_deflated, std::uint64_t stored_size) {
    is_deflated_ = is_deflated;
    left_ = stored_size;
    size_ = 0;
    isal_inflate_init(state_.get());
  }

  [[nodiscard]] std::uint64_t size() const { return size_; }

  std::string_view next() override {
    std::string_view bytes;
    if (is_deflated_) {
      while (bytes.empty() && state_->block_state != ISAL_BLOCK_FINISH) bytes = inflate();
    } else {
      bytes = stored_ = input_.take(std::min<std::uint64_t>(left_, buffer_.size()));
      left_ -= bytes.size();
    }
    size_ += bytes.size();
    return bytes;
  }

 private:
  std::string_view inflate() {
    const std::string_view packed = input_.peek();
    state_->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(packed.data()));
    state_->avail_in = static_cast<std::uint32_t>(packed.size());
    state_->next_out = reinterpret_cast<std::uint8_t*>(buffer_.data());
    state_->avail_out = static_cast<std::uint32_t>(buffer_.size());
    if (isal_inflate(state_.get()) != ISAL_DECOMP_OK) input_.give_up("it is damaged");
    input_.skip(packed.size() - state_->avail_in);
    if (state_->block_state == ISAL_BLOCK_FINISH) return_unused_bytes();
    return {buffer_.data(), buffer_.size() - state_->avail_out};
  }

  /// ISA-L reads up to eight bytes ahead, and those belong to the next record.
  void return_unused_bytes() {
    std::string bytes;
    for (int bit = state_->read_in_length % 8; bit < state_->read_in_length; bit += 8)
      bytes += static_cast<char>(state_->read_in >> static_cast<unsigned>(bit));
    input_.put_back(bytes);
  }

  Input& input_;
  bool is_deflated_ = false;
  std::uint64_t left_ = 0;
  std::uint64_t size_ = 0;
  std::string stored_;
  std::string buffer_ = std::string(std::size_t{1} << 19U, '\0');
  std::unique_ptr<inflate_state> state_ = std::make_unique<inflate_state>();
};

/// Unpacks the member whose header comes next. Returns its name and its size.
std::pair<std::string, std::uint64_t> unpack_member(Input& input, Member& member, Tree& tree) {
  const std::string header = input.take(26);
  const std::string name = input.take(number_at(header, 22, 2));
  const std::string extra = input.take(number_at(header, 24, 2));
  const std::optional<std::string_view> zip64 = zip64_field(extra);
  const bool is_encrypted = (number_at(header, 2, 2) & 1U) != 0;
  const bool size_comes_after = (number_at(header, 2, 2) & 8U) != 0;
  const bool is_deflated = number_at(header, 4, 2) == 8;
  const bool is_folder = name.ends_with('/');
  if (is_encrypted || (!is_deflated && (number_at(header, 4, 2) != 0 || (size_comes_after && !is_folder))))
    input.give_up(name + " is compressed in a way that envforge cannot read");
  std::uint64_t size = number_at(header, 18, 4);
  if (size == size_in_zip64_field && zip64) size = number_at(*zip64, 0, 8);

  tree.count_entry();
  member.start(is_deflated, size);
  if (is_folder) {
    tree.add_folder(name);
    if (!member.next().empty()) input.give_up("the folder " + name + " has contents of its own");
  } else {
    tree.add_file(name, size_comes_after ? std::nullopt : std::optional(size), false, member);
  }
  if (size_comes_after) {
    // The signature before the checksum is optional.
    if (input.take_number(4) == data_descriptor) input.take(4);
    input.take(zip64 || member.size() >= size_in_zip64_field ? 16 : 8);
  }
  return {name, member.size()};
}

/// Reads one record of the list at the zip's end, and takes its member out of `unlisted`.
void read_listed(Input& input, std::map<std::string, std::uint64_t>& unlisted, Tree& tree) {
  const std::string header = input.take(42);
  const std::string name = input.take(number_at(header, 24, 2));
  const std::string extra = input.take(number_at(header, 26, 2));
  input.take(number_at(header, 28, 2));
  std::uint64_t size = number_at(header, 20, 4);
  if (size == size_in_zip64_field) size = number_at(zip64_field(extra).value_or(""), 0, 8);
  const auto member = unlisted.extract(name);
  if (member.empty() || member.mapped() != size)
    input.give_up("its file headers and its table of contents disagree about " + name);
  if ((number_at(header, 36, 2) & 0111U) != 0) tree.make_executable(name);
}

}  // namespace

Listing unpack_wheel(Stream& input, const std::string& name, const fs::path& folder, const Limits& limits) {
  Tree tree(name, folder, limits);
  Input bytes(input, name);
  Member member(bytes);
  std::map<std::string, std::uint64_t> unlisted;
  std::uint64_t record = bytes.take_number(4);
  for (; record == local_header; record = bytes.take_number(4))
    unlisted.insert(unpack_member(bytes, member, tree));
  if (record != central_header) bytes.give_up("it is not a zip that can be read from start to end");
  for (; record == central_header; record = bytes.take_number(4)) read_listed(bytes, unlisted, tree);
  if (!unlisted.empty()) bytes.give_up("its list of files lacks " + unlisted.begin()->first);
  return tree.finish();
}

}  // namespace envforge::fetch
