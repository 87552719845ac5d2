add_library(text STATIC cpu.c decimal.c print.c)
target_link_libraries(text PUBLIC core)
add_isa_sources(text text SOURCES simd/lines.c)
