name: Hank
description: Validate and run a multi-step agent pipeline, with checkpoints on a branch and the results in a pull request comment
branding:
  icon: git-commit
  color: purple

inputs:
  hank:
    description: A hank file, its directory, builtin:pr-review, builtin:work-item, builtin:task, or an address such as github:OWNER/REPO#REF:PATH. With mode validate, any number of paths or globs, one a line.
    default: .
  instructions:
    description: Added to every codon's system prompt. For builtin:task, it is the task.
  params:
    description: Values for the hank's parameters, one NAME=VALUE a line. An empty value means the default.
  mode:
    description: run, rehearse (no model and no key), validate, split and join (around a matrix), eval (scores the hank on cases), or cleanup (deletes the checkpoints of closed pull requests and issues).
    default: run
  rehearse:
    description: Rehearses instead of calling a model, in a split and a join too.
    default: "false"
  replay:
    description: The answers.jsonl of a live run. The agents run on its answers, with no model and no key, as a rehearsal.
  shard:
    description: Makes this step one leg of a matrix. Give it matrix.shard.
  cases:
    description: For mode eval, the directory of cases.
  repeat:
    description: For mode eval, how many samples each case gets.
    default: "1"
  min-pass-rate:
    description: For mode eval, the pass rate from 0 to 1 below which the step fails.
  fail-on-regression:
    description: For mode eval, whether the step fails if a pull request breaks or worsens a case, or makes the hank worse beyond the noise.
    default: "false"
  data:
    description: The file or directory that agents get as read_only_data_source.
    default: .
  workspace:
    description: What agents start in. empty, or repo for a copy of the repository, whose changes are applied to the checkout.
    default: empty
  deliver:
    description: Where the change of a repo workspace goes. checkout, commit (on the pull request's own branch), or pull-request.
    default: checkout
  deliver-protected:
    description: Whether a delivered change may alter .github/ or the hank itself.
    default: "false"
  deliver-partial:
    description: Whether an unfinished change goes to the checkout or a commit, and posts are made, all the same, for a hank that means to work until its budget ends.
    default: "false"
  deliver-commits:
    description: How many commits a delivered change has. one, or tasks for one for each task, with its title.
    default: one
  context:
    description: What agents get besides the sidecar's context. Any of issue, thread, history, ci-logs and guides, separated by commas or white space.
  trigger-label:
    description: The label that starts a run on an issue.
    default: hank
  model:
    description: Runs every codon on this model. A line of the form ID=MODEL is for one codon or loop.
  compat:
    description: The version of the format, 0.9, 0.11 or 0.13. By default the hank's $schema decides.
  isolation:
    description: auto refuses a live run where bubblewrap does not work, required refuses a rehearsal too, and off runs unconfined.
    default: auto
  network:
    description: What rigs and agents may reach. It is hosts separated by commas or white space, none, or open. By default it is what the hank's sidecar says, or else none.
  writable:
    description: Further paths that isolated rigs and agents may write, one a line.
  pass-env:
    description: The names of environment variables that rigs and agents get, separated by commas or white space.
  pass-files:
    description: The untracked credential files of the checkout, such as .env, that rigs and agents may read, one a line.
  reuse:
    description: Lets a schedule or a dispatch reuse what is unchanged. By default they start afresh.
    default: "false"
  start-new:
    description: Reuses nothing. Earlier checkpoints stay in the branch's history.
    default: "false"
  jobs:
    description: How many iterations of a parallel loop run at once. In a split, the most shards.
    default: "4"
  strict:
    description: Makes validation fail on warnings too.
    default: "false"
  ignore:
    description: The rules whose warnings to leave out, separated by commas or white space.
  sarif-file:
    description: Where validation also writes SARIF.
  max-cost:
    description: Dollars that one run may spend. Reaching it pauses the run.
    default: "20"
  timeout-minutes:
    description: Minutes that one run may take. Reaching it pauses the run.
    default: "330"
  max-total-cost:
    description: Dollars that all runs of this hank on one pull request or issue may spend.
    default: "100"
  outsiders:
    description: ask, or run to let a fork's pull request run unasked under pull_request_target, with no shell, network or secret.
    default: ask
  max-outsiders-cost:
    description: Dollars that all such runs in the repository may spend in 24 hours. One run may spend a quarter of it.
    default: "20"
  github-token:
    description: For the branch, the comments, the label and the commit status. Rigs and agents never get it.
    default: ${{ github.token }}
  comment:
    description: Whether to comment on the pull request or issue.
    default: "true"
  threads:
    description: Whether findings become review threads. By default the hank's sidecar decides.
  fail-on:
    description: The least finding that fails the step and the commit status. error, warning, notice, partial or never. All but never fail on missing work too.
    default: never
  commit-status:
    description: Whether to set a status on the commit.
    default: "true"
  checkpoints:
    description: Whether to push checkpoints. Without them, every job starts from nothing.
    default: "true"
  artifact:
    description: Whether to upload the artifact.
    default: "true"
  checkpoint-prefix:
    description: Where checkpoints go. The default keeps them out of the branch list and of clones. A value such as hank/ makes them branches.
    default: refs/hank/
  key:
    description: Names this use of the hank. Steps with the same key share their work. Without one, the workflow and the job tell uses apart.

outputs:
  status:
    description: completed, failed, paused, cancelled, skipped, valid or invalid.
    value: ${{ steps.hank.outputs.status }}
  reason:
    description: Why the run was paused or skipped, findings where fail-on failed the step, or partial where an unfinished change was held back.
    value: ${{ steps.hank.outputs.reason }}
  whole:
    description: true if the run completed with no work missing, and otherwise false.
    value: ${{ steps.hank.outputs.whole }}
  missing:
    description: The kinds of work that a run lacks although it went to its end, as JSON, such as ["truncated"].
    value: ${{ steps.hank.outputs.missing }}
  findings:
    description: The counts of a completed review as JSON, such as {"error":2,"warning":1,"notice":0}. Empty when they are not known.
    value: ${{ steps.hank.outputs.findings }}
  pass-rate:
    description: From an eval, the share of samples that passed, from 0 to 1.
    value: ${{ steps.hank.outputs.pass-rate }}
  cost-usd:
    description: What this run spent.
    value: ${{ steps.hank.outputs.cost-usd }}
  branch:
    description: The checkpoint branch, or its full ref if it is not a branch.
    value: ${{ steps.hank.outputs.branch }}
  checkpoint:
    description: The commit id of the last checkpoint.
    value: ${{ steps.hank.outputs.checkpoint }}
  artifact-name:
    description: The name of the artifact.
    value: ${{ steps.hank.outputs.artifact-name }}
  artifact-url:
    description: Where to download the artifact.
    value: ${{ steps.upload.outputs.artifact-url }}
  comment-url:
    description: The address of the hank's comment.
    value: ${{ steps.hank.outputs.comment-url }}
  pull-request-url:
    description: The pull request that holds the change, under deliver pull-request.
    value: ${{ steps.hank.outputs.pull-request-url }}
  execution-path:
    description: The execution directory.
    value: ${{ steps.hank.outputs.execution-path }}
  output-path:
    description: The directory that holds the hank's outputFiles.
    value: ${{ steps.hank.outputs.output-path }}
  result-file:
    description: The JSON document of the run, or of the validation.
    value: ${{ steps.hank.outputs.result-file }}
  report-file:
    description: The HTML report.
    value: ${{ steps.hank.outputs.report-file }}
  matrix:
    description: From a split, the strategy.matrix of the shards. Empty when there is nothing to share out.
    value: ${{ steps.hank.outputs.matrix }}

runs:
  using: composite
  steps:
    - name: Run hank
      id: hank
      shell: bash
      # The runner signals only a step's first process, so Node has to replace the shell.
      run: |
        if ! node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)'; then
          echo '::error::hank-action needs Node 20 or later on PATH. Add actions/setup-node before this step.'
          exit 1
        fi
        exec node "$GITHUB_ACTION_PATH/dist/cli.js" action
      env:
        HANK_INPUT_HANK: ${{ inputs.hank }}
        HANK_INPUT_INSTRUCTIONS: ${{ inputs.instructions }}
        HANK_INPUT_PARAMS: ${{ inputs.params }}
        HANK_INPUT_MODE: ${{ inputs.mode }}
        HANK_INPUT_REHEARSE: ${{ inputs.rehearse }}
        HANK_INPUT_REPLAY: ${{ inputs.replay }}
        HANK_INPUT_SHARD: ${{ inputs.shard }}
        HANK_INPUT_CASES: ${{ inputs.cases }}
        HANK_INPUT_REPEAT: ${{ inputs.repeat }}
        HANK_INPUT_MIN_PASS_RATE: ${{ inputs.min-pass-rate }}
        HANK_INPUT_FAIL_ON_REGRESSION: ${{ inputs.fail-on-regression }}
        HANK_INPUT_DATA: ${{ inputs.data }}
        HANK_INPUT_WORKSPACE: ${{ inputs.workspace }}
        HANK_INPUT_DELIVER: ${{ inputs.deliver }}
        HANK_INPUT_DELIVER_PROTECTED: ${{ inputs.deliver-protected }}
        HANK_INPUT_DELIVER_PARTIAL: ${{ inputs.deliver-partial }}
        HANK_INPUT_DELIVER_COMMITS: ${{ inputs.deliver-commits }}
        HANK_INPUT_CONTEXT: ${{ inputs.context }}
        HANK_INPUT_TRIGGER_LABEL: ${{ inputs.trigger-label }}
        HANK_INPUT_MODEL: ${{ inputs.model }}
        HANK_INPUT_COMPAT: ${{ inputs.compat }}
        HANK_INPUT_ISOLATION: ${{ inputs.isolation }}
        HANK_INPUT_NETWORK: ${{ inputs.network }}
        HANK_INPUT_WRITABLE: ${{ inputs.writable }}
        HANK_INPUT_PASS_ENV: ${{ inputs.pass-env }}
        HANK_INPUT_PASS_FILES: ${{ inputs.pass-files }}
        HANK_INPUT_REUSE: ${{ inputs.reuse }}
        HANK_INPUT_START_NEW: ${{ inputs.start-new }}
        HANK_INPUT_JOBS: ${{ inputs.jobs }}
        HANK_INPUT_STRICT: ${{ inputs.strict }}
        HANK_INPUT_IGNORE: ${{ inputs.ignore }}
        HANK_INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        HANK_INPUT_MAX_COST: ${{ inputs.max-cost }}
        HANK_INPUT_TIMEOUT_MINUTES: ${{ inputs.timeout-minutes }}
        HANK_INPUT_MAX_TOTAL_COST: ${{ inputs.max-total-cost }}
        HANK_INPUT_OUTSIDERS: ${{ inputs.outsiders }}
        HANK_INPUT_MAX_OUTSIDERS_COST: ${{ inputs.max-outsiders-cost }}
        HANK_INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        HANK_INPUT_COMMENT: ${{ inputs.comment }}
        HANK_INPUT_THREADS: ${{ inputs.threads }}
        HANK_INPUT_FAIL_ON: ${{ inputs.fail-on }}
        HANK_INPUT_COMMIT_STATUS: ${{ inputs.commit-status }}
        HANK_INPUT_CHECKPOINTS: ${{ inputs.checkpoints }}
        HANK_INPUT_ARTIFACT: ${{ inputs.artifact }}
        HANK_INPUT_CHECKPOINT_PREFIX: ${{ inputs.checkpoint-prefix }}
        HANK_INPUT_KEY: ${{ inputs.key }}
        HANK_USES_JOB_TOKEN: ${{ inputs.github-token == github.token }}
        HANK_MATRIX: ${{ toJSON(matrix) }}

    - name: Upload the artifact
      id: upload
      if: always() && steps.hank.outputs.artifact-name != ''
      continue-on-error: true
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.hank.outputs.artifact-name }}
        path: ${{ steps.hank.outputs.artifact-path }}
        include-hidden-files: true

    - name: Link the artifact
      if: always() && steps.hank.outputs.artifact-name != ''
      shell: bash
      run: exec node "$GITHUB_ACTION_PATH/dist/cli.js" action link-artifact
      env:
        HANK_INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        HANK_USES_JOB_TOKEN: ${{ inputs.github-token == github.token }}
        HANK_COMMENT_ID: ${{ steps.hank.outputs.comment-id }}
        HANK_ARTIFACT_URL: ${{ steps.upload.outputs.artifact-url }}
        HANK_UPLOAD_OUTCOME: ${{ steps.upload.outcome }}

    # Only a main step that could not report its own end leaves this file.
    - name: Settle the comment and the status
      if: always() && steps.hank.outcome != 'success'
      shell: bash
      run: if [ -e "$RUNNER_TEMP/hank-unsettled.json" ]; then exec node "$GITHUB_ACTION_PATH/dist/cli.js" action settle; fi
      env:
        HANK_INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        HANK_USES_JOB_TOKEN: ${{ inputs.github-token == github.token }}
