add_executable(geodesy_cpu geodesy_cpu.c)
target_link_libraries(geodesy_cpu PRIVATE geodesy grids gdal_delayed)

if(HAVE_CUDA)
  # The textbook kernel has a stack frame, so it is built with nvcc's defaults.
  add_library(geodesy_textbook OBJECT geodesy_textbook.cu)
  set_target_properties(geodesy_textbook PROPERTIES COMPILE_OPTIONS "")
  add_executable(geodesy_gpu geodesy_gpu.cu)
  target_link_libraries(geodesy_gpu PRIVATE geodesy_textbook geodesy gpu)
endif()
