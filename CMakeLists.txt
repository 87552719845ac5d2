cmake_minimum_required(VERSION 4.4)
project(geokernels VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Fast, exact coordinate conversion and raster rank filters")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
try_compile(has_c23 SOURCES ${PROJECT_SOURCE_DIR}/cmake/c23_probe.c NO_CACHE)
if(NOT has_c23)
  message(FATAL_ERROR "${CMAKE_C_COMPILER} (${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}) "
          "lacks C23: GCC 13 or clang 19 is the minimum. Set CC to a newer compiler and run "
          "`cmake --fresh -B ${PROJECT_BINARY_DIR}`, or unset CC and use scripts/run, which "
          "installs one.")
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
add_compile_definitions(_GNU_SOURCE)

# Contraction is off so that every device rounds alike. The two flags after it change no value;
# without them gcc vectorises neither sqrt nor a guarded division.
set(c_flags -Wall -Wextra -ffp-contract=off -fno-math-errno -fno-trapping-math)
if(CMAKE_C_COMPILER_ID MATCHES Clang) # It warns of each loop that it cannot unroll as asked.
  list(APPEND c_flags -Wno-pass-failed)
endif()
if(WARNINGS_AS_ERRORS)
  list(APPEND c_flags -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${c_flags}>")
include(cmake/Sanitizers.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(GDAL REQUIRED IMPORTED_TARGET gdal>=3.6)
pkg_check_modules(PROJ REQUIRED IMPORTED_TARGET proj>=9.1)
pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET libisal>=2.30)
include(GNUInstallDirs)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # For a GDAL or PROJ outside the system's folders.
include(cmake/Soname.cmake)
include(cmake/Laszip.cmake)
include(cmake/InstructionSets.cmake)
include(cmake/Cuda.cmake)

add_subdirectory(core)
add_subdirectory(io)
add_subdirectory(gpu)
add_subdirectory(cli)
add_subdirectory(bench)
include(packaging/Debian.cmake)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
