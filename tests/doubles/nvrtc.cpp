#include <algorithm>
#include <cstring>

#include "double.h"

using envforge::smoke::api::Handle;

namespace {

constexpr int invalid_option = 5;

std::vector<int> targets() {
  if (fake::version(0) == 10) return {30, 35, 50, 60, 70, 75};
  return fake::version(0) == 11 ? std::vector{35, 50, 60, 70, 75, 80, 86, 87}
                                : std::vector{50, 60, 61, 70, 75, 80, 86, 89, 90, 100, 120};
}

std::string& text_of(Handle program) {
  return *static_cast<std::string*>(program);
}

int measure(const std::string& text, std::size_t* size) {
  *size = text.size() + 1;
  return 0;
}

int copy(const std::string& text, char* to) {
  std::memcpy(to, text.c_str(), text.size() + 1);
  return 0;
}

}  // namespace

// For CUDA 10 the tests rename the calls that it lacks.
extern "C" {

int nvrtcVersion(int* major, int* minor) {
  *major = fake::version(0);
  *minor = fake::version(1);
  return 0;
}

const char* nvrtcGetErrorString(int status) {
  return status == 7 ? "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE" : "NVRTC_ERROR_COMPILATION";
}

int nvrtcCreateProgram(Handle* program, const char* source, const char* /*name*/, int /*headers*/,
                       const char* const* /*texts*/, const char* const* /*names*/) {
  *program = new std::string(source);
  return 0;
}

int nvrtcCompileProgram(Handle program, int count, const char* const* options) {
  PLAY_FAULT();
  // The real one starts the driver here, to use its cache.
  if (fake::version(0) >= 13 && fake::driver() != nullptr) fake::fault("cuInit");
  const std::string prefix = "--gpu-architecture=";
  if (count != 1 || !std::string(*options).starts_with(prefix)) return invalid_option;
  const auto target = fake::split(*options + prefix.size(), '_');
  if (std::ranges::count(targets(), std::stoi(target.at(1))) == 0 ||
      (target[0] == "sm" && fake::version(0) == 10))
    return invalid_option;
  text_of(program) = target[0] + " " + target[1] + " " + text_of(program);
  return 0;
}

int nvrtcGetProgramLogSize(Handle /*program*/, std::size_t* size) {
  return measure("a played fault", size);
}
int nvrtcGetProgramLog(Handle /*program*/, char* log) {
  return copy("a played fault", log);
}
int nvrtcGetPTXSize(Handle program, std::size_t* size) {
  return measure(text_of(program), size);
}
int nvrtcGetPTX(Handle program, char* ptx) {
  return copy(text_of(program), ptx);
}
int nvrtcGetCUBINSize(Handle program, std::size_t* size) {
  return text_of(program).starts_with("sm") ? measure(text_of(program), size) : invalid_option;
}
int nvrtcGetCUBIN(Handle program, char* cubin) {
  return copy(text_of(program), cubin);
}

int nvrtcGetNumSupportedArchs(int* count) {
  *count = static_cast<int>(targets().size());
  return 0;
}

int nvrtcGetSupportedArchs(int* list) {
  std::ranges::copy(targets(), list);
  return 0;
}
}

ENVFORGE_NVRTC_CALLS(SAME_AS_DECLARED)
