find_program(FLATC flatc REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/generated)
file(GLOB schemas CONFIGURE_DEPENDS *.fbs)
foreach(schema IN LISTS schemas)
  get_filename_component(name ${schema} NAME_WE)
  set(header ${generated}/protocol/${name}_generated.h)
  add_custom_command(
    OUTPUT ${header}
    COMMAND ${FLATC} --cpp --cpp-std c++17 --gen-object-api -o ${generated}/protocol ${schema}
    DEPENDS ${schemas})
  list(APPEND headers ${header})
endforeach()

file(GLOB_RECURSE everything CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*)
add_custom_command(
  OUTPUT ${generated}/version.cpp
  COMMAND ${CMAKE_COMMAND} -DSOURCES=${PROJECT_SOURCE_DIR}/src -DVERSION=${PROJECT_VERSION}
          -DTOOLCHAIN=${CMAKE_CXX_COMPILER_VERSION} -DOUTPUT=${generated}/version.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/build_id.cmake
  DEPENDS ${everything})

heddle_add_layer(protocol protocol USES heddle_os)
target_sources(heddle_protocol PRIVATE ${headers} ${generated}/version.cpp)
target_include_directories(heddle_protocol SYSTEM PUBLIC ${generated})
target_compile_definitions(heddle_protocol PUBLIC FMT_HEADER_ONLY)
# xxHash is linked statically, since the library may need no shared object but libc and libm.
target_link_libraries(heddle_protocol PUBLIC -l:libxxhash.a)

# What only the CPU device and its back end share. It has no sources.
heddle_add_layer(protocol_cpu protocol/cpu USES heddle_protocol)
