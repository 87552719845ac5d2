add_subdirectory(gdal)

add_library(io STATIC gzip.c input.c journal.c output.c paths.c sidecars.c staging.c
                      stdio_guard.c virtual.c)
target_link_libraries(io PUBLIC core gdal_common PRIVATE PkgConfig::ISAL ${CMAKE_DL_LIBS})

add_subdirectory(grids)
add_subdirectory(raster)

# Each kind of point file adds its sources.
add_library(points STATIC points/batch.c points/formats.c)
target_link_libraries(points PUBLIC io geodesy raster text)
add_subdirectory(heights)
add_subdirectory(las)
add_subdirectory(npy)
add_subdirectory(text)
add_subdirectory(vector)
