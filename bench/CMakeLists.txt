include(geodesy.cmake)
include(rank.cmake)
