// Whatever the bytes, a log gets a verdict, and an imported file is refused or becomes a manifest that reads.
#include "convert/to_manifest.h"
#include "doctor/log_reader.h"
#include "doctor/symptoms.h"
#include "manifest/manifest.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace envforge;
  static const plan::Matrix matrix = plan::builtin_matrix();
  static const doctor::Symptoms symptoms;
  doctor::LogReader reader([](const doctor::Passage& passage) {
    for (const doctor::Match& seen : symptoms.locate(passage.text, symptoms.screen(passage.text))) {
      if (passage.quote(seen.start, seen.end).empty() || passage.line_at(seen.start) == 0) std::abort();
    }
  });
  reader.add({data, size});
  reader.finish();

  convert::ImportedFile foreign;
  try {
    foreign = convert::read_imported_file({data, size}, "fuzz");
  } catch (const Error&) {
    return 0;
  }
  const std::string text = convert::to_manifest(foreign, "fuzz", matrix).manifest;
  if (!text.empty()) manifest::parse_manifest(text, "fuzz.yaml", matrix.vocabulary());
  return 0;
}
