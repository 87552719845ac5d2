add_library(core STATIC buffer.c cpu.c error.c log.c pipeline.c text_list.c)
target_link_libraries(core PUBLIC Threads::Threads m)
add_subdirectory(rank)
add_subdirectory(geodesy)
