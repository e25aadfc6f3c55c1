name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  ci:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, node: 20 } # the oldest Node that we support
          - { os: ubuntu-latest, node: own } # what the recipes run on: Ubuntu 26.04, with Node 24
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with: { persist-credentials: false }

      # This image's conda also fetches act and actionlint for .ci/run. The newer image has no conda.
      - name: Install Node 20
        if: matrix.node == 20
        run: |
          "$CONDA/bin/conda" create --yes --quiet --prefix "$RUNNER_TOOL_CACHE/node-20" --override-channels -c conda-forge nodejs=20
          printf '%s\n' "$CONDA/condabin" "$RUNNER_TOOL_CACHE/node-20/bin" >> "$GITHUB_PATH"

      # AppArmor denies them to any program without a profile, and unshare, which seals the tests, needs them as bubblewrap does.
      - name: Allow user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

      - run: .ci/run
