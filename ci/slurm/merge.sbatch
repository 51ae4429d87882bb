#!/usr/bin/env bash
#SBATCH --job-name=dimfuzz-merge
#SBATCH --time=30
# Runs however the shards ended: one with a new finding exits 1.
# Naming them all lets the merge notice one that never started.
shards=()
for ((shard = 1; shard <= SHARDS; shard++)); do shards+=("$OUT/shards/$shard"); done
exec "$NIGHTLY" merge "${shards[@]}"
