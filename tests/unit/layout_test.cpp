#include "cli/output/layout.h"

#include <doctest/doctest.h>

#include <random>

namespace envforge::cli {

TEST_CASE("wrapping keeps a command, a version and a unit whole") {
  CHECK(wrap_lines("to go on, run `envforge lock now` here", 24) ==
        "to go on, run\n  `envforge lock now`\n  here");
  CHECK(wrap_lines("it has the cuDNN 9.28.1", 20) == "it has the\n  cuDNN 9.28.1");
  CHECK(wrap_lines("free: about: 512.00 MiB", 20) == "free: about:\n  512.00 MiB");
  CHECK(wrap_lines("source /a/very/long/path/to/activate", 20) == "source /a/very/long/path/to/activate");
  CHECK(wrap_lines("│ ├── one two three four", 20) == "│ ├── one two three\n│ │     four");
  CHECK(wrap_lines("é é é\n\nb\n", 5) == "é é é\n\nb\n");
}

TEST_CASE("a table that is too wide wraps its text, and then moves its last columns down") {
  CHECK(lay_out_table({{"a", "one two three four five six seven eight"}}, "", 30) ==
        "a  one two three four five six\n   seven eight\n");
  CHECK(lay_out_table({{"NAME", "SIZE", "STACK"}, {"demo", "6 GB", "a long stack of many words"}}, "", 24) ==
        "NAME  SIZE\ndemo  6 GB\n  STACK: a long stack of\n    many words\n");
}

TEST_CASE("any table fits, and loses no word") {
  std::mt19937 random(37);
  for (int round = 0; round < 500; ++round) {
    std::vector<Strings> rows(1 + random() % 4, Strings(1 + random() % 7));
    std::size_t count = 0;
    for (Strings& row : rows) {
      for (std::string& cell : row) {
        for (auto left = random() % 9; left > 0; --left, ++count)
          cell += (cell.empty() ? "" : " ") + std::string(1 + random() % 12, 'x');
      }
    }
    const std::size_t columns = 30 + random() % 90;
    const std::string table = lay_out_table(rows, "  ", columns);
    CHECK(words(table).size() == count);
    for (const std::string& line : split(table, '\n')) CHECK(line.size() <= columns);
  }
}

}  // namespace envforge::cli
