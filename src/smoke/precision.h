// The number formats that a network can be trained in.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "smoke/cuda_api.h"

namespace envforge::smoke {

struct Precision {
  int cudnn_type;
  int cudnn_math;
  int blas_type;
  int fraction_bits;  ///< of a 16-bit format; zero for those that are stored as float32
  int first_capability;
  double tolerance;
};

// Float32 errs by about 1e-6. An operation in fp16 or TF32, which both have 10 fraction bits, errs by up to
// 8e-4 in an emulation on the CPU. bf16 has 3 bits fewer.
constexpr Precision fp32{api::float32, api::fma_math, api::blas_float32, 0, 0, 1e-4};
constexpr Precision tf32{api::float32, api::tensor_math, api::blas_float32, 0, 80, 5e-3};
constexpr Precision fp16{api::float16, api::tensor_math, api::blas_float16, 10, 53, 5e-3};
// Every cuDNN that has bf16 uses tensor cores unasked. Asking for them has given NaN (oneDNN, pull request
// 1583).
constexpr Precision bf16{api::bfloat16, api::default_math, api::blas_bfloat16, 7, 80, 4e-2};

/// Rounds to the nearest number of a 16-bit format. `value` must be within its range.
inline std::uint16_t to_16_bits(double value, int fraction_bits) {
  const int bias = (1 << (14 - fraction_bits)) - 1;
  const int exponent = std::max(std::ilogb(value), 1 - bias);
  // The leading one, which is not stored, carries into the exponent.
  const long digits = std::lrint(std::ldexp(std::abs(value), fraction_bits - exponent));
  return static_cast<std::uint16_t>((value < 0 ? 0x8000 : 0) + ((exponent + bias - 1) << fraction_bits) +
                                    digits);
}

/// Infinity becomes NaN too.
inline double from_16_bits(std::uint16_t bits, int fraction_bits) {
  const int bias = (1 << (14 - fraction_bits)) - 1;
  const int field = (bits & 0x7fff) >> fraction_bits;
  if (field == 2 * bias + 1) return NAN;
  const int digits = (bits & ((1 << fraction_bits) - 1)) + (field == 0 ? 0 : 1 << fraction_bits);
  return std::ldexp((bits & 0x8000) != 0 ? -digits : digits, std::max(field, 1) - bias - fraction_bits);
}

}  // namespace envforge::smoke
