# heddle_add_layer(NAME FOLDER [OBJECT] [USES target...])
#
# Makes the library heddle_NAME of the sources in src/FOLDER. It can include the headers of that
# folder and of the layers that it uses, and no others, so an upward include does not compile.
function(heddle_add_layer name folder)
  cmake_parse_arguments(PARSE_ARGV 2 layer OBJECT "" USES)
  set(root ${PROJECT_SOURCE_DIR}/src)

  # No layer has src/ on its include path. Each offers a folder of one-line headers instead.
  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${root} ${root}/${folder}/*.h)
  file(GLOB_RECURSE offered RELATIVE ${view} ${view}/*.h)
  foreach(header IN LISTS offered)
    if(NOT header IN_LIST headers)
      file(REMOVE ${view}/${header})
    endif()
  endforeach()
  foreach(header IN LISTS headers)
    file(CONFIGURE OUTPUT ${view}/${header} CONTENT "#include \"@root@/@header@\"\n" @ONLY)
  endforeach()

  file(GLOB sources CONFIGURE_DEPENDS ${root}/${folder}/*.cpp)
  set(scope PUBLIC)
  if(NOT sources)
    add_library(heddle_${name} INTERFACE)
    set(scope INTERFACE)
  elseif(layer_OBJECT)
    add_library(heddle_${name} OBJECT ${sources})
  else()
    add_library(heddle_${name} STATIC ${sources})
  endif()
  target_include_directories(heddle_${name} ${scope} ${view})
  target_link_libraries(heddle_${name} ${scope} ${layer_USES})
endfunction()
