#include "core/cpu.h"
#include "core/geodesy/cpu.h"
#include "tests/geodesy/same_bits.h"

static void every_instruction_set_gives_the_same_bits(void **) {
    for (Isa isa = ISA_BASELINE; isa <= ISA_AVX512; isa++)
        if (cpu_use_isa(cpu_isa_name(isa)))
            expect_same_bits(geodesy_on_cpu);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_instruction_set_gives_the_same_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
