// Recognises NVIDIA's libraries, and the CUDA that a file was built for.
#pragma once

#include "binary/elf.h"

namespace envforge::binary {

/// Gives "libcudart" for libcudart.so.12, and for the copies that wheels rename to libcudart-1a2b3c4d.so.12.
std::string library_stem(std::string_view file_name);
/// Whether a file belongs to the CUDA toolkit or to cuDNN. The driver's do not.
bool is_toolkit_library(const fs::path& file);
/// The same, but with the libraries that NVIDIA releases apart from the toolkit.
bool is_nvidia_library(std::string_view file_name);
bool is_driver_library(std::string_view file_name);

/// The CUDA major version in a library's name. It is zero for the libraries that NVIDIA numbers in another
/// way.
unsigned cuda_major_of(std::string_view file_name);
/// The major version of a CUDA runtime that is linked into the file, or zero if there is none. It is 10 for
/// any older one.
unsigned static_runtime_major(const ReadAt& read, const Elf& elf);

}  // namespace envforge::binary
