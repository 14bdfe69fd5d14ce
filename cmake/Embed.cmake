# envforge_embed(OUTPUT file.cpp FILES paths... TABLES paths... PROGRAMS targets...) writes the definition of
# envforge::resource(), so that the binary is all that a machine needs. TABLES are YAML files, which are
# parsed now: see src/util/yaml_tables.h.
function(envforge_embed)
  cmake_parse_arguments(ARG "" OUTPUT "FILES;TABLES;PROGRAMS" ${ARGN})
  set(names ${ARG_FILES} ${ARG_TABLES} ${ARG_PROGRAMS})
  list(TRANSFORM ARG_FILES PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE paths)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/tables")
  foreach(table IN LISTS ARG_TABLES)
    string(MAKE_C_IDENTIFIER "${table}" id)
    set(packed "${PROJECT_BINARY_DIR}/tables/${id}")
    add_custom_command(OUTPUT "${packed}" COMMAND table_packer "${PROJECT_SOURCE_DIR}/${table}" "${packed}"
      DEPENDS table_packer "${table}" VERBATIM)
    list(APPEND paths "${packed}")
  endforeach()
  foreach(program IN LISTS ARG_PROGRAMS)
    list(APPEND paths "${PROJECT_BINARY_DIR}/helpers/${program}${CMAKE_EXECUTABLE_SUFFIX}")
  endforeach()

  set(enter ".pushsection .rodata")
  set(leave ".popsection")
  if(WIN32)
    set(enter ".section .rdata,\"dr\"")
    set(leave ".text")
  endif()
  set(blobs "")
  set(cases "")
  foreach(name path IN ZIP_LISTS names paths)
    string(MAKE_C_IDENTIFIER "envforge_${name}" id)
    # The labels are global, since the linker for Arm gives all the local ones of a section one address.
    string(APPEND blobs
      "asm(R\"(${enter}\n.globl ${id}, ${id}_end\n${id}: .incbin \"${path}\"\n${id}_end:\n${leave})\");\n"
      "extern \"C\" const char ${id}[], ${id}_end[];\n")
    string(APPEND cases "  if (name == \"${name}\") return {${id}, ${id}_end};\n")
  endforeach()
  file(CONFIGURE OUTPUT "${ARG_OUTPUT}" @ONLY CONTENT [[
#include <stdexcept>
#include <string>
#include "util/resources.h"
@blobs@
std::string_view envforge::resource(std::string_view name) {
@cases@  throw std::logic_error("no resource " + std::string(name));
}
]])
  set_source_files_properties("${ARG_OUTPUT}" PROPERTIES OBJECT_DEPENDS "${paths}")
endfunction()
