#pragma once

#include <memory>
#include <string>
#include <string_view>

struct SHA256state_st;
struct XXH3_state_s;

namespace envforge {

/// Decides whether a download is the one that the lock names.
class Sha256 {
 public:
  Sha256();
  void add(std::string_view data);
  std::string finish();

 private:
  std::shared_ptr<SHA256state_st> state_;
};

/// XXH3-128. It is fast enough to check all unpacked files for damage, but it does not protect against
/// forgery.
class ContentHash {
 public:
  ContentHash();
  void add(std::string_view data);
  std::string finish();

 private:
  std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)> state_;
};

std::string sha256_of(std::string_view data);
std::string content_hash_of(std::string_view data);
bool is_sha256(std::string_view text);

}  // namespace envforge
