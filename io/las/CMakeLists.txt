target_sources(points PRIVATE chunk_table.c columns.c crs_read.c crs_write.c
                              destination.c fields.c file.c geo_keys.c las.c laz_read.c laz_write.c
                              placement.c reader.c rewriter.c sink.c waves.c writer.c)
if(LASZIP_SONAME)
  target_sources(points PRIVATE laszip.c)
  target_include_directories(points SYSTEM PRIVATE ${LASZIP_INCLUDE_DIR})
  target_compile_definitions(points PRIVATE LASZIP_SONAME="${LASZIP_SONAME}")
else()
  target_sources(points PRIVATE laszip_absent.c)
endif()
