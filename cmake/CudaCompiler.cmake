# Finds nvcc, and a host compiler that it accepts: nvcc rejects any GCC newer than itself.

# Compiles an empty CUDA file. An empty HOST_COMPILER stands for nvcc's default. Sets RESULT to
# whether that succeeded, and appends the diagnostics of a failure to the property nvcc_diagnostics.
function(check_host_compiler result host_compiler)
  separate_arguments(flags UNIX_COMMAND "$ENV{CUDAFLAGS} ${CMAKE_CUDA_FLAGS}")
  set(label "its default host compiler")
  if(host_compiler)
    list(APPEND flags "-ccbin=${host_compiler}")
    set(label "${host_compiler}")
  endif()
  set(${result} FALSE PARENT_SCOPE)
  set(real_path "${label}")
  if(IS_ABSOLUTE "${host_compiler}") # A compiler has several names; each file is tried once.
    file(REAL_PATH "${host_compiler}" real_path)
  endif()
  get_property(rejected GLOBAL PROPERTY nvcc_rejected_compilers)
  if(real_path IN_LIST rejected)
    return()
  endif()
  execute_process(COMMAND ${nvcc} ${flags} -x cu -c /dev/null -o nvcc_probe.o
                  WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/CMakeFiles
                  RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(status EQUAL 0)
    set(${result} TRUE PARENT_SCOPE)
    return()
  endif()
  string(REGEX MATCH "[^\n]*(error|fatal)[^\n]*" first_error "${output}")
  if(first_error)
    set(output "${first_error}")
  endif()
  set_property(GLOBAL APPEND_STRING PROPERTY nvcc_diagnostics
               "With ${label} (status: ${status}): ${output}\n")
  set_property(GLOBAL APPEND PROPERTY nvcc_rejected_compilers "${real_path}")
endfunction()

# Stops with CAUSE and the way to build without the GPU.
function(fail_cuda cause)
  message(FATAL_ERROR "${cause}\nTo build without GPU support, pass -DWITH_CUDA=OFF to cmake, or "
                      "set WITH_CUDA=OFF in the environment of scripts/run.")
endfunction()

# Stops unless COMMAND_LINE begins with a program that exists. SOURCE names where it was specified.
function(require_program command_line source)
  list(GET command_line 0 name)
  find_program(program_path "${name}" NO_CACHE)
  if(NOT program_path)
    fail_cuda("${source} names ${name}, which is not an installed program.")
  endif()
endfunction()

# Sets RESULT to whether nvcc exists, and CMAKE_CUDA_HOST_COMPILER if nvcc rejects its default. It is
# a fatal error if nvcc exists but works with no host compiler.
function(find_cuda_compiler result)
  if(CMAKE_CUDA_COMPILER)
    set(nvcc ${CMAKE_CUDA_COMPILER})
  elseif(NOT "$ENV{CUDACXX}" STREQUAL "")
    separate_arguments(nvcc UNIX_COMMAND "$ENV{CUDACXX}")
  else()
    find_program(nvcc nvcc PATHS ENV CUDA_PATH PATH_SUFFIXES bin NO_CMAKE_SYSTEM_PATH NO_CACHE)
    set(is_searched TRUE)
  endif()
  if(NOT nvcc)
    set(${result} OFF PARENT_SCOPE)
    return()
  endif()
  require_program("${nvcc}" "CUDACXX or CMAKE_CUDA_COMPILER")

  # As in CMake itself, the environment variable takes precedence.
  set(specified_host "$ENV{CUDAHOSTCXX}")
  if(NOT specified_host)
    set(specified_host "${CMAKE_CUDA_HOST_COMPILER}")
  endif()
  if(specified_host)
    require_program("${specified_host}" "CUDAHOSTCXX or CMAKE_CUDA_HOST_COMPILER")
  endif()
  check_host_compiler(is_accepted "${specified_host}")
  if(NOT is_accepted AND NOT specified_host)
    # Every directory of the PATH is searched: a newer g++ often hides the distribution's.
    find_program(host_compiler NAMES g++-16 g++-15 g++-14 g++-13 g++-12 g++ clang++
                 VALIDATOR check_host_compiler NO_CACHE)
    if(host_compiler)
      set(CMAKE_CUDA_HOST_COMPILER ${host_compiler} CACHE FILEPATH "Host compiler for nvcc" FORCE)
      set(is_accepted TRUE)
    endif()
  endif()
  if(NOT is_accepted)
    get_property(diagnostics GLOBAL PROPERTY nvcc_diagnostics)
    set(hint "Install a g++ that it supports, or name one in CUDAHOSTCXX.")
    fail_cuda("${nvcc} cannot compile an empty CUDA file.\n${diagnostics}${hint}")
  endif()
  if(is_searched) # So that enable_language uses the nvcc that was tested.
    set(CMAKE_CUDA_COMPILER ${nvcc} CACHE FILEPATH "CUDA compiler" FORCE)
  endif()
  set(${result} ON PARENT_SCOPE)
endfunction()
