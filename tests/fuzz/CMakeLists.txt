# scripts/fuzz builds these as programs. Any other build only compiles them, so that they keep up.
foreach(format text las npy)
  string(TOUPPER ${format} name)
  if(SANITIZE MATCHES fuzzer)
    add_executable(fuzz_${format} fuzz_points.c)
    # The C++ runtime lets LeakSanitizer tell LASzip's known leaks from ours.
    target_link_options(fuzz_${format} PRIVATE -fsanitize=fuzzer -fsanitize-link-c++-runtime)
  else()
    add_library(fuzz_${format} OBJECT fuzz_points.c)
  endif()
  target_compile_definitions(fuzz_${format} PRIVATE FUZZED_FORMAT=${name}_FORMAT)
  target_link_libraries(fuzz_${format} PRIVATE points gdal_delayed)
endforeach()
