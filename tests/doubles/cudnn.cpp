// cuDNN 7, 8 or 9, by the version stamped into the file. Shapes come from the descriptors alone.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "double.h"

using namespace envforge::smoke::api;

namespace {

int bad_param() {
  return fake::version(0) >= 9 ? 2000 : 3;
}
int not_supported() {
  return fake::version(0) >= 9 ? 3000 : 9;
}

constexpr std::size_t workspace_bytes = 4096;

enum class Kind { tensor, filter, convolution, activation, pooling };

struct Descriptor {
  Kind kind;
  std::array<int, 4> dims{};  // for a window: padding, stride and size
  bool set = false;
  int math = -1;
  bool uses_tf32 = false;
  int fraction_bits = 0;  ///< zero for float32
  [[nodiscard]] int count() const { return dims[0] * dims[1] * dims[2] * dims[3]; }
};

Descriptor& of(Handle handle) {
  return *static_cast<Descriptor*>(handle);
}
bool is(Handle handle, Kind kind) {
  return of(handle).kind == kind && of(handle).set;
}

int create(Handle* handle, Kind kind) {
  *handle = new Descriptor{kind};
  return 0;
}

int set(Handle handle, Kind kind, bool valid, const std::array<int, 4>& dims) {
  if (!valid || of(handle).kind != kind) return bad_param();
  of(handle) = {kind, dims, true};
  return 0;
}

int set_typed(Handle handle, Kind kind, int format, int type, const std::array<int, 4>& dims) {
  if (const int played = type == bfloat16 ? fake::fault("bf16-descriptor") : 0) return played;
  const bool has_bfloat16 = fake::version(0) * 100 + fake::version(1) >= 801;
  const int status =
      set(handle, kind,
          format == nchw && (type == float32 || type == float16 || (type == bfloat16 && has_bfloat16)), dims);
  of(handle).fraction_bits = type == float32 ? 0 : (type == float16 ? 10 : 7);
  return status;
}

/// Null unless the descriptor is set and the device memory is as large as it says.
float* data(Handle descriptor, const void* pointer) {
  return of(descriptor).set ? fake::driver()->floats(pointer, of(descriptor).count()) : nullptr;
}

using Values = std::vector<float>;

/// An operand of a convolution, in whichever precision it has.
Values operand(Handle descriptor, const void* pointer, Handle conv) {
  Values values = fake::read_numbers(pointer, of(descriptor).count(), of(descriptor).fraction_bits);
  if (of(conv).uses_tf32) fake::truncate_to_tf32(values);
  // The real one has given wrong numbers for bf16 with this math type.
  if (of(descriptor).fraction_bits == 7 && of(conv).math == tensor_math) std::ranges::fill(values, 0.0F);
  return values;
}

const void* token(const Values& values) {
  return values.empty() ? nullptr : values.data();
}

/// out = alpha * result + beta * out, where `compute` adds up the result. `inputs` must all be valid.
int blend(const char* call, std::initializer_list<const void*> inputs, In alpha, In beta, Handle shape,
          Out out, const std::function<void(Values&)>& compute) {
  if (const int played = fake::fault(call)) return played;
  const int bits = of(shape).fraction_bits;
  if (const int played = bits != 0 ? fake::fault("16-bit-convolution") : 0) return played;
  float* target = data(shape, out);
  std::uint16_t* short_target = fake::driver()->values(static_cast<std::uint16_t*>(out), of(shape).count());
  if ((bits == 0 ? target == nullptr : short_target == nullptr) || std::ranges::count(inputs, nullptr) > 0)
    return bad_param();
  Values result(of(shape).count());
  compute(result);
  const float scale = *static_cast<const float*>(alpha) * fake::skew(call);
  const float keep = *static_cast<const float*>(beta);
  if (bits != 0) {
    const float skewed = scale * fake::skew("16-bit-convolution");
    for (std::size_t i = 0; i < result.size(); ++i)
      short_target[i] = envforge::smoke::to_16_bits(skewed * result[i], bits);
    return keep == 0 ? 0 : not_supported();
  }
  for (std::size_t i = 0; i < result.size(); ++i)
    target[i] = scale * result[i] + (keep == 0 ? 0 : keep * target[i]);
  return 0;
}

std::array<int, 4> output_shape(Handle conv, Handle x, Handle w) {
  const auto edge = [&](int axis) {
    return (of(x).dims[axis] + 2 * of(conv).dims[0] - of(w).dims[axis]) / of(conv).dims[1] + 1;
  };
  return {of(x).dims[0], of(w).dims[0], edge(2), edge(3)};
}

bool fits(Handle x, Handle w, Handle conv, Handle y) {
  // Real cuDNN 8 and 9 would use TF32 here unless told not to.
  const bool exact = fake::version(0) < 8 || of(conv).math >= 0;
  return is(x, Kind::tensor) && is(w, Kind::filter) && is(conv, Kind::convolution) && is(y, Kind::tensor) &&
         exact && of(conv).dims[1] == 1 && of(x).dims[1] == of(w).dims[1] &&
         of(y).dims == output_shape(conv, x, w);
}

constexpr int math_with_conversion = 2;

/// FAKE_FAULT=algorithm:N makes algorithm N unavailable. Algorithm 2 exists only for the default math type.
int workspace_for(bool shapes_fit, Handle conv, int algorithm, size_t* bytes) {
  if (!shapes_fit) return bad_param();
  *bytes = workspace_bytes * algorithm;
  if (algorithm == 2 && of(conv).math != default_math) return not_supported();
  return fake::fault_for("algorithm") == std::to_string(algorithm) ? not_supported() : 0;
}

int propose(bool shapes_fit, int wanted, int* returned, AlgorithmChoice* choices) {
  if (!shapes_fit || wanted < 3) return bad_param();
  choices[0] = {5, not_supported(), 0, 0, 0, 0, {}};
  choices[1] = {3, 0, 0, workspace_bytes * 3, 0, math_with_conversion, {}};
  choices[2] = {2, 0, 0, workspace_bytes * 2, 0, default_math, {}};
  *returned = 3;
  return 0;
}

/// A token for blend() that is null unless the convolution may run.
const void* usable(Handle x, Handle w, Handle conv, Handle y, int algorithm, Out workspace, size_t size) {
  size_t needed = 0;
  const bool ok = algorithm != 3 && workspace_for(fits(x, w, conv, y), conv, algorithm, &needed) == 0 &&
                  size >= needed && (needed == 0 || fake::driver()->resolve(workspace, size) != nullptr);
  return ok ? conv : nullptr;
}

/// Calls `visit(input, weight, output, length)` for each stretch of a row that one weight multiplies.
/// Going by rows lets the compiler use vector instructions, and most tests wait for this loop.
template <class Visit>
void for_each_stretch(Handle x, Handle w, Handle conv, Handle y, const Visit& visit) {
  const auto [images, planes, height, width] = of(x).dims;
  const auto [filters, depth, rows, columns] = of(w).dims;
  const auto [unused, maps, out_height, out_width] = of(y).dims;
  const int padding = of(conv).dims[0];
  for (int image = 0; image < images; ++image) {
    for (int weight = 0; weight < of(w).count(); ++weight) {
      const int right = weight % columns - padding;
      const int down = weight / columns % rows - padding;
      const int plane = image * planes + weight / (rows * columns) % depth;
      const int map = image * maps + weight / (rows * columns * depth);
      const int first = std::max(0, -right);
      for (int row = std::max(0, -down); row < std::min(out_height, height - down); ++row)
        visit((plane * height + row + down) * width + first + right, weight,
              (map * out_height + row) * out_width + first, std::min(out_width, width - right) - first);
    }
  }
}

void add_multiple(float* sums, const float* values, float factor, int length) {
  for (int i = 0; i < length; ++i) sums[i] += values[i] * factor;
}

/// Ties go to the last position, and in the reference to the first: the comparison must allow both.
int peak_of(int out, const float* in, Handle pooling, Handle x, Handle y) {
  const auto [unused, stride, size, ignored] = of(pooling).dims;
  const int width = of(x).dims[3];
  const int corner =
      (out / (of(y).dims[2] * of(y).dims[3]) * of(x).dims[2] + out / of(y).dims[3] % of(y).dims[2] * stride) *
          width +
      out % of(y).dims[3] * stride;
  int peak = corner;
  for (int i = 0; i < size * size; ++i) {
    if (in[corner + i / size * width + i % size] >= in[peak]) peak = corner + i / size * width + i % size;
  }
  return peak;
}

const void* pools(Handle pooling, Handle x, Handle y) {
  return is(pooling, Kind::pooling) && of(y).dims[2] * of(pooling).dims[1] == of(x).dims[2] ? pooling
                                                                                            : nullptr;
}
const void* same_shape(Handle a, Handle b) {
  return of(a).dims == of(b).dims ? a : nullptr;
}
const void* is_bias_of(Handle bias, Handle y) {
  return of(bias).dims == std::array{1, of(y).dims[1], 1, 1} ? bias : nullptr;
}
int channel_of(int index, Handle y) {
  return index / (of(y).dims[2] * of(y).dims[3]) % of(y).dims[1];
}

/// As the real one does, this finds a part by name, wherever the loader leads. cuDNN 9 tries its whole
/// version first.
int check_part(const std::string& part) {
  const std::string major = std::to_string(fake::version(0));
  const std::string name =
      envforge::on_windows ? "cudnn_" + part + "64_" + major + ".dll" : "libcudnn_" + part + ".so." + major;
  envforge::SharedLibrary library;
  if (fake::version(0) >= 9)
    library = envforge::SharedLibrary(name + "." + std::to_string(fake::version(1)) + "." +
                                      std::to_string(fake::version(2)));
  if (!library) library = envforge::SharedLibrary(name);
  auto* const version = library.find<int(std::size_t)>("fake_version");
  if (version != nullptr && version(1) == fake::version(1)) return 0;
  if (fake::version(0) >= 9) return version == nullptr ? 3009 : 1002;
  std::fprintf(stderr, "Could not load library %s\n", library.error().c_str());
  std::abort();
}

}  // namespace

extern "C" {

int cudnnGetProperty(int part, int* value) {
  *value = fake::version(part);
  return 0;
}

// The fourth part of the stamp is the CUDA that it was built for.
size_t cudnnGetCudartVersion() {
  return fake::version(3);
}

const char* cudnnGetErrorString(int status) {
  if (status == 1002) return "CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH";
  if (status == 3009) return "CUDNN_STATUS_NOT_SUPPORTED_SUBLIBRARY_UNAVAILABLE";
  if (status == 2008) return "CUDNN_STATUS_BAD_PARAM_SHAPE_MISMATCH";
  if (status == 3004) return "CUDNN_STATUS_NOT_SUPPORTED_LAYOUT";
  if (status == 3005) return "CUDNN_STATUS_NOT_SUPPORTED_INCOMPATIBLE_CUDA_DRIVER";
  if (status == not_supported()) return "CUDNN_STATUS_NOT_SUPPORTED";
  if (status == 6 || status == 3007) return "CUDNN_STATUS_ARCH_MISMATCH";
  return status == 4 || status == 4000 ? "CUDNN_STATUS_INTERNAL_ERROR" : "CUDNN_STATUS_BAD_PARAM";
}

int cudnnOpsVersionCheck() {
  return check_part("ops");
}
int cudnnCnnVersionCheck() {
  return check_part("cnn");
}
int cudnnOpsInferVersionCheck() {
  return check_part("ops_infer");
}
int cudnnCnnTrainVersionCheck() {
  return check_part("cnn_train");
}

int cudnnCreate(Handle* handle) {
  PLAY_FAULT();
  *handle = fake::driver();
  return fake::driver() != nullptr && fake::driver()->has_context() ? 0 : 1;
}

int cudnnCreateTensorDescriptor(Handle* d) {
  return create(d, Kind::tensor);
}
int cudnnCreateFilterDescriptor(Handle* d) {
  return create(d, Kind::filter);
}
int cudnnCreateConvolutionDescriptor(Handle* d) {
  return create(d, Kind::convolution);
}
int cudnnCreateActivationDescriptor(Handle* d) {
  return create(d, Kind::activation);
}
int cudnnCreatePoolingDescriptor(Handle* d) {
  return create(d, Kind::pooling);
}

int cudnnSetTensor4dDescriptor(Handle d, int format, int type, int n, int c, int h, int w) {
  return set_typed(d, Kind::tensor, format, type, {n, c, h, w});
}
int cudnnSetFilter4dDescriptor(Handle d, int type, int format, int k, int c, int h, int w) {
  return set_typed(d, Kind::filter, format, type, {k, c, h, w});
}
int cudnnSetActivationDescriptor(Handle d, int mode, int nan, double /*ceiling*/) {
  return set(d, Kind::activation, mode == 1 && nan <= 1, {});
}

int cudnnSetConvolution2dDescriptor(Handle d, int pad_h, int pad_w, int stride_h, int stride_w, int dilate_h,
                                    int dilate_w, int mode, int type) {
  return set(d, Kind::convolution,
             pad_h == pad_w && stride_h == stride_w && dilate_h * dilate_w == 1 && mode == 1 && type == 0,
             {pad_h, stride_h});
}

int cudnnSetPooling2dDescriptor(Handle d, int mode, int nan, int h, int w, int pad_h, int pad_w, int stride_h,
                                int stride_w) {
  return set(d, Kind::pooling, mode == 3 && nan <= 1 && h == w && pad_h + pad_w == 0 && stride_h == stride_w,
             {0, stride_h, h});
}

int cudnnSetConvolutionMathType(Handle d, int math) {
  of(d).math = math;
  of(d).uses_tf32 = math == tensor_math && fake::setting("NVIDIA_TF32_OVERRIDE") != "0";
  return fake::version(0) < 8 && math == 3 ? bad_param() : 0;
}

int cudnnGetConvolution2dForwardOutputDim(Handle conv, Handle x, Handle w, int* n, int* c, int* h,
                                          int* width) {
  std::tie(*n, *c, *h, *width) = std::tuple_cat(output_shape(conv, x, w));
  return 0;
}

int cudnnGetConvolutionForwardAlgorithm_v7(Handle /*h*/, Handle x, Handle w, Handle c, Handle y, int n,
                                           int* got, AlgorithmChoice* list) {
  return propose(fits(x, w, c, y), n, got, list);
}
int cudnnGetConvolutionBackwardDataAlgorithm_v7(Handle /*h*/, Handle w, Handle y, Handle c, Handle x, int n,
                                                int* got, AlgorithmChoice* list) {
  return propose(fits(x, w, c, y), n, got, list);
}
int cudnnGetConvolutionBackwardFilterAlgorithm_v7(Handle /*h*/, Handle x, Handle y, Handle c, Handle w, int n,
                                                  int* got, AlgorithmChoice* list) {
  return propose(fits(x, w, c, y), n, got, list);
}
int cudnnGetConvolutionForwardWorkspaceSize(Handle /*h*/, Handle x, Handle w, Handle c, Handle y,
                                            int algorithm, size_t* bytes) {
  return workspace_for(fits(x, w, c, y), c, algorithm, bytes);
}
int cudnnGetConvolutionBackwardDataWorkspaceSize(Handle /*h*/, Handle w, Handle y, Handle c, Handle x,
                                                 int algorithm, size_t* bytes) {
  return workspace_for(fits(x, w, c, y), c, algorithm, bytes);
}
int cudnnGetConvolutionBackwardFilterWorkspaceSize(Handle /*h*/, Handle x, Handle y, Handle c, Handle w,
                                                   int algorithm, size_t* bytes) {
  return workspace_for(fits(x, w, c, y), c, algorithm, bytes);
}

int cudnnConvolutionForward(Handle h, In alpha, Handle xd, In x, Handle wd, In w, Handle c, int algorithm,
                            Out space, size_t size, In beta, Handle yd, Out y) {
  const Values in = operand(xd, x, c);
  const Values weights = operand(wd, w, c);
  return blend(__func__, {h, token(in), token(weights), usable(xd, wd, c, yd, algorithm, space, size)}, alpha,
               beta, yd, y, [&](Values& out) {
                 for_each_stretch(xd, wd, c, yd, [&](int i, int k, int o, int n) {
                   add_multiple(&out[o], &in[i], weights[k], n);
                 });
               });
}

int cudnnConvolutionBackwardData(Handle h, In alpha, Handle wd, In w, Handle yd, In dy, Handle c,
                                 int algorithm, Out space, size_t size, In beta, Handle xd, Out dx) {
  const Values gradient = operand(yd, dy, c);
  const Values weights = operand(wd, w, c);
  return blend(__func__, {h, token(gradient), token(weights), usable(xd, wd, c, yd, algorithm, space, size)},
               alpha, beta, xd, dx, [&](Values& out) {
                 for_each_stretch(xd, wd, c, yd, [&](int i, int k, int o, int n) {
                   add_multiple(&out[i], &gradient[o], weights[k], n);
                 });
               });
}

int cudnnConvolutionBackwardFilter(Handle h, In alpha, Handle xd, In x, Handle yd, In dy, Handle c,
                                   int algorithm, Out space, size_t size, In beta, Handle wd, Out dw) {
  const Values in = operand(xd, x, c);
  const Values gradient = operand(yd, dy, c);
  return blend(__func__, {h, token(in), token(gradient), usable(xd, wd, c, yd, algorithm, space, size)},
               alpha, beta, wd, dw, [&](Values& out) {
                 for_each_stretch(xd, wd, c, yd, [&](int i, int k, int o, int n) {
                   out[k] += std::transform_reduce(&in[i], &in[i] + n, &gradient[o], 0.0F);
                 });
               });
}

int cudnnAddTensor(Handle h, In alpha, Handle bd, In b, In beta, Handle yd, Out y) {
  const float* bias = data(bd, b);
  return blend(__func__, {h, bias, is_bias_of(bd, yd)}, alpha, beta, yd, y, [&](Values& out) {
    for (int i = 0; i < of(yd).count(); ++i) out[i] = bias[channel_of(i, yd)];
  });
}

int cudnnConvolutionBackwardBias(Handle h, In alpha, Handle yd, In dy, In beta, Handle bd, Out db) {
  const float* gradient = data(yd, dy);
  return blend(__func__, {h, gradient, is_bias_of(bd, yd)}, alpha, beta, bd, db, [&](Values& out) {
    for (int i = 0; i < of(yd).count(); ++i) out[channel_of(i, yd)] += gradient[i];
  });
}

int cudnnActivationForward(Handle h, Handle a, In alpha, Handle xd, In x, In beta, Handle yd, Out y) {
  const float* in = data(xd, x);
  return blend(__func__, {h, in, is(a, Kind::activation) ? same_shape(xd, yd) : nullptr}, alpha, beta, yd, y,
               [&](Values& out) {
                 for (int i = 0; i < of(yd).count(); ++i) out[i] = std::max(in[i], 0.0F);
               });
}

int cudnnActivationBackward(Handle h, Handle a, In alpha, Handle yd, In y, Handle dyd, In dy, Handle xd, In x,
                            In beta, Handle dxd, Out dx) {
  const float* result = data(yd, y);
  const float* gradient = data(dyd, dy);
  const float* in = data(xd, x);
  return blend(__func__, {h, result, gradient, in, is(a, Kind::activation) ? same_shape(yd, dxd) : nullptr},
               alpha, beta, dxd, dx, [&](Values& out) {
                 for (int i = 0; i < of(yd).count(); ++i)
                   out[i] = result[i] > 0 && result[i] == in[i] ? gradient[i] : 0;
               });
}

int cudnnPoolingForward(Handle h, Handle p, In alpha, Handle xd, In x, In beta, Handle yd, Out y) {
  const float* in = data(xd, x);
  return blend(__func__, {h, in, pools(p, xd, yd)}, alpha, beta, yd, y, [&](Values& out) {
    for (int i = 0; i < of(yd).count(); ++i) out[i] = in[peak_of(i, in, p, xd, yd)];
  });
}

int cudnnPoolingBackward(Handle h, Handle p, In alpha, Handle yd, In y, Handle dyd, In dy, Handle xd, In x,
                         In beta, Handle dxd, Out dx) {
  const float* result = data(yd, y);
  const float* gradient = data(dyd, dy);
  const float* in = data(xd, x);
  return blend(__func__, {h, result, gradient, in, pools(p, xd, yd), same_shape(xd, dxd)}, alpha, beta, dxd,
               dx, [&](Values& out) {
                 for (int i = 0; i < of(yd).count(); ++i) {
                   const int peak = peak_of(i, in, p, xd, yd);
                   if (in[peak] == result[i]) out[peak] += gradient[i];
                 }
               });
}

int cudnnSoftmaxForward(Handle h, int algorithm, int mode, In alpha, Handle xd, In x, In beta, Handle yd,
                        Out y) {
  const float* in = data(xd, x);
  return blend(__func__, {h, in, algorithm == 1 && mode == 0 ? same_shape(xd, yd) : nullptr}, alpha, beta, yd,
               y, [&](Values& out) {
                 const int width = of(xd).count() / of(xd).dims[0];
                 Values sums(of(xd).dims[0]);
                 for (int i = 0; i < of(xd).count(); ++i) sums[i / width] += std::exp(in[i]);
                 for (int i = 0; i < of(xd).count(); ++i) out[i] = std::exp(in[i]) / sums[i / width];
               });
}
}

ENVFORGE_CUDNN_CALLS(SAME_AS_DECLARED)
