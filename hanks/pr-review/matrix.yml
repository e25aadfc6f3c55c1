# Copy to .github/workflows/. It reviews the batches of a large pull request on up to eight runners.
name: Review on a matrix

on: pull_request

permissions:
  contents: write # the checkpoint branches, where the jobs meet
  pull-requests: write
  issues: read
  statuses: write

concurrency:
  group: review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  split:
    runs-on: ubuntu-latest
    outputs:
      matrix: ${{ steps.hank.outputs.matrix }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with: { persist-credentials: false }
      - id: hank
        uses: OWNER/hank-action@v2
        with:
          hank: builtin:pr-review
          mode: split
          jobs: 8
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}

  shard:
    needs: split
    # With nothing to share out, the split has already delivered the result.
    if: needs.split.outputs.matrix
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.split.outputs.matrix || '{"shard":[1]}') }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with: { persist-credentials: false }
      - uses: OWNER/hank-action@v2
        with:
          hank: builtin:pr-review
          shard: ${{ matrix.shard }}
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}

  join:
    needs: [split, shard]
    # After a failed leg too, so that the comment names it.
    if: ${{ !cancelled() && needs.split.outputs.matrix }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with: { persist-credentials: false }
      - uses: OWNER/hank-action@v2
        with:
          hank: builtin:pr-review
          mode: join
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
