#include "core/cpu.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const ISA_NAMES[] = {"baseline", "avx2", "avx512"};
static Isa isa_limit = ISA_AVX512;

static Isa best_isa(void) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return ISA_BASELINE;
    if (!__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq") ||
        !__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512cd"))
        return ISA_AVX2;
    return ISA_AVX512;
#else
    return ISA_BASELINE;
#endif
}

Isa cpu_isa(void) {
    Isa best = best_isa();
    return LESSER(best, isa_limit);
}

const char *cpu_isa_name(Isa isa) {
    return ISA_NAMES[isa];
}

bool cpu_use_isa(const char *name) {
    for (Isa isa = ISA_BASELINE; isa <= best_isa(); isa++) {
        if (strcmp(name, ISA_NAMES[isa]) == 0) {
            isa_limit = isa;
            return true;
        }
    }
    return false;
}

// The number at `position` in a one-line cgroup file, or 0 where there is none ("max").
static double cgroup_number(const char *root, const char *group, const char *name, int position) {
    char path[PATH_MAX + 64];
    char line[64] = "";
    snprintf(path, sizeof path, "%s%s/%s", root, group, name);
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    char *cursor = fgets(line, sizeof line, file);
    fclose(file);
    double number = 0;
    for (int i = 0; cursor && i <= position; i++)
        number = strtod(cursor, &cursor);
    return number;
}

// The tightest quota, in CPUs, on a group or any of its parents.
static double group_quota(char *group, bool unified) {
    const char *root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu";
    double tightest = INFINITY;
    for (;;) {
        double quota = cgroup_number(root, group, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
        double period =
            cgroup_number(root, group, unified ? "cpu.max" : "cpu.cfs_period_us", unified);
        if (quota > 0 && period > 0)
            tightest = fmin(tightest, quota / period);
        char *slash = strrchr(group, '/');
        if (!slash)
            return tightest;
        *slash = '\0';
    }
}

static double cgroup_quota(void) {
    double tightest = INFINITY;
    FILE *groups = fopen("/proc/self/cgroup", "r");
    if (!groups)
        return tightest;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, groups)) {
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): fgets terminates the line.
        line[strcspn(line, "\n")] = '\0';
        bool unified = strncmp(line, "0::", 3) == 0;
        char *group = strchr(line, '/');
        if (group && (unified || strstr(line, ":cpu,") || strstr(line, ":cpu:")))
            tightest = fmin(tightest, group_quota(group, unified));
    }
    fclose(groups);
    return tightest;
}

int cpu_count(void) {
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return (int)fmax(1, fmin((double)count, ceil(cgroup_quota())));
}
