#!/usr/bin/env bash
#SBATCH --job-name=dimfuzz-merge
#SBATCH --time=30
# Runs however the shards ended: one with a new finding exits 1.
exec "$NIGHTLY" merge "$OUT"/shards/*/
