// What the doubles of NVIDIA's libraries share. They compute on the CPU and validate their arguments.
//
// These variables describe the machine. A file of the same name in the folder FAKE_STATE overrides each.
//   FAKE_DRIVER=580.65.06     FAKE_GPUS="NAME:86,NAME:61"     FAKE_MIG=2 (instances on the first GPU)
//   FAKE_WITHHELD=1,2 (the GPUs of other jobs)                FAKE_CUDA=13000 (the driver's own CUDA)
// These describe every GPU, and with a suffix such as FAKE_FREE_1 only the GPU in that slot.
//   FAKE_TOTAL=BYTES          FAKE_FREE=BYTES                 FAKE_HOLDER=PID         FAKE_JOB=PID
//   FAKE_BUSY=PERCENT         FAKE_MEMORY_BUSY=PERCENT        FAKE_WATTS=60 (of 300)  FAKE_THROTTLE=MASK
//   FAKE_LINK=GENERATION,LANES,MOST_GENERATION,MOST_LANES     FAKE_PROCESS_BYTES=none (as on Windows)
//   FAKE_ECC=CORRECTED,UNCORRECTED (for each reading)
//   FAKE_FAULT=CALL:WHAT,...  where CALL is a function or a kernel, and WHAT is a status, abort, kill, hang,
//       slow, sleep-SECONDS, wrong (by 0.1%), very-wrong (by 10%) or flip (one bit of its output)
#pragma once

#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

#include "os/shared_library.h"
#include "smoke/math_api.h"
#include "smoke/precision.h"
#include "util/target.h"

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

inline std::string setting_of(int slot, const std::string& name, const char* fallback = "") {
  return setting((name + "_" + std::to_string(slot)).c_str(), setting(name.c_str(), fallback).c_str());
}

inline std::size_t number_of(int slot, const std::string& name, const char* fallback = "0") {
  return std::stoull(setting_of(slot, name, fallback), nullptr, 0);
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
  bool is_withheld;
};

inline std::vector<Gpu> gpus() {
  std::vector<Gpu> all;
  for (const std::string& each : split(setting("FAKE_GPUS"), ',')) {
    const int slot = static_cast<int>(all.size());
    all.push_back({split(each, ':')[0], std::stoi(split(each, ':')[1]), "GPU-" + std::to_string(slot), slot,
                   std::ranges::count(split(setting("FAKE_WITHHELD"), ','), std::to_string(slot)) > 0});
  }
  return all;
}

inline int mig_instances() {
  return std::stoi(setting("FAKE_MIG", "0"));
}
inline std::size_t total_memory(int slot) {
  return number_of(slot, "FAKE_TOTAL", "4000000000");
}
inline std::size_t free_memory(int slot) {
  return number_of(slot, "FAKE_FREE", std::to_string(total_memory(slot) / 8 * 7).c_str());
}

/// The driver's state, which the other doubles reach as the real ones do: through libcuda.so.1.
class Driver {
 public:
  virtual ~Driver() = default;
  [[nodiscard]] virtual std::vector<Gpu> visible() const = 0;
  virtual void select(int device) = 0;
  /// The slot of the selected GPU, or -1.
  [[nodiscard]] virtual int slot() const = 0;
  virtual void make_context() = 0;
  [[nodiscard]] virtual bool has_context() const = 0;
  virtual void* allocate(std::size_t bytes) = 0;
  /// Where the host keeps the bytes of this device range; null unless it lies in one allocation.
  virtual void* resolve(const void* pointer, std::size_t bytes) = 0;
  /// The slot of the GPU that has this address, or -1.
  [[nodiscard]] virtual int owner_of(const void* pointer) const = 0;

  template <class Value>
  Value* values(const Value* pointer, std::size_t count) {
    return owner_of(pointer) == slot() ? static_cast<Value*>(resolve(pointer, count * sizeof(Value)))
                                       : nullptr;
  }
  float* floats(const void* pointer, std::size_t count) {
    return values(static_cast<const float*>(pointer), count);
  }
};

inline Driver* driver() {
  auto* const entry = envforge::SharedLibrary(envforge::on_windows ? "nvcuda.dll" : "libcuda.so.1")
                          .find<Driver*()>("fake_driver");
  return entry != nullptr ? entry() : nullptr;
}

inline int selected_slot() {
  return driver() != nullptr ? driver()->slot() : -1;
}

inline std::string fault_for(const std::string& call, int slot = selected_slot()) {
  for (const std::string& fault : split(setting_of(slot, "FAKE_FAULT"), ',')) {
    if (fault.starts_with(call + ":")) return fault.substr(call.size() + 1);
  }
  return "";
}

inline int fault(const std::string& call, int slot = selected_slot()) {
  const std::string what = fault_for(call, slot);
  if (what == "abort") std::abort();
  if (what == "kill") std::raise(9);
  if (what == "hang") ::sleep(60);
  if (what.starts_with("sleep-")) ::sleep(std::stoi(what.substr(6)));
  if (what == "slow") ::usleep(100'000);
  return static_cast<int>(std::strtol(what.c_str(), nullptr, 10));
}

/// What a result is multiplied by. `wrong` is off by as little as TF32 would be.
inline float skew(const std::string& call) {
  if (fault_for(call) == "very-wrong") return 1.1F;
  return fault_for(call) == "wrong" ? 1.001F : 1.0F;
}

/// Flips one bit of a call's output, which must have 24 bytes or more, if that fault is played.
inline void maybe_flip(const std::string& call, void* output) {
  if (fault_for(call) == "flip") static_cast<unsigned char*>(output)[22] ^= 0x10U;
}

/// Reads numbers from the GPU's memory. `fraction_bits` is zero for float32. It is empty for a bad address.
inline std::vector<float> read_numbers(const void* pointer, std::size_t count, int fraction_bits) {
  if (fraction_bits == 0) {
    const float* floats = driver()->floats(pointer, count);
    return floats == nullptr ? std::vector<float>() : std::vector(floats, floats + count);
  }
  const std::uint16_t* bits = driver()->values(static_cast<const std::uint16_t*>(pointer), count);
  std::vector<float> numbers;
  for (std::size_t i = 0; bits != nullptr && i < count; ++i)
    numbers.push_back(static_cast<float>(envforge::smoke::from_16_bits(bits[i], fraction_bits)));
  return numbers;
}

/// Drops the bits that TF32 does not have.
inline void truncate_to_tf32(std::vector<float>& numbers) {
  for (float& number : numbers)
    number = std::bit_cast<float>(std::bit_cast<std::uint32_t>(number) & 0xffffe000U);
}

}  // namespace fake

/// Lets one part of cuDNN ask another for its version.
extern "C" int fake_version(std::size_t part) {
  return fake::version(part);
}

// Room for the fatbin headers that the tests write.
#ifdef _WIN32
[[gnu::section(".nv_fatb"), gnu::used]]
#else
[[gnu::section(".nv_fatbin"), gnu::used, gnu::retain]]
#endif
alignas(8) const std::array<char, 2048> fatbin_room{"@fatbin"};
