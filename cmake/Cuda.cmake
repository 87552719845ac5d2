# Turns CUDA on where nvcc is found, and sets HAVE_CUDA.
option(WITH_CUDA "Build the GPU kernels where nvcc is found" ON)
set(REGISTER_BUDGET "" CACHE STRING "Registers per thread for every kernel, in place of its own budget")

set(HAVE_CUDA OFF)
if(WITH_CUDA)
  include(${CMAKE_CURRENT_LIST_DIR}/CudaCompiler.cmake)
  find_cuda_compiler(HAVE_CUDA)
endif()
if(NOT HAVE_CUDA)
  message(STATUS "Building without GPU support")
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE cards RESULT_VARIABLE no_driver ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" cards "${cards}")
  if(no_driver OR NOT cards)
    set(cards 9.0)
  endif()
  list(TRANSFORM cards REPLACE "\\." "")
  list(REMOVE_DUPLICATES cards)
  list(TRANSFORM cards APPEND -real)
  # The driver compiles the PTX for any other card, so an installed copy serves a mixed cluster.
  set(CMAKE_CUDA_ARCHITECTURES ${cards} 75-virtual CACHE STRING "GPU architectures")
endif()

set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static) # So that the commands start without a driver.
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

# A spill or a stack frame fails the build.
set(cuda_flags --fmad=false -Xfatbin=-compress-all -Xcompiler=-Wall,-Wextra,-ffp-contract=off
               -Xptxas=--warn-on-spills,--warn-on-local-memory-usage,--warning-as-error)
if(WARNINGS_AS_ERRORS)
  list(APPEND cuda_flags --Werror=all-warnings)
endif()
# Older cards have no packed minimum, and lack the registers for the largest networks without one.
if(CMAKE_CUDA_ARCHITECTURES MATCHES "(^|;)([5-8][0-9](-real)?|all|all-major|native)(;|$)")
  list(APPEND cuda_flags -DBEFORE_SM_90)
endif()
if(REGISTER_BUDGET)
  list(APPEND cuda_flags -DREGISTER_BUDGET=${REGISTER_BUDGET})
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
