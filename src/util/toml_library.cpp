// The one copy of toml++ in the program. CMakeLists.txt has its options.
#define TOML_IMPLEMENTATION
#include <toml++/toml.h>
