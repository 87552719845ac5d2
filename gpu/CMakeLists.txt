# gpu_host is the C that drives a card, and gpu_kernels what runs on it. Tests link the first
# against a double of the CUDA runtime; the commands link both, as `gpu`.
add_library(gpu INTERFACE)
if(HAVE_CUDA)
  add_library(gpu_host STATIC device.c geodesy.c)
  add_library(gpu_kernels STATIC geodesy.cu)
  target_include_directories(gpu_host SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(gpu INTERFACE gpu_host gpu_kernels CUDA::cudart_static)
else()
  add_library(gpu_host STATIC absent.c)
  target_link_libraries(gpu INTERFACE gpu_host)
endif()
target_link_libraries(gpu_host PUBLIC core)
