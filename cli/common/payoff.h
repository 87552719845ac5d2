// Estimates, from the batches that the CPU has done, how much sooner a GPU would finish a job.
#pragma once
#include <stddef.h>

enum { PAYOFF_MOST_STEPS = 3 }; // Kinds of computation that one batch goes through.

// Zero at first.
typedef struct {
    struct {
        double share, on_cpu, on_gpu; // The last two in seconds, summed over threads.
    } steps[PAYOFF_MOST_STEPS];
} Payoff;

// Shares are of the whole job, and 0 where its size is unknown.
void payoff_record(Payoff *payoff, int step, double share, double seconds, size_t transfer_bytes);
// In seconds, for the rest of the job. `share` has been written, with these seconds of reading and
// writing.
double payoff_saving(const Payoff *payoff, double read, double write, double share, int threads);
