# medianfilt with a kernel that gets results wrong, for the tests of --check.
add_executable(medianfilt_wrong wrong_kernel.c)
target_link_libraries(medianfilt_wrong PRIVATE medianfilt_objects gpu)
target_link_options(medianfilt_wrong PRIVATE -Wl,--wrap=rank_on_cpu)
set_target_properties(medianfilt_wrong PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
