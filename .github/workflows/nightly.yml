name: Nightly
on:
  schedule:
    - cron: 17 1 * * *
  workflow_dispatch:
    inputs:
      base:
        description: A release of RETURNN to compare with, in place of the last green night's
        default: ""
permissions:
  contents: read
# Shards must agree on the last green night, so no other night may move it while they start.
concurrency: nightly-${{ github.ref }}
jobs:
  # Once for all shards, since a release may come out while they start.
  newest-returnn:
    runs-on: ubuntu-latest
    outputs:
      target: ${{ steps.pin.outputs.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
      - id: pin
        run: |
          target=$(TARGET=returnn ci/nightly pin)
          echo "target=$target" >>"$GITHUB_OUTPUT"

  fuzz:
    needs: newest-returnn
    # The other targets need no look-up.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        run: [impl, impl-sanitize, returnn, jax, onnx, tensorflow, torch-nested, compile]
        shard: [1, 2]
        include:
          - { run: impl, target: impl, preset: release, engine: random }
          - { run: impl-sanitize, target: impl, preset: sanitize, engine: libfuzzer }
          - { run: returnn, target: returnn, preset: release, engine: random }
          - { run: jax, target: returnn, backend: jax, preset: release, engine: random }
          - { run: onnx, target: returnn, backend: onnx, preset: release, engine: random }
          - { run: tensorflow, target: returnn, backend: tensorflow, preset: release, engine: random }
          - { run: torch-nested, target: torch-nested, preset: release, engine: random }
          - { run: compile, target: torch-nested, backend: compile, preset: release, engine: random }
    steps:
      - if: matrix.target == 'returnn' && needs.newest-returnn.result != 'success'
        run: echo "::error::The newest release of RETURNN could not be looked up." && exit 3
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
        with:
          preset: ${{ matrix.preset }}
      - if: matrix.engine == 'libfuzzer'
        uses: actions/cache@v4
        with:
          path: kept-corpus
          key: corpus-${{ matrix.run }}-${{ matrix.shard }}-${{ github.run_id }}
          restore-keys: corpus-${{ matrix.run }}-${{ matrix.shard }}-
      # The other targets have no earlier version to install, so any finding that is not known fails them.
      - if: matrix.target == 'returnn'
        uses: actions/cache/restore@v4
        with:
          path: last-green
          key: last-green-${{ matrix.run }}-newest
          restore-keys: last-green-${{ matrix.run }}-
      # Findings fail the merge job, so that a shard with one still saves its corpus. A failed build and
      # an unfinished run exit 3, and fail both jobs.
      - run: ci/nightly --engine "$ENGINE" || test $? = 1
        env:
          DIMFUZZ_PRESET: ${{ matrix.preset }}
          TARGET: ${{ matrix.target == 'returnn' && needs.newest-returnn.outputs.target || matrix.target }}
          BACKEND: ${{ matrix.backend }}
          ENGINE: ${{ matrix.engine }}
          SEED: ${{ github.run_id }}
          SHARD: ${{ matrix.shard }}/2
          CORPUS: kept-corpus
          LAST_GREEN: last-green
          BASE: ${{ matrix.target == 'returnn' && inputs.base && format('returnn@{0}', inputs.base) || '' }}
          OUT: out
      - if: ${{ always() }}
        uses: ./.github/actions/save-cache
        with:
          preset: ${{ matrix.preset }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}-of-${{ matrix.run }}
          path: |
            out
            !out/corpus
          retention-days: 7

  merge:
    needs: fuzz
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        run: [impl, impl-sanitize, returnn, jax, onnx, tensorflow, torch-nested, compile]
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*-of-${{ matrix.run }}
          path: shards
      # A single artifact may be unpacked without a folder of its own.
      - run: ci/nightly merge shards shards/*
        env:
          LAST_GREEN: last-green
          OUT: out
      # Only a green and complete night writes the file.
      - if: hashFiles('last-green') != ''
        uses: actions/cache/save@v4
        with:
          path: last-green
          key: last-green-${{ matrix.run }}-${{ github.run_id }}-${{ github.run_attempt }}
      - if: ${{ !cancelled() && hashFiles('out/summary.md') != '' }}
        run: cat out/summary.md >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report-${{ matrix.run }}
          path: out
