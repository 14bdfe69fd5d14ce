#include "manifest/requirement.h"

#include "manifest/editor.h"
#include "manifest/marker.h"
#include "manifest/python_version.h"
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

TEST_CASE("an installed version meets a requirement as PEP 440 has it") {
  const auto meets = [](const std::string& version, const std::string& versions) {
    return is_met_by(parse_requirement("a" + versions).value_or(Requirement()), version);
  };
  const Strings rising{"1.9",     "1.10.dev1",    "1.10a1.dev2", "1.10a1", "1.10b2",
                       "1.10rc1", "1.10.0+cu126", "1.10.post1",  "1.10.1", "1!0.1"};
  for (std::size_t i = 0; i < rising.size(); ++i) {
    for (std::size_t j = 0; j < rising.size(); ++j)
      CHECK_MESSAGE(meets(rising[i], ">=" + split(rising[j], '+')[0]) == (i >= j),
                    (rising[i] + " " + rising[j]));
  }
  for (const char* versions : {"", "<2.31", "==2.30.*", "~=2.28", ">2.30,!=2.30.1", "===2.30.2"})
    CHECK(meets("2.30.2", versions));
  for (const char* versions : {"==2.30", "<=2.30", "~=2.28.0", "!=2.*", "==2.30.2+cpu"})
    CHECK_FALSE(meets("2.30.2", versions));
  CHECK_FALSE(meets("2.31.0rc1", "<2.31"));
  CHECK_FALSE(meets("2.31.post1", ">2.31"));
  CHECK(meets("1.1.1w", ">=1.1.1,<3"));
}

TEST_CASE("a marker is true, false, or open until the Python is known") {
  const manifest::MarkerTarget linux_host{Platform()};
  CHECK(marker_holds("sys_platform == 'linux' and 'win' not in sys.platform", linux_host) == true);
  CHECK(marker_holds("os_name == 'nt' and python_version < '3.9'", linux_host) == false);
  CHECK(marker_holds("os_name == 'posix' or (python_version < '3.9' and os_name == 'nt')", linux_host) ==
        true);
  CHECK(marker_holds("sys_platform == 'win32' and os_name == 'nt'", {Platform::windows()}) == true);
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
