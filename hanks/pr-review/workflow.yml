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
  merge_group:

permissions:
  contents: write # the checkpoints, and resolving threads
  pull-requests: write # the comment and the review
  issues: read # the issues that a pull request closes
  statuses: write

# Pushes and comments queue apart, so no comment cancels a push's review or takes its place. A fork's threads get no key, so no job.
concurrency:
  group: >-
    review-${{ github.event.pull_request.number || github.event.issue.number }}-${{ github.event_name == 'pull_request' && 'push' ||
    (github.event.issue || github.event.pull_request.head.repo.id == github.event.repository.id) &&
    (github.event.comment.in_reply_to_id || contains(github.event.comment.body || github.event.review.body, '/hank')) && 'talk' ||
    github.run_id }}
  cancel-in-progress: ${{ github.event.action == 'synchronize' }}

jobs:
  review:
    if: >-
      github.event_name == 'merge_group' ||
      (github.event_name == 'pull_request' && !github.event.pull_request.draft) ||
      ((github.event.issue.pull_request || github.event.pull_request.head.repo.id == github.event.repository.id) &&
      (github.event.comment.in_reply_to_id || contains(github.event.comment.body || github.event.review.body, '/hank')))
    runs-on: ubuntu-latest
    # The two queues take turns here. Each sends one job at a time, so none is dropped.
    concurrency: review-${{ github.event.pull_request.number || github.event.issue.number || github.ref }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with: { persist-credentials: false }
      - uses: OWNER/hank-action@v2
        with:
          hank: builtin:pr-review
          max-cost: 5
          max-total-cost: 25
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
