# Run as `cmake -DSOURCE=DIR -DLAYERS=FILE -P Layers.cmake`. It fails if a file under DIR/src breaks a rule of
# docs/contributing.md. FILE is written by CMakeLists.txt, and says which folders each folder may include.
cmake_minimum_required(VERSION 3.20)
include("${LAYERS}")

# Libraries whose headers end in .h, as the system's do.
set(library_headers "^(fmt|yaml-cpp|openssl|curl|isa-l|re2|uriparser|tree_sitter|toml\\+\\+)/|^(archive|archive_entry|lzma|utf8|xxhash)\\.h$")
# The global namespace is where the C library's calls are. std::filesystem's functions are system calls too.
set(system_call "(^|[^A-Za-z0-9_>])::[a-z_0-9]+\\(|fs::(recursive_)?directory_iterator|fs::[a-z_]+\\(|[^_]errno[^_]")
set(not_system_calls "fs::(path|perms)\\(")
# On Windows fs::path is our own class, which lacks these. Only a whole build for Windows would show that.
set(not_on_windows "[.>](lexically_proximate|generic_string|u8string|root_(path|name|directory)|has_(filename|stem|extension|root_path)|is_relative|make_preferred|remove_filename)\\(")
set(processor_names "x86.64|aarch64|arm64|amd64|sbsa|linux-64|win-64")

file(STRINGS "${SOURCE}/manifests/matrix/libraries.yaml" rows REGEX "^ +(- id|module): ")
list(TRANSFORM rows REPLACE ".*: " "")
list(JOIN rows "|" library_names)

set(faults "")
file(GLOB_RECURSE files RELATIVE "${SOURCE}" "${SOURCE}/src/*")
foreach(file IN LISTS files)
  string(REGEX REPLACE "^src/([^/]+).*" "\\1" folder "${file}")
  if(NOT DEFINED may_include_${folder})
    string(APPEND faults "  ${file}: the folder ${folder} is not a layer in CMakeLists.txt\n")
    continue()
  endif()
  file(READ "${SOURCE}/${file}" text)

  string(REGEX MATCHALL "#include \"[^\"]*" includes "${text}")
  list(TRANSFORM includes REPLACE ".*\"" "")
  foreach(header IN LISTS includes)
    string(REGEX REPLACE "/.*" "" other "${header}")
    if(header MATCHES "\\.\\." OR NOT (other IN_LIST may_include_${folder} OR header IN_LIST may_include_${folder}))
      string(APPEND faults "  ${file}: ${folder} may not include ${header}\n")
    endif()
  endforeach()

  if(NOT folder MATCHES "^(os|launcher|smoke)$")
    string(REGEX MATCHALL "#include <[^>]*\\.h>" headers "${text}")
    list(TRANSFORM headers REPLACE ".*<|>" "")
    list(FILTER headers EXCLUDE REGEX "${library_headers}")
    string(REGEX REPLACE "${not_system_calls}" "" code "${text}")
    if(headers)
      string(APPEND faults "  ${file}: only src/os may include the system's header ${headers}\n")
    elseif(code MATCHES "${system_call}")
      string(APPEND faults "  ${file}: only src/os may call the system, as `${CMAKE_MATCH_0}` does\n")
    elseif(code MATCHES "${not_on_windows}")
      string(APPEND faults "  ${file}: src/os/windows/path.h has no ${CMAKE_MATCH_1}\n")
    endif()
  endif()

  string(TOLOWER "${text}" text)
  if(NOT file MATCHES "^src/model/platform\\." AND text MATCHES "${processor_names}")
    string(APPEND faults "  ${file}: only Platform may name the processor ${CMAKE_MATCH_0}\n")
  endif()
  if(text MATCHES "${library_names}")
    string(APPEND faults "  ${file}: what is known of ${CMAKE_MATCH_0} belongs under manifests/\n")
  endif()
endforeach()

if(faults)
  message(FATAL_ERROR "These files break the rules in docs/contributing.md:\n${faults}")
endif()
