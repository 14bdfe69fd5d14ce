// libcuda. It runs the real source of kernels/ on the host, thread by thread.
#include <cmath>
#include <functional>
#include <map>

#include "double.h"

namespace kernels {

struct Index {
  unsigned x;
};
Index blockIdx, blockDim, threadIdx;

#define __global__
#define __device__
#include "kernels/smoke.cu"

}  // namespace kernels

namespace {

using envforge::smoke::api::Handle;

constexpr int invalid_value = 1;
constexpr int invalid_context = 201;
constexpr int no_binary_for_gpu = 209;
constexpr int not_found = 500;
constexpr int illegal_address = 700;

class State : public fake::Driver {
 public:
  [[nodiscard]] std::vector<fake::Gpu> visible() const override {
    std::vector<fake::Gpu> all = fake::gpus();
    if (std::getenv("CUDA_VISIBLE_DEVICES") == nullptr) return all;
    std::vector<fake::Gpu> chosen;
    for (const std::string& item : fake::split(fake::setting("CUDA_VISIBLE_DEVICES"), ',')) {
      for (const fake::Gpu& gpu : all) {
        const bool has_instances = gpu.slot == 0 && fake::mig_instances() > 0;
        if (has_instances ? item.starts_with("MIG-") : item == gpu.uuid || item == std::to_string(gpu.slot))
          chosen.push_back(gpu);
      }
    }
    return chosen;
  }
  void make_context(int device) override { capability = visible().at(device).capability; }
  [[nodiscard]] bool has_context() const override { return capability != 0; }

  // Device addresses are not mapped on the host, so code that confuses the two crashes.
  void* allocate(std::size_t bytes) override {
    if ((used_ += bytes) > fake::free_memory()) return nullptr;
    const std::uintptr_t address = 0x7000'0000'0000'0000 + (blocks_.size() << 32U);
    blocks_[address].assign(bytes, '\x7f');
    return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
  }
  void* resolve(const void* pointer, std::size_t bytes) override {
    const auto block = blocks_.find(reinterpret_cast<std::uintptr_t>(pointer));
    return block != blocks_.end() && bytes <= block->second.size() ? block->second.data() : nullptr;
  }

  int capability = 0;

 private:
  std::map<std::uintptr_t, std::vector<char>> blocks_;
  std::size_t used_ = 0;
};

State& state() {
  static State the_state;
  return the_state;
}

template <class T>
T argument(void**& slots, bool& valid) {
  T value = *static_cast<T*>(*slots++);
  if constexpr (std::is_pointer_v<T>) {
    value = state().floats(value, 1);
    valid = valid && value != nullptr;
  }
  return value;
}

using Kernel = std::function<int(unsigned blocks, unsigned threads, void** arguments)>;

template <class... Parameters>
Kernel on_host(void (*function)(Parameters...)) {
  return [function](unsigned blocks, unsigned threads, void** slots) {
    bool valid = true;
    const std::tuple<Parameters...> arguments{argument<Parameters>(slots, valid)...};
    if (!valid) return illegal_address;
    kernels::blockDim.x = threads;
    for (unsigned i = 0; i < blocks * threads; ++i) {
      kernels::blockIdx.x = i / threads;
      kernels::threadIdx.x = i % threads;
      std::apply(function, arguments);
    }
    return 0;
  };
}

}  // namespace

extern "C" {

fake::Driver* fake_driver() {
  return &state();
}

int cuInit(unsigned /*flags*/) {
  return fake::fault(__func__);
}

int cuGetErrorName(int status, const char** name) {
  *name = status == no_binary_for_gpu
              ? "CUDA_ERROR_NO_BINARY_FOR_GPU"
              : (status == 222 ? "CUDA_ERROR_UNSUPPORTED_PTX_VERSION" : "CUDA_ERROR_INVALID_VALUE");
  return 0;
}

// An image from the NVRTC double is "sm|compute NUMBER SOURCE".
int cuModuleLoadData(Handle* module, const void* image) {
  PLAY_FAULT();
  if (!state().has_context()) return invalid_context;
  std::istringstream text(static_cast<const char*>(image));
  std::string kind;
  int target = 0;
  text >> kind >> target;
  if (target > state().capability ||
      (kind == "sm" && (target / 10 != state().capability / 10 || target == 87)))
    return no_binary_for_gpu;
  *module = new std::string(text.str());
  return 0;
}

int cuModuleGetFunction(Handle* function, Handle module, const char* name) {
#define KERNEL_NAMED(kernel) \
  { #kernel, on_host(kernels::kernel) }
  static std::map<std::string, Kernel> all{KERNEL_NAMED(add_bias),
                                           KERNEL_NAMED(bias_gradient),
                                           KERNEL_NAMED(cross_entropy),
                                           KERNEL_NAMED(sgd),
                                           KERNEL_NAMED(conv_forward),
                                           KERNEL_NAMED(conv_backward_data),
                                           KERNEL_NAMED(conv_backward_filter),
                                           KERNEL_NAMED(relu),
                                           KERNEL_NAMED(pool_forward),
                                           KERNEL_NAMED(pool_backward),
                                           KERNEL_NAMED(softmax)};
  if (!all.contains(name) ||
      static_cast<std::string*>(module)->find(std::string("KERNEL ") + name + "(") == std::string::npos)
    return not_found;
  *function = &all[name];
  return 0;
}

int cuLaunchKernel(Handle function, unsigned blocks, unsigned grid_y, unsigned grid_z, unsigned threads,
                   unsigned block_y, unsigned block_z, unsigned shared, Handle stream, void** arguments,
                   void** extra) {
  PLAY_FAULT();
  if (grid_y * grid_z * block_y * block_z != 1 || blocks == 0 || threads > 1024 || shared != 0 ||
      stream != nullptr || extra != nullptr)
    return invalid_value;
  return (*static_cast<Kernel*>(function))(blocks, threads, arguments);
}
}

ENVFORGE_DRIVER_CALLS(SAME_AS_DECLARED)
