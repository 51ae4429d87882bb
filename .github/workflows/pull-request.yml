name: Pull request
on:
  pull_request:
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
      - name: Tests, corpus replay and linters
        run: ./dev test && ./dev test --slow && ./dev lint
      - name: Short fuzz
        run: ci/nightly
        env:
          TIME: 120
          SEED: ${{ github.run_id }}
          OUT: out
      - if: ${{ always() }}
        uses: ./.github/actions/save-cache
      - if: ${{ !cancelled() && hashFiles('out/summary.md') != '' }}
        run: cat out/summary.md >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ failure() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: out
          if-no-files-found: ignore
