if(NOT WIN32)
  find_package(doctest REQUIRED)
endif()

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_library(cpu_reference OBJECT ../src/smoke/network.cpp ../src/smoke/reference.cpp)
target_link_libraries(cpu_reference PRIVATE envforge_options fmt::fmt)
target_compile_options(cpu_reference PRIVATE -O2)  # a test trains with it
add_executable(unit_tests ${unit_sources} $<TARGET_OBJECTS:cpu_reference> ${PROGRAM_RESOURCES})
target_link_libraries(unit_tests PRIVATE envforge_cli envforge_doctor doctest::doctest)
target_compile_definitions(unit_tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_source_files_properties(unit/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_options(unit_tests PRIVATE -O0)  # quicker to compile, and no slower to wait for
add_test(NAME unit COMMAND unit_tests)

# A double gets no soname, so that the tests can install it under any version's name.
add_library(library_loader OBJECT ../src/os/${system}/shared_library.cpp)
set_target_properties(library_loader PROPERTIES POSITION_INDEPENDENT_CODE ON)
if(WIN32)
  set(own_doubles disk_faults_on_windows)
  add_executable(with_dll tools/with_dll.cpp)
  target_link_options(with_dll PRIVATE -municode)
else()
  set(own_doubles device_cgroup disk_faults)
endif()
foreach(name cublas cudart cudnn driver inert math nccl nvml nvrtc ${own_doubles})
  add_library(double_${name} MODULE doubles/${name}.cpp $<TARGET_OBJECTS:library_loader>)
  target_include_directories(double_${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(double_${name} PRIVATE ${CMAKE_DL_LIBS})
  target_compile_options(double_${name} PRIVATE -O3)  # they train on the CPU, in a debug build too
  target_link_options(double_${name} PRIVATE -s $<IF:$<BOOL:${WIN32}>,-Wl$<COMMA>--export-all-symbols,-Wl$<COMMA>-Bsymbolic>)
  set_target_properties(double_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY doubles)
endforeach()

if(WIN32)
  return()
endif()

# Where NVIDIA's headers are present, a wrong signature or constant of ours breaks the build.
find_path(CUDA_HEADERS cuda_runtime_api.h HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
add_library(abi_check OBJECT doubles/abi_check.cpp)
if(CUDA_HEADERS)
  target_include_directories(abi_check SYSTEM PRIVATE "${CUDA_HEADERS}")
endif()

add_executable(fatbin_counts tools/fatbin_counts.cpp)
target_link_libraries(fatbin_counts PRIVATE envforge_binary)

foreach(name archive binary foreign index lock manifest)
  if(ENVFORGE_FUZZ)
    add_executable(fuzz_${name} fuzz/${name}.cpp)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT fuzz/${name}.cpp)  # so that they keep compiling
  endif()
  target_link_libraries(fuzz_${name} PRIVATE $<IF:$<STREQUAL:${name},binary>,envforge_binary,envforge_sync>)
endforeach()
