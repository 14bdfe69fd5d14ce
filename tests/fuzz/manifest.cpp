// Whatever the bytes, a manifest is refused with an Error or can be planned.
#include "plan/planner.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace envforge;
  static const plan::Matrix matrix = plan::builtin_matrix();
  try {
    manifest::Manifest manifest = manifest::parse_manifest({data, size}, "fuzz.yaml", matrix.vocabulary());
    if (!manifest::is_valid_name(manifest.name) || manifest::digest(manifest).empty()) std::abort();
    manifest.rows.resize(1);
    // Planning costs a hundred times what parsing does, so only some inputs go on to it.
    if (size % 16 == 0)
      plan::make_plan(matrix, manifest, {{"fuzz", false, Version("550.54.15"), Platform(), {{"", 86}}}});
  } catch (const Error&) {
  }
  return 0;
}
