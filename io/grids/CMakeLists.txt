add_library(grids STATIC read.c store.c)
target_link_libraries(grids PUBLIC core gdal_headers)
