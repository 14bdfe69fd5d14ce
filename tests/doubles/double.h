// What the doubles of NVIDIA's libraries share. They compute on the CPU and validate their arguments.
//   FAKE_DRIVER=580.65.06  FAKE_GPUS="NAME:86,NAME:61"  FAKE_MIG=2 (instances on the first GPU)
//   FAKE_FREE=BYTES        FAKE_HOLDER=PID              FAKE_FAULT=CALL:STATUS|abort|hang|wrong
//   FAKE_BUSY=PERCENT      FAKE_JOB=PID                 FAKE_STATE=FOLDER (its files override these)
#pragma once

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

#include "smoke/cuda_api.h"

// Each double must have exactly the signature that envforge declares, which abi_check.cpp holds to NVIDIA's.
#define SAME_AS_DECLARED(name, ...) static_assert(std::is_same_v<decltype(name), __VA_ARGS__>);

// A status for this call from FAKE_FAULT, if there is one.
#define PLAY_FAULT() \
  if (const int played = fake::fault(__func__)) return played

namespace fake {

inline std::string setting(const char* name, const char* fallback = "") {
  if (const char* state = std::getenv("FAKE_STATE")) {
    std::ifstream file(std::string(state) + "/" + name);
    if (std::string line; std::getline(file, line)) return line;
  }
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

inline std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

inline std::string fault_for(const std::string& call) {
  const std::string fault = setting("FAKE_FAULT");
  return fault.starts_with(call + ":") ? fault.substr(call.size() + 1) : "";
}

inline int fault(const std::string& call) {
  const std::string what = fault_for(call);
  if (what == "abort") std::abort();
  if (what == "hang") ::sleep(60);
  return static_cast<int>(std::strtol(what.c_str(), nullptr, 10));
}

/// What a result is multiplied by: off by as little as TF32 would be, when that fault is played.
inline float skew(const std::string& call) {
  return fault_for(call) == "wrong" ? 1.001F : 1.0F;
}

/// The tests write a version over the question marks in each copy of the file.
static int version(std::size_t part) {
  static const volatile char stamp[] = "@version:????????????????";  // NOLINT(modernize-avoid-c-arrays)
  std::string text;
  for (std::size_t i = 9; stamp[i] != '\0'; ++i) text += stamp[i];
  const auto parts = split(text, '.');
  return part < parts.size() ? static_cast<int>(std::strtol(parts[part].c_str(), nullptr, 10)) : 0;
}

struct Gpu {
  std::string name;
  int capability;
  std::string uuid;
  int slot;
};

inline std::vector<Gpu> gpus() {
  std::vector<Gpu> all;
  for (const std::string& each : split(setting("FAKE_GPUS"), ',')) {
    const int slot = static_cast<int>(all.size());
    all.push_back({split(each, ':')[0], std::stoi(split(each, ':')[1]), "GPU-" + std::to_string(slot), slot});
  }
  return all;
}

inline int mig_instances() {
  return std::stoi(setting("FAKE_MIG", "0"));
}
inline std::size_t free_memory() {
  return std::stoull(setting("FAKE_FREE", "3500000000"));
}
constexpr std::size_t total_memory = 4'000'000'000;

/// The driver's state, which the other doubles reach as the real ones do: through libcuda.so.1.
class Driver {
 public:
  virtual ~Driver() = default;
  [[nodiscard]] virtual std::vector<Gpu> visible() const = 0;
  virtual void make_context(int device) = 0;
  [[nodiscard]] virtual bool has_context() const = 0;
  virtual void* allocate(std::size_t bytes) = 0;
  /// Where the host keeps the bytes of this device range; null unless it lies in one allocation.
  virtual void* resolve(const void* pointer, std::size_t bytes) = 0;
  float* floats(const void* pointer, std::size_t count) {
    return static_cast<float*>(resolve(pointer, count * sizeof(float)));
  }
};

inline Driver* driver() {
  void* library = ::dlopen("libcuda.so.1", RTLD_NOW);
  void* entry = library != nullptr ? ::dlsym(library, "fake_driver") : nullptr;
  return entry != nullptr ? reinterpret_cast<Driver* (*)()>(entry)() : nullptr;
}

}  // namespace fake

/// Lets one part of cuDNN ask another for its version.
extern "C" int fake_version(std::size_t part) {
  return fake::version(part);
}

// Room for the fatbin headers that the tests write.
[[gnu::section(".nv_fatbin"), gnu::used, gnu::retain]] alignas(8) const std::array<char, 2048> fatbin_room{
    "@fatbin"};
