# The reference pages, generated from ODS. A test compares them with those in
# this folder, and the target update-reference copies them here.

set(ods ${PROJECT_SOURCE_DIR}/include/espalier)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/reference)
file(MAKE_DIRECTORY ${generated})

function(espalier_add_reference page input)
  set(LLVM_TARGET_DEFINITIONS ${input})
  tablegen(MLIR reference/${page}.md ${ARGN}
           EXTRA_INCLUDES ${PROJECT_SOURCE_DIR}/include ${MLIR_INCLUDE_DIRS})
  set(pages ${pages} ${generated}/${page}.md PARENT_SCOPE)
endfunction()

foreach(name Dataflow F18A Skeleton Spatial Toolkit)
  string(TOLOWER ${name} dialect)
  espalier_add_reference(${dialect} ${ods}/Dialect/${name}/${name}Ops.td
                         -gen-dialect-doc -dialect=${dialect})
endforeach()

file(GLOB stages CONFIGURE_DEPENDS ${ods}/Passes/*/Passes.td)
list(TRANSFORM stages REPLACE "(.+)" "include \"\\1\"\n")
list(JOIN stages "" includes)
file(CONFIGURE OUTPUT AllPasses.td CONTENT "${includes}" @ONLY)
espalier_add_reference(passes ${CMAKE_CURRENT_BINARY_DIR}/AllPasses.td
                       -gen-pass-doc)

add_custom_target(espalier-reference DEPENDS ${pages})
add_custom_target(update-reference
  COMMAND ${CMAKE_COMMAND} -E copy ${pages} ${CMAKE_CURRENT_SOURCE_DIR}/reference
  DEPENDS espalier-reference)
