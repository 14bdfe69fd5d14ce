// A lock that is accepted names only contained paths, and survives being written and read again.
#include "lock/lock.h"

#include "store/store.h"
#include "util/error.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace envforge;
  lock::Lock lock;
  try {
    lock = lock::parse_lock({data, size}, "fuzz.lock");
  } catch (const Error&) {
    return 0;
  }
  for (const lock::Entry& entry : lock.entries) {
    for (const Package& package : entry.cuda) {
      if (!is_contained_path(package.mirror_path()) || contains(store::key_of(package), "/")) std::abort();
    }
  }
  const std::string text = lock::format_lock(lock);
  if (lock::format_lock(lock::parse_lock(text, "again.lock")) != text) std::abort();
  return 0;
}
