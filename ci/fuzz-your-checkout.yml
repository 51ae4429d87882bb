# Copy this into .github/workflows/ of a RETURNN repository, and fill in the two empty values under `env`.
#
# A pull request fails only on regressions against its base. A night compares with the last green night. Until
# there is one, it fails on any finding that is not in tests/dimfuzz-known/; to skip that stage, start it once by
# hand with `since` set to HEAD.
name: dimfuzz
on:
  pull_request:
  schedule:
    - cron: 17 1 * * *
  workflow_dispatch:
    inputs:
      since:
        description: A git revision to compare with, in place of the last green night's
        default: ""
# Not repository variables, which a pull request from a fork does not get.
env:
  # As OWNER/NAME.
  DIMFUZZ_REPOSITORY: ""
  # A full hash, so that the verdict changes only when you upgrade.
  DIMFUZZ_COMMIT: ""
  # The PyTorch to test on.
  TORCH_VERSION: "2.14.1"
  # Tells the script for nightly runs to use the installed command.
  DIMFUZZ: dimfuzz
permissions:
  contents: read
concurrency:
  group: dimfuzz-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}
jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      # Without a ref, the checkout below would take whatever the default branch holds.
      - name: Check that dimfuzz is pinned
        run: |
          if [[ -z $DIMFUZZ_REPOSITORY || ! $DIMFUZZ_COMMIT =~ ^[0-9a-f]{40}$ ]]; then
            echo "::error::Set DIMFUZZ_REPOSITORY, and DIMFUZZ_COMMIT to a full hash, in this workflow."
            exit 1
          fi
      # A pull request is checked out as its merge into the base branch, whose first parent is that branch. A
      # night needs the whole history, as the last green one may be any number of commits ago.
      - uses: actions/checkout@v4
        with:
          fetch-depth: ${{ github.event_name == 'pull_request' && 2 || 0 }}
      - uses: actions/checkout@v4
        with:
          repository: ${{ env.DIMFUZZ_REPOSITORY }}
          ref: ${{ env.DIMFUZZ_COMMIT }}
          path: dimfuzz

      # The wheel is not published, so the first run builds it. Later ones take it from the cache.
      - id: wheel
        uses: actions/cache/restore@v4
        with:
          path: dimfuzz-wheel
          key: dimfuzz-wheel-${{ env.DIMFUZZ_COMMIT }}
      - if: steps.wheel.outputs.cache-hit != 'true'
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - if: steps.wheel.outputs.cache-hit != 'true'
        run: dimfuzz/dev package --wheel dimfuzz-wheel
      - if: steps.wheel.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: dimfuzz-wheel
          key: dimfuzz-wheel-${{ env.DIMFUZZ_COMMIT }}
      # From 3.12 on, dimfuzz can aim at the lines that changed.
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Install dimfuzz and PyTorch
        run: |
          pip install dimfuzz-wheel/*.whl
          uv pip install --system --torch-backend cpu "torch==$TORCH_VERSION"

      - name: Compare with the base branch
        if: github.event_name == 'pull_request'
        run: dimfuzz/ci/nightly
        env:
          TARGET: returnn@.
          SINCE: HEAD^1
          KNOWN: ""
          TIME: 300
          SEED: ${{ github.run_id }}
          OUT: out

      - if: github.event_name != 'pull_request'
        uses: actions/cache/restore@v4
        with:
          path: dimfuzz-last-green
          # No cache has this key, so the newest one is taken.
          key: dimfuzz-last-green-newest
          restore-keys: dimfuzz-last-green-
      - name: Compare with the last green night
        if: github.event_name != 'pull_request'
        run: mkdir -p "$KNOWN" && dimfuzz/ci/nightly
        env:
          TARGET: returnn@.
          LAST_GREEN: dimfuzz-last-green
          SINCE: ${{ inputs.since }}
          KNOWN: tests/dimfuzz-known
          SEED: ${{ github.run_id }}
          OUT: out
      - if: github.event_name != 'pull_request' && hashFiles('dimfuzz-last-green') != ''
        uses: actions/cache/save@v4
        with:
          path: dimfuzz-last-green
          key: dimfuzz-last-green-${{ github.run_id }}-${{ github.run_attempt }}

      - if: ${{ !cancelled() && hashFiles('out/summary.md') != '' }}
        run: cat out/summary.md >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: dimfuzz-report
          path: out
