// The build runs this on each YAML file that envforge embeds: table_packer INPUT OUTPUT.
#include <fstream>
#include <iostream>
#include <sstream>

#include "util/yaml_tables.h"

int main(int argc, char** argv) try {
  const envforge::Strings paths(argv + 1, argv + argc);
  std::ostringstream text;
  text << std::ifstream(paths.at(0), std::ios::binary).rdbuf();
  const std::string bytes = envforge::yaml::pack(envforge::yaml::parse(text.str(), paths.at(0)));
  std::ofstream output(paths.at(1), std::ios::binary);
  return (output << bytes).flush() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
