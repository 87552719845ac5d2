# What `cpack -G DEB` makes. The maintainer is whoever builds it, by Debian's two variables.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "geoconv converts point files between frames and coordinate reference systems.
medianfilt runs median, percentile and mode filters over georeferenced rasters.")
set(CPACK_PACKAGE_CONTACT none)
if(DEFINED ENV{DEBEMAIL})
  set(CPACK_PACKAGE_CONTACT "$ENV{DEBFULLNAME} <$ENV{DEBEMAIL}>")
endif()

# dpkg-shlibdeps finds what is linked, and so the GDAL that geoconv loads: medianfilt links it.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(LASZIP_SHARED)
  execute_process(COMMAND dpkg-query --search ${LASZIP_SHARED} OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" CPACK_DEBIAN_PACKAGE_DEPENDS "${owner}")
endif()
include(CPack)
