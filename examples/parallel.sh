#!/usr/bin/env bash
# Runs a batch in parts with GNU parallel: one task at a time on each GPU, or with none on the CPU.
#   examples/parallel.sh 16 utm geoconv transform --to EPSG:25832 tiles/*.laz
# The same command again resumes it. More in docs/batches.md.
set -euo pipefail
# shellcheck source=examples/parts.sh
. "$(dirname "$0")/parts.sh"

# The GPUs that this shell was given, or else all.
all_cards() { nvidia-smi -L 2>/dev/null | grep -o 'GPU-[0-9a-f-]*' | paste -sd, || true; }
cards=${CUDA_VISIBLE_DEVICES-$(all_cards)}
IFS=, read -ra gpus <<<"$cards"
slots=$((${#gpus[@]} > 0 ? ${#gpus[@]} : 1))
threads=()
((slots == 1)) || threads=(-j $((($(nproc) + slots - 1) / slots)))

launch() {
    local task=$1
    shift
    # {%} is the slot's number, which no two running tasks share.
    # shellcheck disable=SC2016
    cards=$cards task=$task parallel --jobs "$slots" --line-buffer \
        'CUDA_VISIBLE_DEVICES=$(echo "$cards" | cut -d, -f{%}) bash "$task" {}' \
        "${threads[@]}" ::: "$@"
}

run_batch "$@"
