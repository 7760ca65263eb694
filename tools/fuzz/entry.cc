// libFuzzer's entry to the parser that LIKENESS_FUZZ names. Its seeds go to the folder `corpus`.

#include <glib.h>

#include <cstdint>
#include <cstdlib>
#include <print>

#include "core/digest.h"
#include "core/files.h"
#include "testing/parsers.h"

namespace {

const likeness::test::Parser* chosen = nullptr;

}  // namespace

// With no parser named, it lists them.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* name = g_getenv("LIKENESS_FUZZ");
  for (const likeness::test::Parser& parser : likeness::test::AllParsers()) {
    if (name == nullptr) std::println("{}", parser.name);
    if (name != nullptr && parser.name == name) chosen = &parser;
  }
  if (chosen == nullptr) std::exit(0);  // NOLINT(concurrency-mt-unsafe)
  std::filesystem::create_directories("corpus");
  for (const std::string& seed : chosen->seeds)
    likeness::WriteFile("corpus/" + likeness::Fingerprint(seed), seed);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const likeness::ScratchFolder kFolder("/dev/shm");
  std::ignore = chosen->Takes({data, data + size}, kFolder.path());
  return 0;
}
