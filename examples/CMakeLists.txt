# Each source file is one program, build/bin/example-NAME, and a test that passes if it exits with 0.
add_custom_target(examples)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  string(REPLACE _ - program example-${name})
  add_executable(${program} ${source})
  add_dependencies(examples ${program})
  target_link_libraries(${program} PRIVATE OpenCL)
  target_compile_definitions(${program} PRIVATE
    CL_HPP_ENABLE_EXCEPTIONS CL_HPP_TARGET_OPENCL_VERSION=300)

  add_test(NAME ${program} COMMAND ${program})
  set_tests_properties(${program} PROPERTIES
    ENVIRONMENT "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/icd;HEDDLE_CACHE=0")
endforeach()

if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(mpi)
endif()
