name: Nightly
on:
  schedule:
    - cron: 17 1 * * *
  workflow_dispatch:
permissions:
  contents: read
jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        run: [impl, impl-sanitize, returnn, torch-nested]
        shard: [1, 2]
        include:
          - { run: impl, target: impl, preset: release, engine: random }
          - { run: impl-sanitize, target: impl, preset: sanitize, engine: libfuzzer }
          - { run: returnn, target: returnn, preset: release, engine: random }
          - { run: torch-nested, target: torch-nested, preset: release, engine: random }
    steps:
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
      # Findings fail the merge job, so that a shard with one still saves its corpus.
      - run: ci/nightly --engine "$ENGINE" || test $? = 1
        env:
          DIMFUZZ_PRESET: ${{ matrix.preset }}
          TARGET: ${{ matrix.target }}
          ENGINE: ${{ matrix.engine }}
          SEED: ${{ github.run_id }}
          SHARD: ${{ matrix.shard }}/2
          CORPUS: kept-corpus
          OUT: out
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
        run: [impl, impl-sanitize, returnn, torch-nested]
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
          OUT: out
      - if: ${{ !cancelled() && hashFiles('out/summary.md') != '' }}
        run: cat out/summary.md >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report-${{ matrix.run }}
          path: out
