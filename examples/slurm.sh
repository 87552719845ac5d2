#!/usr/bin/env bash
# Runs a batch as a Slurm job array, with one GPU for each task where the partition has any.
#   examples/slurm.sh 100 utm geoconv transform --to EPSG:25832 tiles/*.laz
# The same command again resumes it. More in docs/batches.md.
set -euo pipefail
# shellcheck source=examples/parts.sh
. "$(dirname "$0")/parts.sh"

# sbatch also obeys SBATCH_PARTITION, SBATCH_ACCOUNT, SBATCH_TIMELIMIT and SBATCH_MEM_PER_NODE.
options=(--job-name=geokernels --cpus-per-task="${CPUS_PER_TASK:-4}")
# sinfo marks the default partition with a star.
if sinfo -h -o '%P %G' | grep -E "^(${SBATCH_PARTITION:-.*[*]})[*]? .*gpu" >/dev/null; then
    options+=(--gres=gpu:1)
fi

launch() {
    local task=$1 log IFS=,
    shift
    log=$(mktemp "$task.log-XXXXXX")
    sbatch --wait --array="$*" "${options[@]}" --output="${log//%/%%}-%a" <<END || true
#!/usr/bin/env bash
exec bash ${task@Q} "\$SLURM_ARRAY_TASK_ID" -j "\$SLURM_CPUS_PER_TASK"
END
    cat "$log"* >&2
}

run_batch "$@"
