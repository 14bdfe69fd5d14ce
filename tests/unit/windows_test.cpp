// What is particular to Windows, and can be tested on any system.
#include "activate/batch.h"
#include "binary/cuda_libraries.h"
#include "site/readers.h"
#include "support.h"

using namespace envforge;

TEST_CASE("paths that Windows would take for something else are known") {
  for (const char* path : {"C:/a.dll", "c:a", "bin/a:stream", "bin\\a", "bin/NUL", "bin/com1.dll", "Aux/a",
                           "bin/a.", "bin /a", "a?b"})
    CHECK_MESSAGE(!fault_on_windows(path).empty(), std::string(path));
  for (const char* path : {"bin/cudart64_12.dll", "null/console.h", "a b/.hidden", "com10.txt", "é/李"})
    CHECK_MESSAGE(fault_on_windows(path).empty(), std::string(path));
}

TEST_CASE("an argument of a Windows program stays one word") {
  CHECK(windows_argument("plain\\path") == "plain\\path");
  CHECK(windows_argument("") == R"("")");
  CHECK(windows_argument(R"(say "hi")") == R"("say \"hi\"")");
  CHECK(windows_argument(R"(a b\)") == R"("a b\\")");
  CHECK(windows_argument(R"(a\"b c\d)") == R"("a\\\"b c\d")");
}

TEST_CASE("a DLL is known by the name that Linux has for it") {
  const StringMap names{
      {"cudart64_110.dll", "libcudart.so.11.0"},  {"CUDART64_12.DLL", "libcudart.so.12"},
      {"cublasLt64_13.dll", "libcublasLt.so.13"}, {"cudnn_ops_infer64_8.dll", "libcudnn_ops_infer.so.8"},
      {"nvrtc64_112_0.dll", "libnvrtc.so.11.2"},  {"nvcuda.dll", "libcuda.so.1"},
      {"libcudart.so.12", "libcudart.so.12"}};
  for (const auto& name : names) CHECK(binary::linux_name(name.first) == name.second);
  CHECK(binary::cuda_major_of("cudart64_101.dll") == 10);
  CHECK((binary::is_toolkit_library("nppc64_12.dll") && !binary::is_toolkit_library("npptools.dll")));
}

TEST_CASE("activation in cmd can be undone, and keeps its values as text") {
  const Environ before{{"PATH", "C:\\Windows"}, {"KEPT", "1"}};
  const Environ inside =
      activate::with_way_back(before, {{"PATH", "D:\\a;C:\\Windows"}, {"KEPT", "1"}, {"NEW", "x"}}, "demo");
  CHECK(inside.at("PROMPT") == "(demo) $P$G");
  CHECK(activate::without_activation(inside) == before);
  CHECK(activate::batch_assignments({{"OLD", "1"}}, {{"A", "1!^%"}}, false) == "A=1!^%\r\nOLD=\r\n");
  CHECK(activate::batch_assignments({}, {{"A", "1!^%"}, {"B", "^"}}, true) == "A=1^!^^%\r\nB=^\r\n");
  CHECK_HAS(test::refusal([] {
              activate::batch_assignments({}, {{"A", "two\nlines"}}, false);
            }),
            "line break");
}

TEST_CASE("the proxy settings of Windows are read in each of their forms") {
  site::Found found;
  site::add_system_proxy(
      {"http=a:1;https=b:2;socks=c:3", "*.lab.test;10.1.*;<local>", "http://lab.test/proxy.pac"}, found);
  Strings values;
  for (const site::Setting& setting : found.settings) values.push_back(setting.value);
  CHECK(values == Strings{"a:1", "b:2", "localhost,127.0.0.1,.lab.test,10.1.0.0/16"});
  CHECK(found.ignored.size() == 1);
  site::add_system_proxy({"other:8080", "", ""}, found);
  CHECK(found.settings.size() == values.size());
}
