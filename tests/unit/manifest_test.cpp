#include "host/host_file.h"
#include "support.h"

using namespace envforge;
using test::read;

namespace {

std::string meaning(const std::string& body) {
  return manifest::digest(read("name: x\n" + body));
}

}  // namespace

TEST_CASE("versions stay text") {
  const manifest::Request request =
      read("name: x\nframework: tensorflow 2.10\npython: 3.10\ncudnn: 9.10").rows.at(0);
  CHECK(request.framework_version.text() == "2.10");
  CHECK(request.python.text() == "3.10");
  CHECK(request.cudnn.text() == "9.10");
}

TEST_CASE("what people type reads as the clean form does") {
  const std::vector<std::pair<std::string, Strings>> forms{
      {"framework: tensorflow 2.12",
       {"framework: TensorFlow==2.12", "framework: tf 2.12", "Framework: tensorflow-gpu=2.12",
        "framework: tf2.12", "framework: tensorflow-2.12", "framework: tensorflow[and-cuda]==2.12.*",
        "framework: tensorflow v2.12", "framework: tensorflow\u00a02.12"}},
      {"framework: pytorch", {"framework: torch", "framework: PyTorch", "framework: torch latest"}},
      {"framework: pytorch 2.7.1\ncuda: 12.6", {"framework: torch==2.7.1+cu126"}},
      {"cuda: 11.8",
       {"CUDA: v11.8", "cuda: '11.8'", "cuda:\t11.8", "cuda: \u201c11.8\u201d", "cuda: 11.8  # why",
        "cuda: 11.8\n...\n", "cuda: 11.8\n---\n"}},
      {"cuda: 11", {"cuda: 11.x", "cuda: 11.X", "cuda: '11.*'"}},
      {"cudnn: 8.6", {"cuDNN: 8.6", "CUDNN: 8.6"}},
      {"pip: ['numpy>=1.20,<2', rich]",
       {"pip: [rich, numpy>=1.20,<2]", "pip:\n  - rich\n  -\n  - numpy>=1.20,<2"}},
      {"",
       {"python:\ncuda: ~\npip:\nenv:\nmatrix: []\nnotes: ''\nbuild:\ntoolchain: no\njit: Refuse\nsource: "
        "AUTO"}},
  };
  for (const auto& form : forms) {
    for (const std::string& typed : form.second) CHECK_MESSAGE(meaning(typed) == meaning(form.first), typed);
  }
  CHECK(meaning("python: 3.10") != meaning("python: 3.1"));
}

TEST_CASE("any encoding and line ending reads the same") {
  const std::string text = "name: x\r\ncuda: 11.8\r\n";
  std::string little;
  std::string big;
  for (const char c : text) {
    little += {c, '\0'};
    big += {'\0', c};
  }
  for (const std::string& bytes : {text, "\xef\xbb\xbf" + text, "\xff\xfe" + little, "\xfe\xff" + big})
    CHECK(manifest::digest(read(bytes)) == meaning("cuda: 11.8"));
}

TEST_CASE("mistakes get the file, the line and the likely fix") {
  const std::vector<Strings> cases{
      {"pip:\n\t- a", "3", "tab"},
      {"cuda: 11.8\ncuda: 12", "3", "also on line 2"},
      {"cuda: 11.8\nCUDA: 12", "3", "duplicate"},
      {"```", "2", "Markdown"},
      {"cuda:\u00a011.8", "2", "no-break space"},
      {"cuda: 11,8", "2", "with dots: 11.8"},
      {"framwork: jax", "2", "did you mean `framework`"},
      {"tensorflow: 2.12", "2", "framework: tensorflow 2.12"},
      {"framework: tensorflwo", "2", "did you mean `tensorflow`"},
      {"driver: >=520", "2", "quotes"},
      {"cuda: !=12", "2", "quotes"},
      {"cuda:11.8\npython: 3", "2", "space after the colon"},
      {"pip: [gym[atari]]", "2", "brackets in quotes"},
      {"pip: ['--index-url=http://x']", "2", "not a valid package"},
      {"pip: ['a @ ftp://x/a.whl']", "2", "not a valid package"},
      {"pip: [\"a\\n-e .\"]", "2", "not a valid package"},
      {"pip: [requirements.txt]", "2", "not a valid package"},
      {"conda: ['other:x']", "2", "not a valid package"},
      {"env: {'A;rm': 1}", "2", "variable name"},
      {"env: [A=1]", "2", "key: value"},
      {"env: {CUDA_HOME: /x}", "2", "itself"},
      {"components: [ncl]", "2", "`nccl`"},
      {"matrix:\n- {name: y}", "3", "unknown key `name`"},
      {"notes: caf\xe9", "2", "UTF-8"},
      {"---\nname: y", "3", "second document"},
  };
  for (const Strings& each : cases) {
    const std::string said = test::refusal([&] { read("name: x\n" + each[0]); });
    CHECK_HAS(said, "2, m.yaml:" + each[1] + ":");
    CHECK_HAS(said, each[2]);
  }
  CHECK_HAS(test::refusal([] { read(""); }), "`name` is missing");
  CHECK_HAS(test::refusal([] { read("name: ../x"); }), "not a valid name");
  CHECK_HAS(test::refusal([] { read("name: x\nformat: 2"); }), "upgrade envforge");
}

TEST_CASE("nesting and aliases beyond their limits are refused") {
  std::string laughs = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  std::string steps;
  for (int i = 1; i < 30; ++i) {
    laughs += replace_all(replace_all("aN: &aN [*aP, *aP, *aP, *aP, *aP, *aP]\n", "N", std::to_string(i)),
                          "P", std::to_string(i - 1));
    steps += "- ";
  }
  for (const std::string& text :
       {laughs, steps, std::string(900'000, '['), "a: " + std::string(50, '[') + std::string(50, ']')})
    CHECK_HAS(test::refusal([&] { read(text); }), "the YAML ");
  CHECK_HAS(test::refusal([] { read("a: &a [*a]"); }), "alias");
  CHECK_HAS(test::refusal([] { read(","); }), "2, m.yaml:1");
}

TEST_CASE("matrix rows lie over the other keys") {
  const auto rows =
      read("name: x\ncuda: 12\nenv: {A: 1}\nmatrix: [{framework: jax, env: {B: 2}}, {cuda: 13}]").rows;
  REQUIRE(rows.size() == 2);
  CHECK((rows[0].cuda.text() == "12" && rows[0].framework == "jax" && rows[0].env.size() == 2));
  CHECK((rows[1].cuda.text() == "13" && rows[1].framework.empty()));
}

TEST_CASE("GPUs go by their everyday names") {
  const std::map<std::string, int> names{{"NVIDIA GeForce RTX 3090", 86},
                                         {"rtx3090", 86},
                                         {"3090", 86},
                                         {"sm_86", 86},
                                         {"8.6", 86},
                                         {"NVIDIA A100-SXM4-80GB", 80},
                                         {"A10", 86},
                                         {"1080ti", 61},
                                         {"Tesla V100-PCIE-32GB", 70},
                                         {"NVIDIA H100 80GB HBM3", 90},
                                         {"NVIDIA GeForce RTX 3050 Laptop GPU", 86},
                                         {"Quadro RTX 6000", 75},
                                         {"NVIDIA RTX 6000 Ada Generation", 89},
                                         {"A6000", 86},
                                         {"GeForce GTX TITAN X", 52},
                                         {"TITAN X (Pascal)", 61},
                                         {"Tesla K40c", 35},
                                         {"T4", 75},
                                         {"L40S", 89},
                                         {"sm_120", 120},
                                         {"NVIDIA RTX PRO 6000 Blackwell Server Edition", 120}};
  for (const auto& each : names)
    CHECK_MESSAGE(test::matrix().gpus.find(each.first).value_or(host::Gpu()).capability == each.second,
                  each.first);
  for (const char* unknown : {"RTX 6090", "Radeon 7900", "", "RTX", "RTX 4000 Blackwell"})
    CHECK_FALSE(test::matrix().gpus.find(unknown));
}

TEST_CASE("a host file") {
  const host::Host host = host::parse_host("OS: WSL2\ndriver: 535.104.05\ngpus: [RTX 3090, 6.1]",
                                           "lab/node1.yaml", test::matrix().gpus);
  CHECK((host.name == "node1" && host.platform.glibc.text() == "2.28" &&
         host.kind() == "wsl2 535.104.05 61 86"));
  CHECK_HAS(test::refusal([] { host::parse_host("gpus:\n- RTX 3091", "h.yaml", test::matrix().gpus); }),
            "h.yaml:2: unknown GPU");
}
