#!/usr/bin/env bats
# BOINC's parser passes over every mistake in a plan class, and the restriction is then silently gone.

load ../helpers/common
load stand-in

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    make_project
    make_placeholders dist
    kindred deploy --project "$PROJECT" --workers dist --two-gpus >deploy.log 2>&1
    export DEPLOYED=$PROJECT/plan_class_spec.xml
}

# Each tag that we use, and the form of its value in BOINC's units.
tag_rules() {
    cat <<-'END'
		name kindred_[a-z0-9_]{2,40}
		gpu_type nvidia|amd|intel
		cuda
		opencl
		nthreads_cmdline
		ngpus 2
		min_nvidia_compcap [1-9][0-9]?0[0-9]
		min_cuda_version 1[0-9]0[0-9]0
		min_driver_version [1-9][0-9]{4}
		min_opencl_version [1-3]0[0-2]
		min_libc_version 2[0-9]{2}
		min_gpu_ram_mb [1-9][0-9]{2,3}
		gpu_ram_used_mb [1-9][0-9]{2,3}
		gpu_peak_flops_scale 0\.0[0-9]+
		projected_flops_scale 0\.[1-9][0-9]*
		cpu_frac 0\.00[0-9]+
		avg_ncpus 1|0\.[01][0-9]*
		min_ncpus [1-9]
		max_threads [1-9][0-9]?
	END
}

# check_classes FILE: prints what is wrong, and fails.
check_classes() {
    local tag rule allowed='' mistakes
    [[ $(head -c 1 "$1") == '<' ]] || fail "a byte-order mark" || return
    xmllint --noout "$1" || return
    while read -r tag rule; do
        allowed+="${allowed:+|}<$tag${rule:+>($rule)<}/${rule:+$tag}>"
    done < <(tag_rules)
    xmllint --xpath '/plan_classes/plan_class/*' "$1" | grep -Evx "$allowed" && return 1
    mistakes='/plan_classes/*[name() != "plan_class" or count(name) != 1 or name = preceding-sibling::*/name
        or boolean(opencl) != contains(name, "opencl") or boolean(cuda) != contains(name, "cuda") or contains(name, "ati")
        or boolean(gpu_type) != boolean(cuda | opencl) or (gpu_type and not(cpu_frac and avg_ncpus and min_gpu_ram_mb))
        or boolean(cuda) != boolean(min_cuda_version and min_nvidia_compcap and min_driver_version)
        or (opencl and not(contains(name, gpu_type))) or contains(name, "intel") != contains(name, "intel_gpu")
        or (cuda and gpu_type != "nvidia") or boolean(max_threads) != boolean(nthreads_cmdline)]'
    ! xmllint --xpath "$mistakes" "$1" 2>/dev/null
}

@test "the plan classes, as written and as deployed, use only BOINC's tags, units and names" {
    check_classes "$ROOT/plan_class/plan_class_spec.xml"
    check_classes "$DEPLOYED"
}

@test "that check notices each mistake that BOINC would not" {
    local mistake
    for mistake in s/min_gpu_ram_mb/min_gpu_mem_mb/g 's/>500</>5.0</' 's/>500</>50</' 's/>12000</>012000</' \
        's|<cuda/>|<cuda>true</cuda>|' 's|<cuda/>||' 's/>nvidia</>NVIDIA</' s/kindred_mt/kindred_native/ \
        s/kindred_opencl_amd/kindred_amd/ '0,/<\/plan_class>/{//d}' '1s/^/\xef\xbb\xbf/' s/_intel_gpu/_intel/; do
        sed "$mistake" "$ROOT/plan_class/plan_class_spec.xml" >"$BATS_TEST_TMPDIR/classes.xml"
        run ! check_classes "$BATS_TEST_TMPDIR/classes.xml"
    done
}

# The real scheduler is asked in `make test-server`. Here the limits are read as it reads them: CUDA goes before OpenCL.
@test "the classes' limits give each host of the table its version" {
    local host platform cores libc gpu memory compcap cuda driver opencl cpu_version gpu_version fits count=0
    local -A suffix=([x86_64-pc-linux-gnu]=linux [aarch64-unknown-linux-gnu]=arm64 [windows_x86_64]=win64
        [windows_intelx86]=win32)
    first_class() { xmllint --xpath "string(//plan_class[$fits and $1]/name)" "$DEPLOYED" | grep . || echo none; }
    while IFS=$'\t' read -r host platform cores libc gpu memory compcap cuda driver opencl cpu_version gpu_version; do
        fits="contains(name, '_${suffix[$platform]:-none}') and not(min_libc_version > '0${libc//[.-]/}' or ngpus)"
        [[ $cpu_version != plain ]] || cpu_version=none
        if ((cores > 1)); then
            assert_equal "$host: $(first_class "min_ncpus <= $cores")" "$host: $cpu_version"
        else
            assert_equal "$host: $(first_class "not(gpu_type or min_ncpus > 1)")" "$host: $cpu_version"
        fi
        assert_equal "$host: $(first_class "gpu_type = '$gpu' and min_gpu_ram_mb <= '$memory' and
            (min_opencl_version <= '${opencl/./0}' or min_nvidia_compcap <= '${compcap/./0}' and
             min_cuda_version <= '$cuda' and min_driver_version <= '$driver')")" "$host: $gpu_version"
        count=$((count + 1))
    done < <(host_rows)
    ((count >= 12))
}

@test "the templates keep blocks, name the worker's files, and have the line breaks that BOINC needs" {
    cd "$ROOT/templates"
    xmllint --noout ./*.xml
    assert_equal "$(xmllint --xpath 'count(//file_info[sticky and no_delete and number > 0])' kindred_in.xml)" 2
    assert_equal "$(xmllint --xpath 'count(//file_info[sticky or no_delete])' kindred_in.xml)" 2
    assert_equal "$(xmllint --xpath '//open_name/text()' kindred_in.xml kindred_out.xml | xargs)" \
        "$(sed -n 's/^#define WORKER_\(UNIT\|QUERY\|TARGET\|RESULT\)_FILE //p' "$ROOT/app/worker/contract.h" | xargs)"
    assert_matches "$(<"$ROOT/app/unit/unit.h")" \
        "UNIT_RESULT_LIMIT $(xmllint --xpath '//max_nbytes/text()' kindred_out.xml)U"
    assert_equal "$(head -1 kindred_out.xml)" '<output_template>'
    assert_equal "$(grep -Ecx ' *</?(result|file_info)>' kindred_out.xml)" 4
    # A script's keyword arguments are dropped by recent servers, so each script is named bare.
    refute_matches "$(xmllint --xpath '//cmd/text()' daemons.xml)" "[\"']"
}
