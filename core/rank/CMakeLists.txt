add_executable(generate_networks generate/flat.c generate/graph.c generate/main.c generate/merge.c
                                 generate/staged.c)
set(networks flat_networks.h staged_networks.h sorting_networks.h)
list(TRANSFORM networks PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
add_custom_command(OUTPUT ${networks} COMMAND generate_networks ${networks} DEPENDS generate_networks)
add_custom_target(networks DEPENDS ${networks})

add_library(rank STATIC apply.c block.c check.c choose.c cpu.c network/aim.c network/cells.c
                        selector/shape.c selector/tiling.c task.c)
target_link_libraries(rank PUBLIC core)

# UBSan multiplies the time to compile the networks, which are only minima and maxima.
if(SANITIZE MATCHES undefined)
  set(network_options -fno-sanitize=undefined)
  # It interpolates without a branch, so also in a window with no valid value, and drops the result.
  set_property(SOURCE simd/finish_row.c PROPERTY COMPILE_OPTIONS -fno-sanitize=float-cast-overflow)
endif()
foreach(bits 8 16 32 64)
  add_isa_sources(rank rank_${bits} DEFINITIONS KEY_BITS=${bits} SOURCES
    simd/extreme.c
    simd/finish_row.c
    simd/mode.c
    simd/selector.c
    simd/tile_rank.c
  )
  add_isa_sources(rank networks_${bits} DEFINITIONS KEY_BITS=${bits} OPTIONS ${network_options}
                  DEPENDS networks
                  SOURCES simd/flat_tiles.c simd/list.c simd/network.c simd/run.c simd/staged_tiles.c)
endforeach()
add_isa_sources(rank mode DEFINITIONS KEY_BITS=8 SOURCES simd/mode_slide.c)
foreach(bits 16 32)
  add_isa_sources(rank ranked_${bits} DEFINITIONS RANK_BITS=${bits}
                  SOURCES simd/histogram.c simd/selector_slide.c simd/tile_sort.c)
endforeach()

# The kernels take minutes to compile, and start no thread and take no lock. Left as they are, they
# come from a compiler cache.
if(SANITIZE STREQUAL thread)
  get_directory_property(targets BUILDSYSTEM_TARGETS)
  list(REMOVE_ITEM targets rank)
  set_target_properties(${targets} PROPERTIES UNSANITIZED ON)
endif()
