#!/bin/sh
# script_assimilator's script: kindred_assimilate ID FILE, or kindred_assimilate --error MASK TASK ID BATCH.
# It always exits 0, as anything else stops the daemon. BOINC then deletes FILE, so a result that could not be stored
# is first put in kindred/held/, from where `kindred submit` collects it.
project=$(dirname "$0")/..
if [ "$1" = --error ]; then
    "$project/bin/kindred" assimilate --project "$project" --failed "$3" --error-mask "$2"
elif ! "$project/bin/kindred" assimilate --project "$project" --result "$2"; then
    held=$project/kindred/held
    mkdir -p "$held" && { ln -f -- "$2" "$held/" || cp -- "$2" "$held/"; } && echo "kept $2 in $held" >&2
fi
exit 0
