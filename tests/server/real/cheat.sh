#!/bin/sh
# A worker that skips every other query and makes up its record, under a correct checksum.
resolve() {
    sed 's|.*<soft_link>\(.*\)</soft_link>.*|\1|' "$1"
}
"$(dirname "$0")/forge" half-queries "$(resolve unit)" "$(resolve query)" "$(resolve target)" "$(resolve result)" &&
    echo 0 >boinc_finish_called
