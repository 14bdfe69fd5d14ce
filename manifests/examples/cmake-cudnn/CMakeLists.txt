cmake_minimum_required(VERSION 3.20)
project(relu LANGUAGES CXX CUDA)

# The environment's variables name the compilers, the toolkit, cuDNN and the architectures.
find_package(CUDAToolkit REQUIRED)
add_executable(relu relu.cu)
target_link_libraries(relu PRIVATE CUDA::cudart "$ENV{CUDNN_LIBRARY}")
install(TARGETS relu)
