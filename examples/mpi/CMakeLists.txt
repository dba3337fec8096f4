set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)

add_executable(example-heat-ranks heat_ranks.cpp)
target_link_libraries(example-heat-ranks PRIVATE OpenCL MPI::MPI_CXX)
target_compile_definitions(example-heat-ranks PRIVATE
  CL_HPP_ENABLE_EXCEPTIONS CL_HPP_TARGET_OPENCL_VERSION=300)

set(environment OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/icd
  HEDDLE_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
foreach(ranks 2 4)
  # Messages go through shared memory, whatever networks the machine has.
  add_test(NAME example-heat-on-${ranks}-ranks
    COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} --oversubscribe --mca pml ob1 --mca btl self,vader
            $<TARGET_FILE:example-heat-ranks>)
  set_tests_properties(example-heat-on-${ranks}-ranks PROPERTIES
    ENVIRONMENT "${environment}" TIMEOUT 120)
endforeach()
