#include "smoke/cudnn_layers.h"

namespace envforge::smoke {
namespace {

using api::Handle;

constexpr float scale_by_one = 1;
constexpr float scale_by_zero = 0;
constexpr std::size_t workspace_limit = std::size_t{128} << 20U;

using Measure = Call<int(Handle, Handle, Handle, Handle, Handle, int, std::size_t*)>;
using Propose = Call<int(Handle, Handle, Handle, Handle, Handle, int, int*, api::AlgorithmChoice*)>;

/// Keeps `algorithm`, a deterministic one, if cuDNN has it here, and otherwise takes the first that it
/// proposes. Returns the workspace that it needs. `of` are the arguments of both calls, the fourth being the
/// convolution.
std::size_t settle(const api::Cudnn& cudnn, Algorithm& algorithm, const Measure& measure,
                   const Propose& propose, const std::array<Handle, 5>& of) {
  std::size_t bytes = 0;
  const auto usable = [&] {
    cudnn.cudnnSetConvolutionMathType(of[3], algorithm.math);
    return measure.attempt(of[0], of[1], of[2], of[3], of[4], algorithm.id, &bytes) == 0 &&
           bytes <= workspace_limit;
  };
  if (usable()) return bytes;
  const int wanted = algorithm.math;
  // Each of the eight algorithms may be listed once for each math type.
  std::array<api::AlgorithmChoice, 24> choices{};
  int count = 0;
  propose(of[0], of[1], of[2], of[3], of[4], static_cast<int>(choices.size()), &count, choices.data());
  for (int i = 0; i < count; ++i) {
    const api::AlgorithmChoice& choice = choices.at(i);
    // The other math types round the numbers more than this precision's tolerance allows.
    const bool is_exact_enough =
        choice.math == wanted || choice.math == api::default_math || choice.math == api::fma_math;
    algorithm = {choice.algorithm, choice.math};
    if (choice.status == 0 && is_exact_enough && usable()) return bytes;
  }
  throw Failure("no-target", "cuDNN has no algorithm for a 3x3 convolution on this GPU");
}

Handle create_handle(const api::Cudnn& cudnn) {
  Handle handle = nullptr;
  cudnn.cudnnCreate(&handle);
  return handle;
}

}  // namespace

Descriptors::Descriptors(const api::Cudnn& cudnn, const Precision& precision) : math(precision.cudnn_math) {
  const auto describe = [&](Handle& tensor, int n, int c, int edge) {
    cudnn.cudnnCreateTensorDescriptor(&tensor);
    cudnn.cudnnSetTensor4dDescriptor(tensor, api::nchw, precision.cudnn_type, n, c, edge, edge);
  };
  describe(images, batch, channels, side);
  describe(maps, batch, filters, side);
  describe(pooled, batch, filters, side / 2);
  describe(bias, 1, filters, 1);
  describe(scores, batch, classes, 1);
  cudnn.cudnnCreateFilterDescriptor(&filter);
  cudnn.cudnnSetFilter4dDescriptor(filter, precision.cudnn_type, api::nchw, filters, channels, 3, 3);
  cudnn.cudnnCreateConvolutionDescriptor(&convolution);
  cudnn.cudnnSetConvolution2dDescriptor(convolution, 1, 1, 1, 1, 1, 1, api::cross_correlation, api::float32);
  int major = 0;
  cudnn.cudnnGetProperty(0, &major);
  // FMA math turns TF32 off. cuDNN 7 has no TF32, and rejects that value.
  if (major < 8 && math == api::fma_math) math = api::default_math;
  cudnn.cudnnSetConvolutionMathType(convolution, math);
  cudnn.cudnnCreateActivationDescriptor(&activation);
  cudnn.cudnnSetActivationDescriptor(activation, api::relu_mode, api::propagate_nan, 0);
  cudnn.cudnnCreatePoolingDescriptor(&pooling);
  cudnn.cudnnSetPooling2dDescriptor(pooling, api::max_deterministic, api::propagate_nan, 2, 2, 0, 0, 2, 2);

  std::array<int, 4> shape{};
  cudnn.cudnnGetConvolution2dForwardOutputDim(convolution, images, filter, shape.data(), &shape[1], &shape[2],
                                              &shape[3]);
  if (shape != std::array{batch, filters, side, side})
    throw Failure("wrong-result", "cuDNN gives the convolution's output another shape");
}

CudnnLayers::CudnnLayers(const api::Cudnn& cudnn, DeviceMemory& memory, const Precision& precision)
    : cudnn_(cudnn), memory_(memory), handle_(create_handle(cudnn)), shapes_(cudnn, precision) {
  // The plain algorithm never uses tensor cores.
  if (precision.cudnn_math != api::fma_math) forward_.id = api::forward_precomputed_gemm;
  const Descriptors& s = shapes_;
  workspace_size_ = std::max({
      settle(cudnn, forward_, cudnn.cudnnGetConvolutionForwardWorkspaceSize,
             cudnn.cudnnGetConvolutionForwardAlgorithm_v7,
             {handle_, s.images, s.filter, s.convolution, s.maps}),
      settle(cudnn, backward_data_, cudnn.cudnnGetConvolutionBackwardDataWorkspaceSize,
             cudnn.cudnnGetConvolutionBackwardDataAlgorithm_v7,
             {handle_, s.filter, s.maps, s.convolution, s.images}),
      settle(cudnn, backward_filter_, cudnn.cudnnGetConvolutionBackwardFilterWorkspaceSize,
             cudnn.cudnnGetConvolutionBackwardFilterAlgorithm_v7,
             {handle_, s.images, s.maps, s.convolution, s.filter}),
  });
  if (workspace_size_ > 0) workspace_ = memory.allocate(workspace_size_);
}

int CudnnLayers::prepare(const Algorithm& algorithm) const {
  cudnn_.cudnnSetConvolutionMathType(shapes_.convolution, algorithm.math);
  return algorithm.id;
}

void CudnnLayers::convolve(api::In images, api::In filter, api::Out maps) const {
  const Descriptors& s = shapes_;
  cudnn_.cudnnConvolutionForward(handle_, &scale_by_one, s.images, images, s.filter, filter, s.convolution,
                                 prepare(forward_), workspace_, workspace_size_, &scale_by_zero, s.maps,
                                 maps);
}

void CudnnLayers::filter_gradient(api::In images, api::In d_maps, api::Out d_filter) const {
  const Descriptors& s = shapes_;
  cudnn_.cudnnConvolutionBackwardFilter(handle_, &scale_by_one, s.images, images, s.maps, d_maps,
                                        s.convolution, prepare(backward_filter_), workspace_, workspace_size_,
                                        &scale_by_zero, s.filter, d_filter);
}

void CudnnLayers::input_gradient(api::In filter, api::In d_maps, api::Out d_images) const {
  const Descriptors& s = shapes_;
  cudnn_.cudnnConvolutionBackwardData(handle_, &scale_by_one, s.filter, filter, s.maps, d_maps, s.convolution,
                                      prepare(backward_data_), workspace_, workspace_size_, &scale_by_zero,
                                      s.images, d_images);
}

bool CudnnLayers::run(Op op) const {
  const Descriptors& s = shapes_;
  const DeviceMemory& m = memory_;
  switch (op) {
    case Op::conv:
      convolve(m[input], m[conv_w], m[conv_out]);
      cudnn_.cudnnAddTensor(handle_, &scale_by_one, s.bias, m[conv_b], &scale_by_one, s.maps, m[conv_out]);
      return true;
    case Op::relu:
      cudnn_.cudnnActivationForward(handle_, s.activation, &scale_by_one, s.maps, m[conv_out], &scale_by_zero,
                                    s.maps, m[relu_out]);
      return true;
    case Op::pool:
      cudnn_.cudnnPoolingForward(handle_, s.pooling, &scale_by_one, s.maps, m[relu_out], &scale_by_zero,
                                 s.pooled, m[pool_out]);
      return true;
    case Op::softmax:
      cudnn_.cudnnSoftmaxForward(handle_, api::softmax_accurate, api::softmax_instance, &scale_by_one,
                                 s.scores, m[logits], &scale_by_zero, s.scores, m[probabilities]);
      return true;
    case Op::pool_backward:
      cudnn_.cudnnPoolingBackward(handle_, s.pooling, &scale_by_one, s.pooled, m[pool_out], s.pooled,
                                  m[d_pool], s.maps, m[relu_out], &scale_by_zero, s.maps, m[d_relu]);
      return true;
    case Op::relu_backward:
      cudnn_.cudnnActivationBackward(handle_, s.activation, &scale_by_one, s.maps, m[relu_out], s.maps,
                                     m[d_relu], s.maps, m[conv_out], &scale_by_zero, s.maps, m[d_conv]);
      return true;
    case Op::conv_backward_filter:
      filter_gradient(m[input], m[d_conv], m[d_conv_w]);
      cudnn_.cudnnConvolutionBackwardBias(handle_, &scale_by_one, s.maps, m[d_conv], &scale_by_zero, s.bias,
                                          m[d_conv_b]);
      return true;
    case Op::conv_backward_data: input_gradient(m[conv_w], m[d_conv], m[d_input]); return true;
    default: return false;
  }
}

}  // namespace envforge::smoke
