#include "manifest/requirement.h"

#include "manifest/editor.h"
#include "manifest/marker.h"
#include "support.h"

namespace envforge::manifest {

TEST_CASE("requirements are read by PEP 508, with pip's further forms") {
  for (const auto& [text, normal] :
       {std::pair<std::string, std::string>{"Typing_Extensions [A , b] ( >= 4 , < 5 )",
                                            "typing-extensions[a,b]>=4,<5"},
        {"a==1.0+cu118;os_name=='posix'", "a==1.0+cu118; os_name=='posix'"},
        {"a@https://x.invalid/a;b.whl ; os_name == 'nt'", "a @ https://x.invalid/a;b.whl ; os_name == 'nt'"},
        {"--editable=.[dev]", "-e .[dev]"},
        {"dist/a-1-py3-none-any.whl", "dist/a-1-py3-none-any.whl"}}) {
    CHECK(parse_requirement(text).value_or(Requirement()).text() == normal);
    CHECK(parse_requirement(normal) == parse_requirement(text));
  }
  for (const char* text : {"", "name = demo", "a b", "a==", "a==latest", "a[b", "a; linux", "a; os == 'nt'",
                           "--pre", "-r a.txt", "requirements.txt", "a @ ftp://x.invalid/a.whl",
                           "git+https://x.invalid/a@--upload-pack=b", "a\n-i b"})
    CHECK_MESSAGE(!parse_requirement(text), std::string(text));
}

TEST_CASE("a marker is true, false, or open until the Python is known") {
  CHECK(marker_holds("sys_platform == 'linux' and 'win' not in sys.platform", {}) == true);
  CHECK(marker_holds("os_name == 'nt' and python_version < '3.9'", {}) == false);
  CHECK(marker_holds("os_name == 'posix' or (python_version < '3.9' and os_name == 'nt')", {}) == true);
  CHECK(!marker_holds("python_version < '3.9'", {}).has_value());
  CHECK(marker_holds("python_version < '3.9'", {{}, Version("3.10")}) == false);
  CHECK(marker_holds("python_full_version == '3.10.*'", {{}, Version("3.10")}) == true);
}

TEST_CASE("a git URL loses its password and keeps its revision") {
  CHECK(redact("git+https://x.invalid/a.git@v1#egg=a") == "git+https://x.invalid/a.git@v1#egg=a");
  CHECK(redact("git+https://me:pass/word@x.invalid/a@feature/b") == "git+https://x.invalid/a@feature/b");
  CHECK(redact("git+https://token@x.invalid:8443/a@v1") == "git+https://x.invalid:8443/a@v1");
  CHECK(redact("git+ssh://git@x.invalid/a@v1") == "git+ssh://git@x.invalid/a@v1");
}

TEST_CASE("the editor keeps comments and line ends") {
  Editor editor("name: a  # ours\r\ncuda: 10.2  # old\r\npip: [ab==1, b==1]  # b==1\r\noverrides:\r\n- c\r\n",
                "file");
  editor.set("cuda", "11.7");
  CHECK(editor.replace_item("pip", "b==1", "b==2"));
  CHECK(!editor.replace_item("pip", "c", "d"));
  editor.add_item("overrides", "e");
  CHECK(editor.text() ==
        "name: a  # ours\r\ncuda: \"11.7\"  # old\r\npip: [ab==1, \"b==2\"]  # b==1\r\noverrides:\r\n- "
        "c\r\n- e\r\n");
  CHECK_THROWS_AS(Editor("{name: a}", "file").set("cuda", "11.7"), Error);
}

}  // namespace envforge::manifest
