add_unit_test(geodesy_accuracy geodesy)
add_unit_test(geodesy_isa geodesy)
add_unit_test(geodesy_card geodesy gpu)
add_unit_test(geodesy_projections geodesy)
add_unit_test(geodesy_datums geodesy)
add_unit_test(geodesy_grids geodesy grids PkgConfig::GDAL gdal_delayed)
add_unit_test(geodesy_converter geodesy grids gdal_delayed)
add_unit_test(geodesy_sweep geodesy)

# Each inlines every formula, which takes long to instrument. The library's copies are instrumented.
get_directory_property(targets BUILDSYSTEM_TARGETS)
set_target_properties(${targets} PROPERTIES UNSANITIZED ON)
