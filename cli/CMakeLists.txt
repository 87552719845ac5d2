add_library(cli STATIC common/command.c common/console.c common/devices.c common/files.c common/lanes.c common/options.c
                       common/payoff.c common/run.c common/settings.c common/signals.c common/tally.c)
target_compile_definitions(cli PRIVATE VERSION="${PROJECT_VERSION}")
target_link_libraries(cli PUBLIC io gpu_host PRIVATE gdal_common)

add_subdirectory(completion)

# add_command(NAME SOURCES file... LIBRARIES library...) makes the program NAME at the top of the
# build folder, and the object library NAME_objects, which the tests link with their doubles. It
# installs the program, its man page and its completions.
function(add_command name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_library(${name}_objects OBJECT ${ARG_SOURCES})
  target_link_libraries(${name}_objects PUBLIC cli ${ARG_LIBRARIES})
  add_executable(${name})
  target_link_libraries(${name} PRIVATE ${name}_objects gpu)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  install(TARGETS ${name})
  install(FILES ${PROJECT_SOURCE_DIR}/man/${name}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  add_completions(${name})
endfunction()

add_command(geoconv SOURCES geoconv/dispatch.c geoconv/job.c geoconv/layer.c geoconv/main.c geoconv/notes.c
                            geoconv/options.c geoconv/summary.c
            LIBRARIES points grids gdal_delayed)
if(EXISTS ${PROJ_PREFIX}/conda-meta)
  set_property(SOURCE geoconv/main.c PROPERTY
               COMPILE_DEFINITIONS CONDA_PROJ_DATA="${PROJ_PREFIX}/share/proj")
endif()
add_subdirectory(medianfilt)
