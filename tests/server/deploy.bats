#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr

load ../helpers/common
load stand-in

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    make_project
    make_placeholders dist
    mkdir few
    cp dist/x86_64-pc-linux-gnu/kindred_{cpu,cuda} few
}

deploy() {
    kindred deploy --project "$PROJECT" --workers few "$@"
}

snapshot() {
    (cd "$PROJECT" && find . ! -name calls ! -name . -printf '%p %T@ %s\n' | sort)
}

current_versions() {
    sql 'select plan_class, max(version_num) from app_version where deprecated = 0 group by platformid, plan_class' | xargs
}

class_value() {
    xmllint --xpath "string(//plan_class[name = '$1']/$2)" "$PROJECT/plan_class_spec.xml"
}

@test "deploy adds every platform's versions, with each one's needs read from its program" {
    sed -i 's/compcap=500 cuda=12000 driver=52560/compcap=750 cuda=13000 driver=58000/; s/2\.3$/2.34/' \
        dist/x86_64-pc-linux-gnu/kindred_cuda
    succeeds deploy --workers dist
    assert_equal "$(sql 'select count(*), min(version_num) from app_version')" '22|100'
    assert_equal "$(sql "select count(*) from app_version where plan_class = ''")" 2
    assert_equal "$(sql 'select locality_scheduling from app')" 1
    assert_equal "$(class_value kindred_cuda_linux '*[starts-with(name(), "min_nvidia")]')" 750
    assert_equal "$(class_value kindred_cuda_linux min_cuda_version)" 13000
    assert_equal "$(class_value kindred_cuda_linux min_driver_version)" 58000
    assert_equal "$(class_value kindred_cuda_linux min_libc_version)" 234
    assert_equal "$(class_value kindred_mt_linux min_libc_version)" 217
    assert_equal "$(class_value kindred_cuda_win64 min_nvidia_compcap)" 500
    assert_equal "$(class_value kindred_cuda_win64 min_libc_version)" ''
    cd "$PROJECT/apps/kindred/1.00"
    assert_matches "$(<windows_x86_64__kindred_cuda_win64/version.xml)" '<api_version>7.4.0<'
    assert_equal "$(grep -l '<logical_name>cudart64_12.dll<' ./*/version.xml)" \
        ./windows_x86_64__kindred_cuda_win64/version.xml
    xmllint --noout ./*/version.xml "$PROJECT"/*.xml
    refute_matches "$(ls)" 2gpu
}

@test "a dry run lists what a real run then does, and a second run does nothing" {
    local before planned
    before=$(snapshot)
    succeeds deploy --dry-run
    planned=$output
    assert_equal "$(snapshot)" "$before"
    succeeds deploy
    assert_equal "${planned//would /}" "$output"
    assert_matches "$(<"$PROJECT/calls")" '^start --cron'
    before=$(snapshot)
    succeeds deploy
    assert_equal "$output" ''
    assert_matches "$stderr" 'up to date'
    assert_equal "$(snapshot)" "$before"
}

@test "the project's own classes, daemons, comments and permissions stay" {
    local own='<plan_class><name>vbox</name><virtualbox/></plan_class> <!-- </plan_classes> -->'
    printf '\xef\xbb\xbf<plan_classes>\r\n%s\r\n</plan_classes>\r\n' "$own" >"$PROJECT/plan_class_spec.xml"
    chmod 600 "$PROJECT/config.xml"
    cp "$PROJECT/config.xml" old.xml
    succeeds deploy
    grep -qF "$own" "$PROJECT/plan_class_spec.xml"
    assert_equal "$(head -c 1 "$PROJECT/plan_class_spec.xml")" '<'
    assert_equal "$(xmllint --xpath 'count(/plan_classes/plan_class)' "$PROJECT/plan_class_spec.xml")" 4
    assert_equal "$(xmllint --xpath 'count(/boinc/daemons/daemon)' "$PROJECT/config.xml")" 6
    refute_matches "$(diff old.xml "$PROJECT/config.xml")" '^<'
    assert_equal "$(stat -c %a "$PROJECT/config.xml")" 600
    sed -i 's/script_validator -d 2/script_validator --mod 2 0/' "$PROJECT/config.xml"
    succeeds deploy
    assert_equal "$output" ''
}

@test "deploy does not turn off the built-in classes that another application uses" {
    sql "insert into app (name) values ('other'); insert into app_version (appid, plan_class) values (1, 'mt')"
    refuses 1 'other uses the built-in plan class mt' deploy
    [[ ! -e $PROJECT/plan_class_spec.xml && ! -e $PROJECT/apps ]]
    echo '<plan_classes><plan_class><name>mt</name></plan_class>' >"$PROJECT/plan_class_spec.xml"
    refuses 1 'lacks <plan_classes> or </plan_classes>' deploy
}

@test "a changed worker gets the next number, and a version that is no longer wanted is deprecated" {
    succeeds deploy --two-gpus
    assert_matches "$stderr" 'hosts with one card'
    assert_equal "$(class_value kindred_cuda_2gpu_linux ngpus)" 2
    echo changed >>few/kindred_cuda
    succeeds deploy
    assert_equal "$(current_versions)" 'kindred_cuda_linux|101 kindred_mt_linux|100 kindred_plain_linux|100'
}

@test "deploy warns of unsafe settings, and changes them only on request" {
    sed -i 's|<cmd>feeder</cmd>|&<disabled>1</disabled>|' "$PROJECT/config.xml"
    succeeds deploy
    assert_matches "$stderr" 'one user can fill a quorum'
    assert_matches "$stderr" 'uploads carry no certificates'
    assert_matches "$stderr" 'code_sign_private; keep it offline'
    assert_matches "$stderr" 'no enabled feeder'
    assert_matches "$(<"$PROJECT/config.xml")" '<one_result_per_user_per_wu>0<'
    succeeds deploy --safe-settings
    sql 'update app set target_nresults = 2'
    succeeds deploy
    refute_matches "$stderr" 'quorum|certificates'
    assert_matches "$stderr" 'adaptive replication'
    xmllint --noout "$PROJECT/config.xml"
}

@test "turning certificates on restarts a running project, and waits for the tasks that have none" {
    touch "$PROJECT/running"
    sql "insert into result (server_state, xml_doc_in) values (4, '<file_info/>'), (5, '<file_info/>'), (2, '<xml_signature>')"
    succeeds deploy --safe-settings
    assert_matches "$(grep -A 1 '^stop' "$PROJECT/calls" | xargs)" '^stop start$'
    assert_matches "$stderr" '1 task made without certificates'
    assert_matches "$(<"$PROJECT/config.xml")" '<ignore_upload_certificates>1<'
    sql 'update result set server_state = 5 where server_state = 4'
    succeeds deploy --safe-settings
    assert_equal "$output" 'change config.xml: ignore_upload_certificates 0'
}

@test "settings are read as BOINC reads them: not in comments, also as <tag />, and the last one counts" {
    sed -i -e 's|<one_result_per_user_per_wu>0.*|<!-- <one_result_per_user_per_wu/> -->|' \
        -e 's|<dont_generate_upload_certificates/>|<dont_generate_upload_certificates />|' \
        -e 's|<ignore_upload_certificates>1|<ignore_upload_certificates>0</ignore_upload_certificates>\n&|' \
        "$PROJECT/config.xml"
    succeeds deploy
    assert_matches "$stderr" 'one user can fill a quorum'
    assert_matches "$stderr" 'uploads carry no certificates'
    assert_matches "$stderr" 'anyone can fill the upload folder'
    succeeds deploy --safe-settings
    assert_equal "$(xmllint --xpath '//config/*[contains(name(), "_certificates")]/text()' "$PROJECT/config.xml" | xargs)" \
        '0 0 0'
    assert_equal "$(xmllint --xpath '//one_result_per_user_per_wu/text()' "$PROJECT/config.xml")" 1
    assert_matches "$(<"$PROJECT/config.xml")" '<!-- <one_result_per_user_per_wu/> -->'
}

@test "a restart that failed is made by the next run, before certificates are wanted" {
    touch "$PROJECT/running"
    mv "$PROJECT/bin/stop" .
    refuses 1 'cannot run bin/stop' deploy --safe-settings
    mv stop "$PROJECT/bin/"
    succeeds deploy --safe-settings
    assert_matches "$(grep -A 1 '^stop' "$PROJECT/calls" | xargs)" '^stop start$'
}

@test "the web server can read the workers whatever the umask, and a damaged or lost copy is replaced" {
    umask 077
    succeeds deploy
    assert_equal "$(find "$PROJECT/download" -type f ! -perm -044)" ''
    truncate -s 5 "$PROJECT"/download/kindred_cpu_*
    rm "$PROJECT"/download/kindred_cuda_*
    succeeds deploy
    assert_equal "${#lines[@]}" 2
    assert_same_file few/kindred_cpu "$PROJECT"/download/kindred_cpu_*
    assert_same_file few/kindred_cuda "$PROJECT"/download/kindred_cuda_*
}

@test "without the private key deploy stops for signatures, refuses a wrong one, and then goes on" {
    local file
    mv "$PROJECT/keys/code_sign_private" offline-key
    refuses 1 'stopped for signatures.*2 to go' deploy
    [[ ! -e $PROJECT/apps && ! -e $PROJECT/plan_class_spec.xml ]]
    for file in "$PROJECT"/kindred/signing/*; do "$PROJECT/bin/sign_executable" "$file" offline-key >"$file.sig"; done
    mv "$file.sig" good.sig
    echo junk >"$file.sig"
    refuses 1 "${file##*/}.sig is not a signature" deploy
    mv good.sig "$file.sig"
    succeeds deploy
    assert_equal "$(sql 'select count(*) from app_version')" 3
}

@test "a tool that fails and exits 0 is noticed, and the next run finishes the work" {
    local tool
    for tool in php sign_executable xadd update_versions; do
        touch "$PROJECT/idle-$tool"
        refuses 1 'something went wrong|does not accept' deploy
        rm "$PROJECT/idle-$tool"
    done
    refute_matches "$(<"$PROJECT/config.xml")" kindred_validate
    succeeds deploy
    assert_equal "$(current_versions)" 'kindred_cuda_linux|100 kindred_mt_linux|100 kindred_plain_linux|100'
}

@test "an installed kindred finds its workers, and ships the libraries of this machine's" {
    mkdir -p prefix/bin prefix/lib
    cp "$BUILD/bin/kindred" prefix/bin/
    refuses 1 'no workers in .*prefix/bin' prefix/bin/kindred deploy --project "$PROJECT"
    cp "$BUILD/bin/kindred" prefix/bin/kindred_cpu # a real program that needs zlib
    succeeds prefix/bin/kindred deploy --project "$PROJECT"
    assert_matches "$(cat "$PROJECT"/apps/kindred/1.00/*_mt_*/version.xml)" '<logical_name>libz.so.1<'
    refute_matches "$(cat "$PROJECT"/apps/kindred/1.00/*_mt_*/version.xml)" 'libc.so|libm.so'
    (($(xmllint --xpath 'string(//min_libc_version)' "$PROJECT/plan_class_spec.xml") >= 217))
    mv dist prefix/lib/kindred
    succeeds prefix/bin/kindred deploy --project "$PROJECT" --dry-run
    assert_matches "$output" 'apps/kindred/1.01/windows_intelx86$'
}

@test "libraries beside a worker, and those that they need, are shipped though this machine lacks them" {
    mkdir carried
    cc -shared -x c - -o carried/libinner.so.1 -Wl,-soname,libinner.so.1 <<<'int inner(void) { return 0; }'
    cc -shared -x c - -x none carried/libinner.so.1 -o carried/libouter.so.1 -Wl,-soname,libouter.so.1 \
        <<<'int inner(void); int outer(void) { return inner(); }'
    cc -x c - -x none carried/libouter.so.1 -Wl,-rpath-link,carried -o carried/kindred_cpu \
        <<<'int outer(void); int main(void) { return outer(); }'
    succeeds deploy --workers carried
    assert_equal "$(xmllint --xpath '//logical_name/text()' "$PROJECT"/apps/kindred/1.00/*_mt_*/version.xml | xargs)" \
        'libouter.so.1 libinner.so.1'
    rm carried/libinner.so.1
    refuses 1 'needs libinner.so.1' deploy --workers carried
}

@test "a wrong project or wrong workers are refused by name" {
    refuses 2 'project' kindred deploy
    refuses 1 'nowhere: No such file' kindred deploy --project nowhere
    refuses 1 'dist is not a BOINC project' kindred deploy --project dist
    rm dist/windows_x86_64/*.dll
    refuses 1 'kindred_cuda.exe needs the cudart DLL' deploy --workers dist
    echo other >few/kindred_cuda
    refuses 1 'kindred_cuda does not say which cards' deploy
    rm "$PROJECT/bin/stage_file_native"
    refuses 1 'stage_file_native is missing' deploy
}

@test "a database that is out of reach, or refuses a statement, fails deploy with the reason" {
    mv "$PROJECT/database" .
    refuses 1 'cannot connect to the database' deploy
    mv database "$PROJECT"
    sql 'drop table app'
    refuses 1 'no such table: app' deploy
}

@test "deploy adds serve and db_purge as tasks, a limit on a GPU's tasks, and settings that it remembers" {
    sed -i 's|</boinc>|<tasks><task><cmd>db_purge --app other</cmd></task></tasks>\n&|' "$PROJECT/config.xml"
    echo '<config><max_jobs_in_progress><app><app_name>other</app_name></app></max_jobs_in_progress></config>' \
        >"$PROJECT/config_aux.xml"
    succeeds deploy --credit 50000 --keep-days 3
    assert_equal "$(xmllint --xpath '/boinc/tasks/task/cmd/text()' "$PROJECT/config.xml" | cut -d ' ' -f 1,2 | xargs)" \
        'db_purge --app kindred serve db_purge -d'
    assert_equal "$(xmllint --xpath '//app/app_name/text() | //app/gpu_limit[per_proc]/jobs/text()' \
        "$PROJECT/config_aux.xml" | xargs)" 'other kindred 12'
    sed -i 's/>12</>30</' "$PROJECT/config_aux.xml"
    sed -i 's/>1 minutes</>10 minutes</' "$PROJECT/config.xml"
    succeeds deploy --max-open 2
    assert_equal "$output" 'change kindred/settings.xml'
    assert_equal "$(xmllint --xpath '/settings/*/text()' "$PROJECT/kindred/settings.xml" | xargs)" '2 50000 3'
    plan_job job
    succeeds kindred submit --job job --project "$PROJECT"
    assert_equal "$(sql 'select count(*), round(sum(credit) / sum(estimate) / 5 * 86400e12) from workunit')" '2|50000.0'
}

@test "the scheduler's and the feeder's settings change only on request, and those that will do stay" {
    sed -i 's|<config>|&<gpu_multiplier>20</gpu_multiplier>|' "$PROJECT/config.xml"
    succeeds deploy
    assert_matches "$stderr" 'slower version than their best, as version_select_random_factor is 1'
    assert_matches "$stderr" 'can get 32-bit versions'
    assert_matches "$stderr" "feeder ignores jobs' priorities"
    refute_matches "$stderr" 'daily quota'
    refute_matches "$(<"$PROJECT/config.xml")" 'random_factor|prefer_primary|priority_order'
    succeeds deploy --safe-settings
    assert_equal "$(xmllint --xpath '(//gpu_multiplier | //prefer_primary_platform | //version_select_random_factor |
        //daemon[1]/cmd)/text()' "$PROJECT/config.xml" | xargs)" '20 1 0.05 feeder --priority_order_create_time'
    refute_matches "$stderr" safe-settings
}

@test "--web adds the pages and keeps the project's own description, and later runs keep the pages up to date" {
    echo mine >"$PROJECT/html/project/project_description.php"
    succeeds deploy
    [[ ! -e $PROJECT/html/user/kindred.php ]]
    umask 077
    succeeds deploy --web
    assert_equal "$(grep -c "_PREF', true" "$PROJECT/html/project/project.inc")" 2
    assert_equal "$(stat -c %a "$PROJECT"/{kindred/requests,results,kindred/status,html/user/kindred.php} | xargs)" \
        '2770 2770 2750 644'
    echo old >"$PROJECT/html/user/kindred.php"
    succeeds deploy
    assert_equal "$output" 'change html/user/kindred.php'
    assert_equal "$(<"$PROJECT/html/project/project_description.php")" mine
}

@test "of two download folders in config.xml the last counts, as for BOINC" {
    sed -i 's|<config>|&<download_dir>old</download_dir>|' "$PROJECT/config.xml"
    succeeds deploy
    [[ ! -e $PROJECT/old ]]
    assert_same_file few/kindred_cpu "$PROJECT"/download/kindred_cpu_*
}
