#include "smoke/deep.h"

#include <map>

#include "smoke/protocol.h"

namespace envforge::smoke {

void run_deep_part(const Setup& setup, const DeepRequest& request) {
  const std::map<std::string, Precision> precisions{{"fp16", fp16}, {"bf16", bf16}, {"tf32", tf32}};
  const std::map<std::string, void (*)(const Setup&, const DeepRequest&)> tests{
      {"cublas", test_cublas},     {"cufft", test_cufft},    {"cusolver", test_cusolver},
      {"cusparse", test_cusparse}, {"curand", test_curand},  {"nvrtc", test_nvrtc},
      {"memory", test_memory},     {"load", run_load},       {"bandwidth", test_bandwidth},
      {"copies", test_copies},     {"nccl", test_all_reduce}};
  if (precisions.contains(request.part)) return train_in(setup, precisions.at(request.part));
  tests.at(request.part)(setup, request);
}

}  // namespace envforge::smoke
