#include "gpu/rank.h"
#include "tests/rank/agreement.h"

#include <stdio.h>

static GpuStream *stream;

static void the_gpu_gives_the_same_bits_as_the_cpu(void **) {
    Case on_cpu = {};
    Case on_gpu = {};
    Buffer scratch = {};
    for (uint64_t seed = 1; seed <= case_count(5000); seed++) {
        run_on_cpu(&on_cpu, seed, &scratch);
        case_make(&on_gpu, seed);
        Error error;
        if (!rank_on_gpu(&on_gpu.filter, &on_gpu.block, stream, &error))
            fail_msg("%s: %s", on_gpu.description, error.message);
        assert_same_results(&on_cpu, &on_gpu, "the GPU");
    }
    case_free(&on_cpu);
    case_free(&on_gpu);
    buffer_free(&scratch);
}

static void no_kernel_uses_local_memory(void **) {
    assert_non_null(rank_kernel_at(0));
    for (int i = 0; rank_kernel_at(i); i++) {
        GpuKernelUse use;
        Error error;
        assert_true(gpu_kernel_use(0, rank_kernel_at(i), &use, &error));
        assert_int_equal(use.local_bytes, 0);
    }
}

int main(void) {
    Error error;
    stream = gpu_stream_open(0, &error);
    if (!stream) {
        printf("skipped: %s\n", error.message);
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_gpu_gives_the_same_bits_as_the_cpu),
        cmocka_unit_test(no_kernel_uses_local_memory),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    gpu_stream_close(stream);
    return failures;
}
