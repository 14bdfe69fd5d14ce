#include "util/hash.h"

#include <fmt/format.h>
// The EVP calls first read OpenSSL's settings and load its providers, which takes milliseconds.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>
#include <xxhash.h>

#include <array>

namespace envforge {
Sha256::Sha256() : state_(std::make_shared<SHA256_CTX>()) {
  SHA256_Init(state_.get());
}

void Sha256::add(std::string_view data) {
  SHA256_Update(state_.get(), data.data(), data.size());
}

std::string Sha256::finish() {
  std::array<unsigned char, 32> digest{};
  SHA256_Final(digest.data(), state_.get());
  std::string text;
  for (const unsigned char byte : digest) text += fmt::format("{:02x}", byte);
  return text;
}

ContentHash::ContentHash() : state_(XXH3_createState(), [](XXH3_state_s* state) { XXH3_freeState(state); }) {
  if (!state_) throw std::bad_alloc();
  XXH3_128bits_reset(state_.get());
}

void ContentHash::add(std::string_view data) {
  XXH3_128bits_update(state_.get(), data.data(), data.size());
}

std::string ContentHash::finish() {
  const XXH128_hash_t digest = XXH3_128bits_digest(state_.get());
  return fmt::format("{:016x}{:016x}", digest.high64, digest.low64);
}

std::string sha256_of(std::string_view data) {
  Sha256 hash;
  hash.add(data);
  return hash.finish();
}

std::string content_hash_of(std::string_view data) {
  ContentHash hash;
  hash.add(data);
  return hash.finish();
}

bool is_sha256(std::string_view text) {
  return text.size() == 64 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace envforge
