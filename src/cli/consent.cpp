#include "cli/consent.h"

#include "home/home.h"

namespace envforge::cli {

build::Consent consent_from(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  const auto ask = [&terminal](const build::Deeds& deeds) {
    return terminal.confirm("This would run code with your rights:\n  " + join(deeds, "\n  ") +
                            "\nAllow it, now and later?");
  };
  return {Home(env).consents(), arguments.has("--allow-build"), ask};
}

}  // namespace envforge::cli
