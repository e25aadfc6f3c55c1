name: Review

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, edited] # edited: for another base
  issue_comment:
    types: [created]
  pull_request_review:
    types: [submitted]
  pull_request_review_comment:
    types: [created]

permissions:
  contents: write # the checkpoints, and resolving threads
  pull-requests: write # the comment and the review
  issues: read # the issues that a pull request closes
  statuses: write

jobs:
  review:
    if: >-
      (github.event_name == 'pull_request' && !github.event.pull_request.draft) ||
      ((github.event.issue.pull_request || github.event.pull_request) &&
      contains(github.event.comment.body || github.event.review.body, '/hank'))
    runs-on: ubuntu-latest
    # On the job, so that other comments take no place in the queue. Only a push cancels, since anyone can comment.
    concurrency:
      group: review-${{ github.event.pull_request.number || github.event.issue.number }}
      cancel-in-progress: ${{ github.event.action == 'synchronize' }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with: { persist-credentials: false }
      - uses: OWNER/hank-action@v1
        with:
          hank: builtin:pr-review
          max-cost: 5
          max-total-cost: 25
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
