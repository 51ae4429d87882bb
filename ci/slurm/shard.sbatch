#!/usr/bin/env bash
#SBATCH --job-name=dimfuzz-shard
#SBATCH --signal=B:TERM@120
# One task of the array that ci/slurm/submit starts. The signal lets it write its report before the limit.
if [[ -n ${LAST_GREEN:-} ]]; then export LAST_GREEN=$OUT/base-version; fi
export SHARD=$SLURM_ARRAY_TASK_ID/$SHARDS JOBS=${SLURM_CPUS_PER_TASK:-1} OUT=$OUT/shards/$SLURM_ARRAY_TASK_ID
exec "$NIGHTLY" "$@"
