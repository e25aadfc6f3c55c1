# Copy to .github/workflows/work-item.yml on your default branch, which is where GitHub looks when a comment arrives.
name: Work item

on:
  pull_request:
    paths: [WORK_ITEM.md]
  issue_comment:
    types: [created]

permissions:
  contents: write # the checkpoint branch, and the last step's commit
  pull-requests: write # comments and the phase label
  issues: write # creating a phase label, the first time it is used
  statuses: write

jobs:
  work-item:
    # This only saves starting a runner. The Action checks who wrote the command.
    if: github.event_name == 'pull_request' || (github.event.issue.pull_request && contains(github.event.comment.body, '/hank'))
    runs-on: ubuntu-latest
    concurrency: work-item-${{ github.event.pull_request.number || github.event.issue.number }}
    steps:
      # Give this no ref: the Action fetches the pull request's head itself, once it knows that it may be trusted.
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2

      - id: hank
        uses: OWNER/hank-action@v1
        with:
          hank: hanks/work-item
          workspace: repo
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}

      - name: Commit the change to the pull request
        if: steps.hank.outputs.status == 'completed'
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number || github.event.issue.number }}
          CHECKPOINTS: ${{ steps.hank.outputs.branch }}
        run: |
          head=$(gh pr view "$NUMBER" --json headRefName,isCrossRepository --jq 'select(.isCrossRepository | not).headRefName')
          if [ -z "$head" ]; then echo "This is a fork's pull request. The change is changes.patch in the artifact."; exit; fi
          git fetch origin "$CHECKPOINTS"
          git show FETCH_HEAD:changes.patch > "$RUNNER_TEMP/changes.patch"
          git fetch origin "refs/heads/$head"
          git checkout --force --detach FETCH_HEAD
          git clean -fdq
          git apply --index "$RUNNER_TEMP/changes.patch"
          # With the request moved, later pushes do not start the work item again.
          git mv --force WORK_ITEM.md spec/request.md
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit -m 'Implement the work item'
          git push origin "HEAD:refs/heads/$head"
