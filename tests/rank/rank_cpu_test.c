#include "core/cpu.h"
#include "core/rank/check.h"
#include "core/rank/pixel.h"
#include "tests/rank/agreement.h"

static void every_instruction_set_matches_a_plain_sort(void **) {
    Case best = {};
    Case other = {};
    Buffer scratch = {};
    Isa best_isa = cpu_isa();
    for (uint64_t seed = 1; seed <= case_count(2500); seed++) {
        assert_true(cpu_use_isa(cpu_isa_name(best_isa)));
        run_on_cpu(&best, seed, &scratch);
        Error error;
        uint64_t checked = 0;
        RankCheck check = {.samples = 8 + 15000 / rank_value_count(&best.filter), .seed = seed};
        if (!rank_check(&best.filter, &best.block, check, &scratch, &checked, &error))
            fail_msg("%s: %s", best.description, error.message);
        assert_true(checked > 0);
        for (Isa isa = ISA_BASELINE; isa < best_isa; isa++) {
            assert_true(cpu_use_isa(cpu_isa_name(isa)));
            run_on_cpu(&other, seed, &scratch);
            assert_same_results(&best, &other, cpu_isa_name(isa));
        }
    }
    case_free(&best);
    case_free(&other);
    buffer_free(&scratch);
}

static void the_check_notices_one_wrong_integer(void **) {
    Case test_case = {};
    Buffer scratch = {};
    int tried = 0;
    for (uint64_t seed = 1; tried < 40; seed++) {
        case_make(&test_case, seed);
        const RankBlock *block = &test_case.block;
        PixelType type = test_case.filter.type;
        if (pixel_is_float(type) ||
            (uint64_t)(block->width * block->height) * rank_value_count(&test_case.filter) > 100000)
            continue;
        run_on_cpu(&test_case, seed, &scratch);
        size_t last = (size_t)(block->height - 1) * block->result_pitch + (size_t)block->width - 1;
        pixel_store(type, block->results, last, pixel_load(type, block->results, last) ^ 1);
        Error error;
        uint64_t checked = 0;
        RankCheck all = {.samples = UINT64_MAX};
        assert_false(rank_check(&test_case.filter, block, all, &scratch, &checked, &error));
        assert_int_equal(error.status, STATUS_WRONG_RESULT);
        tried++;
    }
    case_free(&test_case);
    buffer_free(&scratch);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_check_notices_one_wrong_integer),
        cmocka_unit_test(every_instruction_set_matches_a_plain_sort),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
