# Where LASzip is found, sets LASZIP_SONAME and LASZIP_INCLUDE_DIR, and LASZIP_SHARED to its file if
# the installed geoconv shares it with other programs. It is loaded at run time, which costs other
# jobs nothing.
option(WITH_LASZIP "Read and write LAZ where LASzip is found" ON)
if(WITH_LASZIP)
  set(laszip_prefix ${PROJECT_SOURCE_DIR}/.venv/laszip) # Where the scripts put it.
  find_path(LASZIP_INCLUDE_DIR laszip/laszip_api.h PATHS ${laszip_prefix}/include)
  find_library(LASZIP_LIBRARY laszip PATHS ${laszip_prefix}/lib)
endif()
if(WITH_LASZIP AND LASZIP_INCLUDE_DIR AND LASZIP_LIBRARY)
  read_soname(LASZIP_SONAME ${LASZIP_LIBRARY})
endif()
if(NOT LASZIP_SONAME)
  message(STATUS "Building without LASzip: geoconv will refuse LAZ files")
  return()
endif()

cmake_path(GET LASZIP_LIBRARY PARENT_PATH laszip_folder)
file(REAL_PATH ${LASZIP_LIBRARY} laszip_file)
if(laszip_folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES OR laszip_folder STREQUAL GDAL_LIBDIR)
  set(LASZIP_SHARED ${laszip_file})
  return()
endif()

# Any other LASzip is copied into a folder of ours. So it outlives the checkout, and the C++ runtime
# beside a conda build, which a run path would expose to PROJ and GDAL, stays unused.
set(CMAKE_BUILD_RPATH ${PROJECT_BINARY_DIR}/laszip)
configure_file(${laszip_file} ${CMAKE_BUILD_RPATH}/${LASZIP_SONAME} COPYONLY)
set(private_folder lib/${PROJECT_NAME})
install(FILES ${CMAKE_BUILD_RPATH}/${LASZIP_SONAME} DESTINATION ${private_folder})
file(RELATIVE_PATH from_commands ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_PREFIX}/${private_folder})
list(APPEND CMAKE_INSTALL_RPATH $ORIGIN/${from_commands})

# Its licence is installed with it. conda leaves a package's licence in the package cache.
cmake_path(GET laszip_folder PARENT_PATH laszip_root)
set(license_directories ${laszip_root}/share/licenses/laszip ${laszip_root}/share/doc/laszip)
file(GLOB conda_record ${laszip_root}/conda-meta/laszip-[0-9]*.json)
if(conda_record)
  file(READ ${conda_record} record)
  string(JSON package_directory ERROR_VARIABLE json_error GET "${record}" extracted_package_dir)
  list(APPEND license_directories ${package_directory}/info/licenses)
endif()
find_file(LASZIP_LICENSE NAMES COPYING COPYING.txt LICENSE LICENSE.txt PATHS ${license_directories}
          NO_DEFAULT_PATH DOC "The licence file of the LASzip that is installed with geoconv")
set(license_copy ${CMAKE_BUILD_RPATH}/LICENSE.LASzip) # It outlives the package cache.
if(EXISTS "${LASZIP_LICENSE}")
  file(COPY_FILE ${LASZIP_LICENSE} ${license_copy} ONLY_IF_DIFFERENT)
endif()
if(EXISTS ${license_copy})
  install(FILES ${license_copy} TYPE DOC)
else()
  set(CPACK_GEOKERNELS_UNLICENSED_LASZIP ${laszip_file}) # packaging/DebianLayout.cmake rejects it.
  message(WARNING "Found no licence for ${laszip_file}, which is installed with geoconv "
                  "(LASZIP_LICENSE is ${LASZIP_LICENSE}). cpack needs one: pass "
                  "-DLASZIP_LICENSE=FILE to cmake.")
endif()
