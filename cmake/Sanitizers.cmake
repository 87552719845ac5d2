# Instruments the C of every target that lacks the property UNSANITIZED.
set(SANITIZE "" CACHE STRING "Sanitizers for host code, as for -fsanitize")
if(NOT SANITIZE)
  return()
endif()
set(sanitizer_flags -fsanitize=${SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer
                    -DSANITIZED)
if(CMAKE_BUILD_TYPE STREQUAL Release) # Instrumented code takes far longer to optimise fully.
  list(APPEND sanitizer_flags -O1 -g1)
endif()
set(is_sanitized "$<NOT:$<BOOL:$<TARGET_PROPERTY:UNSANITIZED>>>")
add_compile_options("$<$<AND:$<COMPILE_LANGUAGE:C>,${is_sanitized}>:${sanitizer_flags}>")
# A sanitizer's library calls dlopen for us, and sees only the older kind of run path.
add_link_options(-fsanitize=${SANITIZE} -Wl,--disable-new-dtags)
# The C++ runtime lets LeakSanitizer tell LASzip's known leaks from ours.
if(CMAKE_C_COMPILER_ID MATCHES Clang)
  add_link_options(-fsanitize-link-c++-runtime)
  link_libraries(stdc++)
  # io/stdio_guard.c would replace a static runtime's fclose, so that closed descriptors seem open.
  if(SANITIZE STREQUAL thread)
    execute_process(COMMAND ${CMAKE_C_COMPILER} --print-runtime-dir OUTPUT_VARIABLE runtime_directory
                    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    add_link_options(-shared-libsan LINKER:-rpath,${runtime_directory})
  endif()
endif()
