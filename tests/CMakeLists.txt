find_package(GTest REQUIRED)

set(HEDDLE_TEST_ENVIRONMENT
  OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/icd HEDDLE_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)

set(HEDDLE_TWO_GPUS HEDDLE_AS_GPU=1 HEDDLE_DEVICES=2 HEDDLE_TEST_MODE=two-roots)

# Registers one run of a test program, with further NAME=VALUE settings.
function(heddle_add_run name program)
  add_test(NAME ${name} COMMAND ${program} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${HEDDLE_TEST_ENVIRONMENT};${ARGN}" SKIP_RETURN_CODE 77 TIMEOUT 400)
endfunction()

# heddle_add_test(NAME SOURCES file... [EACH_CPU] [EACH_ORIGIN] [SPECIALIZED] [TWO_DEVICES]
#                 [TWO_GPUS])
#
# Builds the GoogleTest program test-NAME on tests/support, and runs it on the built driver.
#   EACH_CPU     also with each instruction set below the widest
#   EACH_ORIGIN  also on binaries that another process built, and on what one left in the cache
#   SPECIALIZED  also with a variant compiled for each launch
#   TWO_DEVICES  also in a context of two sub-devices
#   TWO_GPUS     also in a context of two stand-ins for a GPU
function(heddle_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test
    "EACH_CPU;EACH_ORIGIN;SPECIALIZED;TWO_DEVICES;TWO_GPUS" "" SOURCES)
  set(program test-${name})
  add_executable(${program} ${test_SOURCES})
  target_link_libraries(${program} PRIVATE heddle_test_main)
  set_property(GLOBAL APPEND PROPERTY HEDDLE_TEST_PROGRAMS ${program})
  add_dependencies(${program} heddle)

  heddle_add_run(${name} ${program})
  if(test_TWO_DEVICES)
    heddle_add_run(${name}-two-devices ${program} HEDDLE_TEST_MODE=two-devices HEDDLE_THREADS=4)
  endif()
  if(test_TWO_GPUS)
    heddle_add_run(${name}-two-gpus ${program} ${HEDDLE_TWO_GPUS})
  endif()
  # The other runs differ in the compiler's work, which sanitizers do not see.
  if(HEDDLE_SANITIZERS)
    return()
  endif()

  if(test_EACH_CPU)
    list(SUBLIST HEDDLE_INSTRUCTION_SETS 1 -1 lesser)
    foreach(cpu IN LISTS lesser)
      heddle_add_run(${name}-${cpu} ${program} HEDDLE_CPU=${cpu})
    endforeach()
  endif()
  if(test_EACH_ORIGIN)
    heddle_add_run(${name}-from-binary ${program} HEDDLE_TEST_MODE=binary)
    heddle_add_run(${name}-from-cache ${program} HEDDLE_TEST_MODE=cache)
  endif()
  if(test_SPECIALIZED)
    heddle_add_run(${name}-specialized ${program} HEDDLE_SPECIALIZE=eager)
  endif()
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
if(HEDDLE_SANITIZERS)
  list(FILTER lists INCLUDE REGEX "/(api|domains|fuzz|services|support)/CMakeLists.txt$")
endif()
foreach(list IN LISTS lists)
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
