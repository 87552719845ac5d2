add_library(geodesy STATIC cpu.c ellipsoid.c frame.c parameters.c)
target_link_libraries(geodesy PUBLIC core PkgConfig::PROJ)
target_sources(geodesy PRIVATE cartesian.c grid_shift.c)
# The scheduling options keep independent dependency chains interleaved, which is worth 20 to 60%.
add_isa_sources(geodesy geodesy SOURCES simd/run_plan.c OPTIONS
  "$<$<C_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure;--param=vect-epilogues-nomask=0>"
  "$<$<C_COMPILER_ID:Clang>:-mllvm=-enable-misched=false>")
target_sources(geodesy PRIVATE latitudes.c projection_tolerance.c projections.c)
add_subdirectory(converter)
