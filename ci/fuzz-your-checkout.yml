# Copy this into .github/workflows/ of a RETURNN repository. Set the repository variable DIMFUZZ_REPOSITORY to
# the OWNER/NAME of dimfuzz, and keep the accepted findings in tests/dimfuzz-known/.
name: dimfuzz
on:
  schedule:
    - cron: 17 1 * * *
  workflow_dispatch:
permissions:
  contents: read
jobs:
  fuzz:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.DIMFUZZ_REPOSITORY }}
          path: dimfuzz
      - uses: ./dimfuzz/.github/actions/setup
      - run: mkdir -p "$KNOWN" && dimfuzz/ci/nightly
        env:
          TARGET: returnn@.
          KNOWN: tests/dimfuzz-known
          OUT: out
      - if: ${{ !cancelled() && hashFiles('out/summary.md') != '' }}
        run: cat out/summary.md >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: dimfuzz-report
          path: out
