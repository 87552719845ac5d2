#include "cli/common/payoff.h"

#include <math.h>

// What a worker waits for the card, beside which its kernels take no time to speak of.
static const double TRANSFER_BYTES_PER_SECOND = 20e9;

void payoff_record(Payoff *payoff, int step, double share, double seconds, size_t transfer_bytes) {
    payoff->steps[step].share += share;
    payoff->steps[step].on_cpu += seconds;
    payoff->steps[step].on_gpu += (double)transfer_bytes / TRANSFER_BYTES_PER_SECOND;
}

// No number of threads makes a job shorter than its reading or its writing.
static double duration(double read, double compute, double write, int threads) {
    return fmax(fmax(read, write), (read + compute + write) / threads);
}

double payoff_saving(const Payoff *payoff, double read, double write, double share, int threads) {
    double on_cpu = 0;
    double on_gpu = 0;
    for (int i = 0; i < PAYOFF_MOST_STEPS; i++) {
        // A stream is taken to go on for as long again.
        double scale = payoff->steps[i].share > 0 ? 1 / payoff->steps[i].share : 2;
        on_cpu += scale * payoff->steps[i].on_cpu;
        on_gpu += scale * payoff->steps[i].on_gpu;
    }
    share = share > 0 ? share : 0.5;
    read /= share;
    write /= share;
    return (1 - share) *
           (duration(read, on_cpu, write, threads) - duration(read, on_gpu, write, threads));
}
