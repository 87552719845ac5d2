add_library(raster STATIC band.c compare.c cut.c decoders.c description.c envi.c format.c grid.c
                          inputs.c layout.c likeness.c marking.c mask_file.c mosaic.c neighbours.c
                          plain_read.c plain_write.c seams.c sink.c source.c swath.c tiff.c)
target_link_libraries(raster PUBLIC io gdal_common m)
add_isa_sources(raster raster SOURCES nodata_scan.c samples.c)
