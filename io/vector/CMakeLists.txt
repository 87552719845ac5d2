pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
target_sources(points PRIVATE attributes.c crs.c drivers.c encode.c features.c geojson.c
                              geopackage.c geopackage_rows.c gpx.c kml.c layers.c
                              rtree.c schema.c shapefile.c sink.c source.c sql.c vector.c verify.c wkb.c)
target_link_libraries(points PRIVATE PkgConfig::SQLITE)
