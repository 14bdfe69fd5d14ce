#include "manifest/editor.h"

#include <doctest/doctest.h>

#include "util/error.h"

namespace envforge {

TEST_CASE("an item is added in the list's own style, and taking it out gives the file back") {
  for (const auto& [before, after] : std::vector<std::pair<std::string, std::string>>{
           {"name: a\n\n", "name: a\npip:\n  - six\n\n"},
           {"\xef\xbb\xbfname: a\r\npip: [b]  # c\r\n", "\xef\xbb\xbfname: a\r\npip: [b, six]  # c\r\n"},
           {"pip: []\n", "pip: [six]\n"},
           {"pip: [b>=1,<2, 'c[d]']\n", "pip: [b>=1,<2, 'c[d]', six]\n"},
           {"pip:  # why\nname: a\n", "pip:  # why\n  - six\nname: a\n"},
           {"pip:\n- b  # six\n\n  # next\n- \"c #d\"\n# end\nname: a\n",
            "pip:\n- b  # six\n\n  # next\n- \"c #d\"\n- six\n# end\nname: a\n"},
           {"pip: [\n  b,  # c\n]\n", "pip: [\n  b,  # c\n  six,\n]\n"},
           {"pip: [b,\n      c]\n", "pip: [b,\n      c, six]\n"},
           {"---\nnotes: |\n  pip: [b]\n...\n", "---\nnotes: |\n  pip: [b]\npip:\n  - six\n...\n"},
           {"matrix:\n  - {pip: [b]}\n  - cuda: 12\n    pip:\n      - c\n",
            "matrix:\n  - {pip: [b, six]}\n  - cuda: 12\n    pip:\n      - c\n      - six\n"}}) {
    manifest::Editor editor(before, "m.yaml");
    editor.add_item("pip", "six");
    CHECK(editor.text() == after);
    CHECK(editor.remove_items("pip", [](const std::string& item) { return item == "six"; }));
    CHECK(editor.text() == before);
  }
}

TEST_CASE("taking an item out leaves its neighbours and their comments") {
  for (const auto& [before, after] : std::vector<std::pair<std::string, std::string>>{
           {"pip: [b>=1,<2, c]\n", "pip: [c]\n"},
           {"pip: [a,  # one\n  b, c]\n", "pip: [a,  # one\n  c]\n"},
           {"pip: b  # only\n", "pip: []  # only\n"},
           {"pip:\n  - a\n  - 'b'\n  # - b\n", "pip:\n  - a\n  # - b\n"},
           {"pip: [a]\nmatrix:\n  - pip:\n      - b\n", "pip: [a]\nmatrix:\n  - pip: []\n"}}) {
    manifest::Editor editor(before, "m.yaml");
    CHECK(editor.remove_items("pip", [](const std::string& item) { return item.starts_with('b'); }));
    CHECK(editor.text() == after);
  }
}

TEST_CASE("a layout that cannot be edited is refused") {
  CHECK_THROWS_AS(manifest::Editor("{name: a, pip: [b]}\n", "m.yaml").add_item("pip", "six"), Error);
}

}  // namespace envforge
