# shellcheck shell=bash
# What parallel.sh and slurm.sh share: run the parts, rerun the missing ones, join.
# Each defines `launch TASK PART...`, which runs `bash TASK PART` for each part, and waits.

# write_task COMMAND...: a script, since a scheduler's own command line cannot hold thousands of
# names. Arguments after the part's number are further options.
write_task() {
    local output=(--out-dir "$folder") numbered=
    if $rows; then
        output=(-o "$folder/part-") numbered="\$1-of-$parts.tif"
    fi
    set -- "${@@Q}"
    cat <<END
$1 --skip-existing --part "\$1/$parts" ${output[*]@Q}$numbered "\${@:2}" ${*:2} &&
    touch ${work@Q}/"\$1.done"
END
}

find_missing() {
    local part
    missing=()
    for ((part = 1; part <= parts; part++)); do
        [[ -e $work/$part.done ]] || missing+=("$part")
    done
}

# list_rasters ARGUMENT...: a tile keeps its input's name, or with -f may have become a GeoTIFF.
list_rasters() {
    local name
    if $rows; then
        find "$folder/" -maxdepth 1 -name "part-*-of-$parts.tif"
        return
    fi
    find "$folder/" -maxdepth 1 -iregex '.*\.tiff?'
    for name in "${@##*/}"; do
        [[ ! -f $folder/$name ]] || echo "$folder/$name"
    done
}

# join_rasters VRT ARGUMENT...
join_rasters() {
    list_rasters "${@:2}" | sort -u >"$work/rasters"
    gdalbuildvrt -q -strict -overwrite -input_file_list "$work/rasters" "$1"
}

run_batch() {
    local rows=false parts out folder work missing round
    if [[ ${1-} == --rows ]]; then
        rows=true
        shift
    fi
    if (($# < 4)) || [[ ! $1 =~ ^[1-9][0-9]*$ ]]; then
        echo "Usage: $0 [--rows] PARTS FOLDER[.vrt] geoconv|medianfilt ARGUMENT..." >&2
        exit 2
    fi
    parts=$1 out=$(realpath -ms -- "$2")
    shift 2
    folder=${out%.vrt}
    mkdir -p "$folder"
    work=$(mktemp -d "$folder/.batch-XXXXXX") # Beside the results, where every node sees it.
    write_task "$@" >"$work/task"

    find_missing
    for round in 1 2 3; do
        echo "Round $round: parts ${missing[*]}" >&2
        launch "$work/task" "${missing[@]}" || true
        find_missing
        ((${#missing[@]})) || break
    done
    if ((${#missing[@]})); then
        echo "Parts ${missing[*]} failed. Mend the cause, and run the same command again." >&2
        exit 1
    fi
    [[ $out == "$folder" ]] || join_rasters "$out" "$@"
    rm -r "$work"
}
