#include "smoke/mixed_layers.h"

#include "smoke/protocol.h"

namespace envforge::smoke {

api::Handle start_cublas(const api::Cublas& cublas, const Precision& precision) {
  step("starting cuBLAS");
  api::Handle handle = nullptr;
  cublas.cublasCreate_v2(&handle);
  int major = 0;
  cublas.cublasGetProperty(0, &major);
  // From CUDA 11 on, it uses them for the 16-bit formats without being asked.
  if (major < 11 && precision.fraction_bits != 0) cublas.cublasSetMathMode(handle, api::blas_tensor_math);
  if (precision.fraction_bits == 0 && precision.cudnn_math == api::tensor_math)
    cublas.cublasSetMathMode(handle, api::blas_tf32_math);
  return handle;
}

MixedLayers::MixedLayers(const Gpu& gpu, const api::Cublas& cublas, const api::Cudnn* cudnn,
                         DeviceMemory& memory, const Precision& precision)
    : gpu_(gpu),
      cublas_(cublas),
      memory_(memory),
      copies_(gpu.cudart),
      precision_(precision),
      handle_(start_cublas(cublas, precision)) {
  try {
    if (cudnn != nullptr) convolutions_.emplace(*cudnn, memory, precision);
  } catch (const Failure& failure) {
    // Not every release of cuDNN has every precision for this layout.
    // cuDNN 9 adds a reason to these names, and envforge judges whether that reason is a fault.
    if (failure.name != "no-target" && !failure.name.starts_with("CUDNN_STATUS_NOT_SUPPORTED") &&
        !failure.name.starts_with("CUDNN_STATUS_BAD_PARAM"))
      throw;
    say({"declined", failure.name, failure.what()});
  }
  if (!convolutions_)
    say({"note", cudnn == nullptr
                     ? "only the dense layer used this precision, as there is no cuDNN"
                     : "only the dense layer used this precision, as this cuDNN has no such convolution"});
}

api::In MixedLayers::lowered(Tensor tensor) const {
  if (precision_.fraction_bits == 0) return memory_[tensor];
  std::vector<std::uint16_t> bits;
  for (const double value : memory_.download(tensor))
    bits.push_back(to_16_bits(value, precision_.fraction_bits));
  gpu_.cudart.cudaMemcpy(copies_[tensor], bits.data(), bits.size() * 2, api::host_to_device);
  return copies_[tensor];
}

std::vector<double> MixedLayers::raised(Tensor tensor) const {
  if (precision_.fraction_bits == 0) return copies_.download(tensor);
  std::vector<double> values;
  for (const std::uint16_t bits :
       gpu_.download(reinterpret_cast<const std::uint16_t*>(copies_[tensor]), size_of(tensor)))
    values.push_back(from_16_bits(bits, precision_.fraction_bits));
  return values;
}

std::vector<double> MixedLayers::multiply(Tensor out, int m, int n, int k, int a_op, Tensor a, int b_op,
                                          Tensor b) const {
  const float one = 1;
  const float zero = 0;
  const int type = precision_.blas_type;
  cublas_.cublasSgemmEx(handle_, a_op, b_op, m, n, k, &one, lowered(a), type, a_op == api::plain ? m : k,
                        lowered(b), type, b_op == api::plain ? k : n, &zero, copies_[out], api::blas_float32,
                        m);
  return copies_.download(out);
}

void MixedLayers::store_with_bias(Tensor out, std::vector<double> values, Tensor bias, int area) const {
  const std::vector<double> added = memory_.download(bias);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] += added[i / area % added.size()];
  memory_.upload(out, values);
}

void MixedLayers::redo(Op op) const {
  if (op == Op::dense) {
    store_with_bias(
        logits, multiply(logits, classes, batch, features, api::transposed, dense_w, api::plain, pool_out),
        dense_b, 1);
  } else if (op == Op::dense_backward) {
    memory_.upload(d_dense_w, multiply(d_dense_w, features, classes, batch, api::plain, pool_out,
                                       api::transposed, d_logits));
    memory_.upload(d_pool,
                   multiply(d_pool, features, batch, classes, api::plain, dense_w, api::plain, d_logits));
  } else if (convolutions_ && op == Op::conv) {
    convolutions_->convolve(lowered(input), lowered(conv_w), copies_[conv_out]);
    store_with_bias(conv_out, raised(conv_out), conv_b, side * side);
  } else if (convolutions_ && op == Op::conv_backward_filter) {
    convolutions_->filter_gradient(lowered(input), lowered(d_conv), copies_[d_conv_w]);
    memory_.upload(d_conv_w, raised(d_conv_w));
  } else if (convolutions_ && op == Op::conv_backward_data) {
    convolutions_->input_gradient(lowered(conv_w), lowered(d_conv), copies_[d_input]);
    memory_.upload(d_input, raised(d_input));
  }
}

}  // namespace envforge::smoke
