# Builds tree-sitter with its grammar for Python. Debian has no package of the grammar, so pip fetches both from
# PyPI. For a build with no network, put the two archives into PARSER_ARCHIVES beforehand.
enable_language(C)
set(PARSER_ARCHIVES "${PROJECT_SOURCE_DIR}/build/archives" CACHE PATH "The folder with tree-sitter's source archives")
set(parser_sources "${PROJECT_BINARY_DIR}/parser")

function(envforge_unpack package version folder sha256)
  set(archive "${PARSER_ARCHIVES}/${folder}.tar.gz")
  if(NOT EXISTS "${archive}")
    find_program(PYTHON_FOR_PIP python3 REQUIRED)
    file(WRITE "${parser_sources}/${package}.txt" "${package}==${version} --hash=sha256:${sha256}\n")
    execute_process(COMMAND "${PYTHON_FOR_PIP}" -m pip download --quiet --no-deps --no-binary ${package}
      --dest "${PARSER_ARCHIVES}" --requirement "${parser_sources}/${package}.txt" COMMAND_ERROR_IS_FATAL ANY)
  endif()
  file(SHA256 "${archive}" found)
  if(NOT found STREQUAL sha256)
    message(FATAL_ERROR "${archive} is damaged. Delete it, and configure again.")
  endif()
  if(NOT EXISTS "${parser_sources}/${folder}")
    file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${parser_sources}")
  endif()
  set(${package} "${parser_sources}/${folder}" PARENT_SCOPE)
  file(COPY "${parser_sources}/${folder}/LICENSE" DESTINATION "${parser_sources}/licenses/${package}")
endfunction()

envforge_unpack(tree-sitter 0.24.0 tree-sitter-0.24.0 abd95af65ca2f4f7eca356343391ed669e764f37748b5352946f00f7fc78e734)
envforge_unpack(tree-sitter-python 0.23.6 tree_sitter_python-0.23.6 354bfa0a2f9217431764a631516f85173e9711af2c13dbd796a8815acfe505d9)

set(core "${tree-sitter}/tree_sitter/core/lib")
# The grammar's archive lacks these headers.
file(COPY "${core}/src/alloc.h" "${core}/src/array.h" "${core}/src/parser.h" "${core}/src/ts_assert.h"
  DESTINATION "${tree-sitter-python}/src/tree_sitter")
add_library(python_parser STATIC "${core}/src/lib.c" "${tree-sitter-python}/src/parser.c" "${tree-sitter-python}/src/scanner.c")
target_include_directories(python_parser SYSTEM PUBLIC "${core}/include" PRIVATE "${core}/src")
set_target_properties(python_parser PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF COMPILE_OPTIONS "-O2;-w;-DNDEBUG")
