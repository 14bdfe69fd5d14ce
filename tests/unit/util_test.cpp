#include "os/process.h"
#include "os/thread_pool.h"
#include "support.h"
#include "util/encoding.h"

using namespace envforge;

TEST_CASE("versions are dotted integers") {
  CHECK(Version("2.10") > Version("2.9"));
  CHECK(Version("570.124.06") > Version("570.26"));
  CHECK(Version("535.104.05").text() == "535.104.05");
  CHECK(Version::leading("2.15.0.post1").text() == "2.15.0");
  for (const char* bad : {"", "1.", ".1", "1..2", "-1", "1e3", "999999999999"})
    CHECK_FALSE(Version::parse(bad));
}

TEST_CASE("a short version stands for its longer forms in every clause") {
  const std::vector<std::tuple<const char*, const char*, const char*>> cases{
      {"12.3", "12.3.2", "12.30"},      {"2.1", "2.1.4", "2.10"}, {"11.x", "11.8", "12.0"},
      {"<=2.8", "2.8.4", "2.9"},        {">2.8", "2.9", "2.8.4"}, {">=2.4,<2.8", "2.7.9", "2.8.0"},
      {">= 2.4 < 2.8", "2.4", "2.3.4"}, {"~=2.4", "2.9", "3.0"},  {"!=9.10", "9.1", "9.10.2"},
      {"525+", "580.1", "520"}};
  for (const auto& [text, inside, outside] : cases) {
    const VersionSpec spec = VersionSpec::parse(text).value();
    CHECK(spec.admits(Version(inside)));
    CHECK_FALSE(spec.admits(Version(outside)));
  }
  for (const char* bad : {"11,8", "11 8", ">=", "newest", "1.2.x.3"}) CHECK_FALSE(VersionSpec::parse(bad));
}

TEST_CASE("credentials are taken out of URLs") {
  CHECK(redact("see https://u:p@ss/w@host/a?token=1 now") == "see https://host/a now");
  CHECK(redact("http://host/t/secret/conda-forge") == "http://host/t/***/conda-forge");
  CHECK(redact("/a/folder@2") == "/a/folder@2");
}

TEST_CASE("any text survives quoting for the shell and for YAML") {
  const Strings pieces{"a", " ",    "'", "\"", "$", "`",  "\\", "\n", "!", "#",   ": ",
                       "é", "null", "{", "*",  "-", "\t", "~",  "=",  ",", "1.10"};
  std::mt19937 random(1);
  Strings texts;
  std::string script = "printf '%s\\001'";
  for (int i = 0; i < 300; ++i) {
    std::string text;
    for (unsigned n = random() % 6; n > 0; --n) text += test::any_of(pieces, random);
    CHECK(yaml::parse("k: {v: " + yaml::quote(text) + "}", "f")["k"]["v"].value == text);
    script += " " + shell_quote(text);
    texts.push_back(text);
  }
  if (!on_windows) CHECK(run({{"/bin/sh", "-c", script}, {}}).out == join(texts, "\001") + "\001");
}

TEST_CASE("a child's end is reported") {
  if (on_windows) {
    CHECK(run({{find_program("cmd", current_environ()), "/c", "exit", "3"}, {}}).status == 3);
  } else {
    CHECK(run({{"/bin/sh", "-c", "exit 3"}, {}}).status == 3);
    CHECK(run({{"/bin/sh", "-c", "kill -ABRT $$"}, {}}).exit_description() == "signal 6 (Aborted)");
  }
  CHECK_HAS(run({{"/no/such/program"}, {}}).err, "cannot execute");
}

TEST_CASE("the first failure among parallel jobs is the one reported") {
  CHECK_HAS(test::refusal([] {
              ThreadPool pool(3);
              pool.for_each(4, [&](std::size_t i) {
                while (i != 2 && !pool.stopping()) {
                }
                throw failure(std::to_string(i), "");
              });
            }),
            "1, 2 |");
}

TEST_CASE("jobs of a pool can share their own work with it, even when it has no free thread") {
  for (const unsigned threads : {1U, 4U}) {
    ThreadPool pool(threads);
    std::atomic<std::size_t> sum = 0;
    for (int job = 0; job < 20; ++job)
      pool.start([&] { pool.for_each(50, [&](std::size_t i) { sum += i; }); });
    pool.wait();
    CHECK(sum == 20 * 49 * 50 / 2);
  }
}

TEST_CASE("work that a failed background job has cut short reports that job's error") {
  ThreadPool pool(1);
  pool.start([] { throw failure("the real cause", ""); });
  while (!pool.stopping()) {
  }
  CHECK_HAS(test::refusal([&] { pool.for_each(1, [](std::size_t) {}); }), "the real cause");
  CHECK_HAS(test::refusal([&] { pool.wait(); }), "the real cause");
}

TEST_CASE("bytes that are not text are refused with their line") {
  CHECK(decode_text(std::string("\xff\xfe\x3d\xd8\x00\xde\r\0\n\0", 10), "f") == "\U0001f600\n");
  CHECK_HAS(test::refusal([] { decode_text("a\ncaf\xe9\n", "f"); }), "f:2: this is not UTF-8");
  CHECK_HAS(test::refusal([] { decode_text(std::string("a\0\n\0", 4), "f"); }), "save the file as UTF-8");
  CHECK_HAS(test::refusal([] { decode_text(std::string("\xff\xfe\n\0\x3d\xd8", 6), "f"); }), "f:2:");
}
