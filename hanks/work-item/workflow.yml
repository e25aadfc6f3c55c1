# Copy to .github/workflows/work-item.yml on your default branch, which is where GitHub looks for these events.
name: Work item

on:
  issues:
    types: [labeled]
  issue_comment:
    types: [created]
  pull_request_review:
    types: [submitted]
  pull_request_review_comment:
    types: [created]

permissions:
  contents: write # the checkpoints, and the change's branch
  issues: write # comments and the phase label
  pull-requests: write

jobs:
  work-item:
    # Of the pull requests, this takes only its own. The Action checks who added the label or wrote the command.
    if: >-
      github.event.label.name == 'hank' || (contains(github.event.comment.body || github.event.review.body, '/hank') &&
      (!(github.event.issue.pull_request || github.event.pull_request) ||
      contains(github.event.issue.body || github.event.pull_request.body, 'hank-action:change')))
    runs-on: ubuntu-latest
    concurrency: work-item-${{ github.event.issue.number || github.event.pull_request.number }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ github.event.repository.default_branch }} # or a review would check out the agents' code for the next step
          persist-credentials: false
      # Install your toolchain and packages here, so that the agents can run your tests.
      - uses: OWNER/hank-action@v2
        with:
          hank: builtin:work-item
          workspace: repo
          deliver: pull-request
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
