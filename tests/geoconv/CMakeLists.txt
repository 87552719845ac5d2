add_executable(geoconv_planted planted.c)
target_link_libraries(geoconv_planted PRIVATE geoconv_objects gpu)
target_link_options(geoconv_planted PRIVATE -Wl,--wrap=geodesy_on_cpu)
set_target_properties(geoconv_planted PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
