add_library(rank_cases STATIC cases.c)
target_link_libraries(rank_cases PUBLIC rank PkgConfig::CMOCKA)
add_unit_test(rank_cpu_test rank_cases)
add_unit_test(rank_gpu_test rank_cases gpu)
