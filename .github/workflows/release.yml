name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

concurrency: release

jobs:
  # Among the rest, this proves that dist/ is what the sources build.
  ci:
    uses: ./.github/workflows/ci.yml

  # A job of its own, so that no dependency's code runs beside a token that can write.
  release:
    needs: ci
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
      - run: .github/move-major-tag "$GITHUB_REF_NAME"
