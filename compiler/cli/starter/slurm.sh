#!/bin/sh
# Runs one agentc command as a Slurm job array, and merges the shards in a job that waits for them.
#
#     sh slurm.sh                                    checks every specification
#     sh slurm.sh recover main.agent --repeats 200   or any other `check`, `fit` or `recover`
#
# agentc must be on the PATH, and the nodes must share this folder. sbatch reads your partition, account
# and time limit from SBATCH_PARTITION, SBATCH_ACCOUNT and SBATCH_TIMELIMIT.
set -eu
SHARDS=${SHARDS:-@SHARDS@}
export SHARDS

case ${AGENTC_STEP:-submit} in
  submit)
    [ $# -gt 0 ] || set -- check . --cache .agentc/cache
    mkdir -p .agentc
    RESULTS=$(mktemp -d .agentc/run-XXXXXX)
    export RESULTS
    array=$(AGENTC_STEP=shard sbatch --parsable --job-name agentc --array "1-$SHARDS" --requeue --output "$RESULTS/shard-%a.log" "$0" "$@")
    # It starts however the shards end, so that its log names any that is missing.
    merge=$(AGENTC_STEP=merge sbatch --parsable --job-name agentc-merge --dependency "afterany:${array%%;*}" --output "$RESULTS/merge.log" "$0")
    echo "jobs ${array%%;*} and ${merge%%;*} will write $RESULTS"
    ;;
  shard)
    agentc "$@" --jobs "${SLURM_CPUS_ON_NODE:-1}" --shard "$SLURM_ARRAY_TASK_ID/$SHARDS" > "$RESULTS/shard-$SLURM_ARRAY_TASK_ID.json"
    ;;
  merge)
    status=0
    agentc merge "$RESULTS"/shard-*.json --format json --report "$RESULTS/report.html" > "$RESULTS/result.json" || status=$?
    echo "$status" > "$RESULTS/status"
    exit "$status"
    ;;
esac
