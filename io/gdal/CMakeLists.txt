add_library(gdal_headers INTERFACE)
target_include_directories(gdal_headers SYSTEM INTERFACE ${GDAL_INCLUDE_DIRS})

add_library(gdal_common STATIC files.c library.c siblings.c)
target_link_libraries(gdal_common PUBLIC io gdal_headers)

# A program links either PkgConfig::GDAL or this, which loads GDAL when it is needed, by the name
# that linking would have recorded.
read_soname(soname ${pkgcfg_lib_GDAL_gdal})
if(NOT soname)
  message(FATAL_ERROR "GDAL must be a shared library; found ${pkgcfg_lib_GDAL_gdal}")
endif()
set(callers gdal_common grids io points raster)
list(TRANSFORM callers REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
set(lister ${PROJECT_SOURCE_DIR}/cmake/ListGdalFunctions.cmake)
add_custom_command(
  OUTPUT gdal_functions.h
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DGDAL=${pkgcfg_lib_GDAL_gdal} "-DARCHIVES=${archives}"
          -DOUTPUT=gdal_functions.h -P ${lister}
  DEPENDS ${callers} ${lister}
  VERBATIM)
add_library(gdal_delayed STATIC delayed.c gdal_functions.h)
target_compile_definitions(gdal_delayed PRIVATE GDAL_SONAME="${soname}")
target_include_directories(gdal_delayed PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(gdal_delayed PUBLIC gdal_common ${CMAKE_DL_LIBS})
# So that dlopen finds a GDAL outside the system's folders.
if(NOT GDAL_LIBDIR IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
  target_link_options(gdal_delayed INTERFACE -Wl,-rpath,${GDAL_LIBDIR})
endif()
