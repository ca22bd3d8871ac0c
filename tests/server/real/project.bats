#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr
# One story, in order, on a real BOINC server with real clients. SERVER_PROTEINS sets the job's size.

load ../../helpers/common
load ../placeholders
load server
load volunteers

setup_file() {
    export BATS_NO_PARALLELIZE_WITHIN_FILE=true
    server_start
    cd "$SERVER" || return
    gzip -dc /usr/share/doc/mmseqs2/example-data/DB.fasta.gz | first_records "${SERVER_PROTEINS:-3000}" - >proteins.faa
}

teardown_file() {
    server_stop
}

setup() {
    cd "$SERVER" || return
}

say() {
    echo "# $*" >&3
}

# has_rows STATEMENT
has_rows() {
    [[ -n $(sql "$1 limit 1") ]]
}

status_of() {
    kindred status --job "$1" 2>/dev/null | sed -n "s/^$2  *//p"
}

# work_until CLIENTS COMMAND...: prods the clients, whose own back-off is minutes long, until the command succeeds.
work_until() {
    local clients=$1 deadline=$((SECONDS + 3600))
    shift
    until "$@"; do
        ((SECONDS < deadline)) || fail "gave up waiting for: $*" || return
        # shellcheck disable=SC2086
        client_update $clients
        sleep 3
    done
}

feeder_has_work() {
    (($(cd "$PROJECT" && bin/show_shmem | grep -c ' kindred ') >= $1))
}

@test "deploy stops for offline signatures, then adds all platforms, and again does nothing" {
    local file
    make_placeholders placeholders
    mv "$PROJECT/keys/code_sign_private" offline-key
    refuses 1 'stopped for signatures' kindred deploy --project "$PROJECT" --workers placeholders
    for file in "$PROJECT"/kindred/signing/*; do "$PROJECT/bin/sign_executable" "$file" offline-key >"$file.sig"; done
    succeeds kindred deploy --project "$PROJECT" --workers placeholders
    assert_matches "$stderr" 'one user can fill a quorum'
    assert_equal "$(sql 'select count(*) from app_version')" 22
    succeeds kindred deploy --project "$PROJECT" --workers placeholders
    assert_equal "$output" ''
    mv offline-key "$PROJECT/keys/code_sign_private"
}

@test "the scheduler answers each host of the table as stated" {
    local row key wrong=0 cpu gpu
    kindred plan -q proteins.faa -d proteins.faa --job table-job --unit-cells 1e9 2>plan.log >&2
    succeeds kindred submit --job table-job --project "$PROJECT" --max-open 100
    # The scheduler's choice among versions has a random part, which a test cannot have.
    sed -i 's|<config>|&\n<version_select_random_factor>0</version_select_random_factor>|
            s|<max_wus_to_send>[0-9]*<|<max_wus_to_send>1<|' "$PROJECT/config.xml"
    start_daemons
    wait_until 120 feeder_has_work 60
    key=$(make_account table)
    while IFS=$'\t' read -ra row; do
        cpu=$(version_for "$key" cpu "${row[@]:1:9}") gpu=$(version_for "$key" gpu "${row[@]:1:9}")
        say "${row[0]}: $cpu, $gpu"
        [[ "$cpu $gpu" == "${row[10]} ${row[11]}" ]] || wrong=$((wrong + 1))
    done < <(host_rows)
    assert_equal "$wrong" 0
}

@test "a job is cancelled and retired" {
    succeeds kindred cancel --job table-job --project "$PROJECT"
    assert_equal "$(status_of table-job running)" 0
    run ! has_rows 'select id from result where server_state = 2'
    succeeds kindred retire --job table-job --project "$PROJECT"
    assert_equal "$(find "$PROJECT/download" -name '*_block_*')" ''
}

@test "the real workers replace the placeholders, and a job of 20 units or more is submitted" {
    sed -i 's|<max_wus_to_send>1<|<max_wus_to_send>4<|' "$PROJECT/config.xml"
    sql 'update result set server_state = 5, outcome = 4 where server_state = 4' # the table's hosts never reply
    succeeds kindred deploy --project "$PROJECT" --workers "$BUILD/bin" --safe-settings 3>&-
    assert_matches "$output" 'restart the daemons'
    refute_matches "$stderr" 'quorum|certificates'
    has_rows 'select id from app_version where version_num = 101'
    kindred plan -q proteins.faa --job job --block-size $(($(grep -v '^>' proteins.faa | wc -c) / 6)) 2>plan.log >&2
    succeeds kindred submit --job job --project "$PROJECT"
    say "$(grep -c '^>' proteins.faa) proteins; $(head -1 <<<"$stderr")"
    (($(status_of job running) >= 20))
    succeeds kindred submit --job job --project "$PROJECT"
    assert_matches "$stderr" 'nothing to send'
}

@test "a client that cheats reports success" {
    local files
    files=$(client_folder cheat)
    mkdir -p "$files"
    cp "$BUILD/tests/server/forge" "$files/"
    cp "$BATS_TEST_DIRNAME/cheat.sh" "$files/kindred_cpu"
    sed -e 's|</app>|&\n<file>\n<name>forge</name>\n<executable/>\n</file>|' \
        -e '/<\/app_version>/{s|.*|<file_ref>\n<file_name>forge</file_name>\n</file_ref>\n&\n</app_info>|;q}' \
        "$ROOT/templates/app_info.xml" >"$files/app_info.xml"
    client_start cheat
    work_until cheat has_rows "select result.id from result join user on user.id = userid where user.name = 'cheat'"
    client_command cheat --project "$PROJECT_URL" nomorework
    all_reported() {
        ! has_rows "select result.id from result join user on user.id = userid where user.name = 'cheat' and outcome = 0"
    }
    work_until cheat all_reported
    client_stop cheat
    assert_equal "$(sql "select distinct outcome from result join user on user.id = userid where user.name = 'cheat'")" 1
}

@test "two honest clients finish the job, the cheat earns nothing, and export gives the bytes of search" {
    client_start ada
    client_start ben
    nothing_runs() { (($(status_of job running) == 0)); }
    work_until 'ada ben' nothing_runs
    assert_equal "$(status_of job 'done')" "$(status_of job units)"
    succeeds kindred export --job job -o hits.tsv
    succeeds kindred search -q proteins.faa -o expected.tsv --backend cpu
    assert_same_file hits.tsv expected.tsv
    say "$(wc -l <hits.tsv) hits; user, results, valid, invalid, credit:"
    sql "select user.name, count(*), sum(validate_state = 1), sum(validate_state = 2), round(sum(granted_credit), 4)
         from result join user on user.id = userid where user.name <> 'table' group by user.name" >users.tsv
    say "$(xargs -d '\n' printf '%s; ' <users.tsv)"
    say "$(grep -h -m 1 'is invalid' "$PROJECT"/log_*/kindred_validator.log)"
    assert_matches "$(<users.tsv)" $'^cheat\t([0-9]+)\t0\t\\1\t0.0000$'
    assert_equal "$(grep -Ec $'^(ada|ben)\t([0-9]+)\t\\2\t0\t' users.tsv)" 2
    run ! has_rows 'select result.id from result join workunit on workunit.id = workunitid
        where validate_state = 1 and abs(granted_credit / rsc_fpops_est * 86400e9 - 200) > 1'
}

@test "the results pass verify, and retiring the job takes its blocks off the server and the clients" {
    blocks_on() { find "$@" -name '*_block_*' | grep -q .; }
    clients_are_clean() { ! blocks_on clients/ada clients/ben; }
    succeeds kindred verify --job job --spot-checks 2
    blocks_on "$PROJECT/download"
    blocks_on clients/ada
    succeeds kindred retire --job job --project "$PROJECT"
    run ! blocks_on "$PROJECT/download"
    work_until 'ada ben' clients_are_clean
}
