# shellcheck shell=bash
# What the benchmarks of large jobs share, after lib.bash.

# Ends the script, and says so, without GNU time.
need_time() {
    type -P time >/dev/null && return
    skip "$(basename "$0")" "GNU time, which measures the memory, is not installed"
    exit 0
}

# measure_memory COMMAND...: as `measure`, and sets MEGABYTES, the peak of resident memory.
measure_memory() {
    measure "$(type -P time)" -f %M -o "$WORK/memory" "$@"
    MEGABYTES=$(calculate "$(cat "$WORK/memory") * 1.024 / 1000" %.0f)
}

# Prints the last figures of measure_memory.
figures() {
    echo "$WALL_SECONDS s, $CPU_SECONDS s of CPU, $MEGABYTES MB"
}

# Prints how many hits the last measured command wrote.
hits_written() {
    sed -n 's/.*wrote \([0-9,]*\) hit.*/\1/p' "$WORK/stderr" | tr -d ,
}

# Prints DBx22 ten times over, with new ids. As a pipe, that takes no disk.
ten_times_dbx22() {
    local copy
    for copy in {1..10}; do sed "s/^>/>$copy./" "$(workload DBx22)"; done
}

# peptides COUNT: prints so many different starts of DB's proteins, of 20 residues each.
peptides() {
    awk -v most="$1" '/^>/ { getline
        if (length >= 20 && !seen[$0 = substr($0, 1, 20)]++ && n++ < most) print ">p" n "\n" $0 }' "$(workload DB)"
}
