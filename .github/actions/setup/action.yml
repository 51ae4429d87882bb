name: Set up dimfuzz
description: Provides micromamba for ./dev, and keeps the compiler's cache between runs.
inputs:
  preset:
    description: The build that the job uses, release or sanitize.
    default: release
runs:
  using: composite
  steps:
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
    - uses: actions/cache@v4
      with:
        path: ~/.cache/dimfuzz/ccache
        key: dimfuzz-ccache-${{ inputs.preset }}-${{ github.sha }}
        restore-keys: dimfuzz-ccache-${{ inputs.preset }}-
