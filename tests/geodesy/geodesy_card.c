#include "gpu/geodesy.h"
#include "tests/geodesy/same_bits.h"

static GpuStream *stream;

static void on_gpu(const GeodesyTask *task) {
    Error error;
    if (!geodesy_on_gpu(task, stream, &error))
        fail_msg("%s", error.message);
}

static void the_gpu_gives_the_bits_of_the_cpu(void **) {
    Error error;
    stream = gpu_stream_open(0, &error);
    if (!stream)
        fail_msg("%s", error.message);
    expect_same_bits(on_gpu);
    gpu_stream_close(stream);
}

int main(void) {
    Error error;
    int cards = 0;
    if (!gpu_count(&cards, &error)) {
        print_message("skipped: %s\n", error.message);
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_gpu_gives_the_bits_of_the_cpu)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
