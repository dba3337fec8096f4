# Writes the names of SPIR-V's enumerants, from SPIRV-Headers, as rows of {kind, name, value}.
function(heddle_write_spirv_names output)
  find_path(HEDDLE_SPIRV_HEADERS spirv.hpp PATH_SUFFIXES spirv/unified1 REQUIRED)

  set(enumerant "^ +(Op|Capability|BuiltIn|StorageClass)([A-Za-z0-9_]+) = ([0-9]+),$")
  file(STRINGS ${HEDDLE_SPIRV_HEADERS}/spirv.hpp rows REGEX "${enumerant}")
  list(TRANSFORM rows REPLACE "${enumerant}" "{\"\\1\", \"\\2\", \\3},")

  file(READ ${HEDDLE_SPIRV_HEADERS}/extinst.opencl.std.100.grammar.json grammar)
  set(instruction "\"opname\" *: *\"([a-z0-9_]+)\",[ \n]*\"opcode\" *: *([0-9]+)")
  string(REGEX MATCHALL "${instruction}" functions "${grammar}")
  string(REGEX MATCHALL "\"opname\"" names "${grammar}")
  list(LENGTH names expected)
  list(LENGTH functions found)
  if(NOT found EQUAL expected)
    message(FATAL_ERROR "Read ${found} of the ${expected} instructions of OpenCL.std")
  endif()
  list(TRANSFORM functions REPLACE "${instruction}" "{\"OpenCL.std\", \"\\1\", \\2},")

  string(JOIN "\n" text ${rows} ${functions})
  file(CONFIGURE OUTPUT ${output} CONTENT "@text@\n" @ONLY)
endfunction()
