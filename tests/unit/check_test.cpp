#include <cmath>
#include <numeric>

#include "binary/fatbin.h"
#include "smoke/network.h"
#include "smoke/precision.h"
#include "support.h"

using namespace envforge;

namespace {

template <class Value>
std::string bytes_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string image(std::uint32_t kind, std::uint32_t arch, std::uint32_t flags = 0) {
  return bytes_of(std::array<std::uint32_t, 18>{kind, 64, 8, 0, 0, 0, 0, arch, 0, 0, flags});
}

std::string container(const std::string& images) {
  return bytes_of(std::array<std::uint32_t, 4>{0xBA55ED50, 0x00100001,
                                               static_cast<std::uint32_t>(images.size())}) +
         images;
}

std::string library(const std::string& fatbin) {
  const std::string names("\0.nv_fatbin\0", 12);
  // Each record of ELF is 64 bytes here. The header says that two sections are described from byte 64 on.
  using Record = std::array<std::uint64_t, 8>;
  const Record header{0x02'46'4C'45'7F, 0, 0, 0, 0, 64, 0, 2ULL << 32U};
  const Record names_section{0, 0, 0, 192, names.size()};
  const Record code_section{1, 0, 0, 192 + names.size(), fatbin.size()};
  return bytes_of(header) + bytes_of(names_section) + bytes_of(code_section) + names + fatbin;
}

std::optional<binary::FatbinCounts> counts_in(const std::string& file) {
  const auto read_at = [&](std::uint64_t offset, std::size_t count) {
    if (offset > file.size() || count > file.size() - offset) FAIL("a read outside the file");
    return file.substr(offset, count);
  };
  return binary::read_fatbin(read_at, binary::read_headers(read_at, file.size()));
}

double mean_loss(smoke::Tensors& tensors) {
  for (const smoke::Operation& operation : smoke::training_step()) {
    smoke::compute(operation.op, tensors);
    if (operation.op == smoke::Op::cross_entropy) break;
  }
  return std::accumulate(tensors[smoke::loss].begin(), tensors[smoke::loss].end(), 0.0) / smoke::batch;
}

}  // namespace

TEST_CASE("which code runs on which GPU") {
  const GpuCode code{{{70}, {86}, {90, 'a'}, {100, 'f'}}, {{120}}};
  const std::map<int, std::string_view> expected{{61, "none"},    {75, "native"}, {80, "none"},
                                                 {89, "native"},  {90, "native"}, {91, "none"},
                                                 {103, "native"}, {121, "ptx"},   {130, "ptx"}};
  for (const auto& each : expected) CHECK(name_of(code_support(code, each.first)) == each.second);
}

TEST_CASE("the fatbin reader counts images, and a stray does not count as support") {
  std::string fatbin = container(image(2, 52) + image(8, 75));
  for (int i = 0; i < 30; ++i)
    fatbin +=
        container(image(2, 80) + image(2, 90, 0x100000) + image(1, 120, 0x200000)) + std::string(8, '\0');
  const binary::FatbinCounts counts = counts_in(library(fatbin)).value();
  CHECK((counts.sass.at({52}) == 1 && counts.sass.at({80}) == 30));
  CHECK(arch_list(counts.code().sass) == "8.0 9.0a");
  CHECK(arch_list(counts.code().ptx) == "12.0f");
  CHECK_FALSE(counts_in("not a library"));
}

TEST_CASE("the fatbin reader stays inside a mutated file") {
  const std::string good = library(container(image(2, 80) + image(1, 80)) + container(image(2, 90)));
  std::mt19937 random(7);
  int refused = 0;
  constexpr int rounds = 30'000;
  for (int i = 0; i < rounds; ++i) {
    std::string file = good;
    for (unsigned n = 1 + random() % 4; n > 0; --n) {
      const std::size_t at = random() % (file.size() - 8);
      std::fill_n(&file[at], random() % 2 == 0 ? 1 : 8,
                  random() % 2 == 0 ? '\xff' : static_cast<char>(random()));
    }
    if (random() % 8 == 0) file.resize(random() % file.size());
    refused += counts_in(file) ? 0 : 1;
  }
  CHECK((refused > rounds / 10 && refused < rounds * 9 / 10));
}

TEST_CASE("the CPU reference passes a numerical gradient check") {
  using namespace smoke;
  Tensors analytic = initial_tensors();
  for (const Operation& operation : training_step()) {
    if (operation.op != Op::sgd) compute(operation.op, analytic);
  }
  std::vector<std::pair<Tensor, Tensor>> pairs(parameters.begin(), parameters.end());
  pairs.emplace_back(input, d_input);
  std::mt19937 random(3);
  for (const auto& pair : pairs) {
    for (int sample = 0; sample < 6; ++sample) {
      // Small enough to cross no kink of ReLU or pooling.
      constexpr double nudge = 1e-7;
      const std::size_t i = random() % size_of(pair.first);
      Tensors moved = initial_tensors();
      moved[pair.first][i] += nudge;
      const double above = mean_loss(moved);
      moved[pair.first][i] -= 2 * nudge;
      const double numerical = (above - mean_loss(moved)) / (2 * nudge);
      CHECK(std::abs(numerical - analytic[pair.second][i]) < 2e-8 + 1e-4 * std::abs(numerical));
    }
  }
}

TEST_CASE("the 16-bit formats have the bits of their standards") {
  using namespace smoke;
  for (const auto& each : std::map<double, int>{{0, 0},
                                                {1, 0x3c00},
                                                {-2, 0xc000},
                                                {65504, 0x7bff},
                                                {1.0 / 3, 0x3555},
                                                {0x1p-24, 1},
                                                {2 - 0x1p-12, 0x4000}})
    CHECK(to_16_bits(each.first, 10) == each.second);
  CHECK((to_16_bits(3.140625, 7) == 0x4049 && to_16_bits(-1, 7) == 0xbf80));
  CHECK((std::isnan(from_16_bits(0x7c00, 10)) && std::isnan(from_16_bits(0x7fc0, 7))));
  int changed = 0;
  for (std::uint16_t bits = 0; bits < 0x7c00; ++bits)
    changed += to_16_bits(from_16_bits(bits, 10), 10) == bits && to_16_bits(from_16_bits(bits, 7), 7) == bits
                   ? 0
                   : 1;
  CHECK(changed == 0);
}
