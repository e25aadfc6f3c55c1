export const USAGE = `Usage: hank COMMAND [options]

  validate [PATH...]   Check hanks, with no key
  run PATH             Run a hank, or go on where it stopped
  plan PATH            Say what a run would reuse and redo, and why
  prompt PATH ID       Print a codon's prompts, as its agent would get them
  eval PATH            Score a hank on cases, or compare two versions or models
  status               Show where an execution stands
  checkpoints          List its checkpoints
  report               Write its report.html
  diff A B             Compare two executions, or two runs of one
  approve [COMMIT]     Let it go on after a pause for approval
  revise TEXT          Have a result reworked, with this feedback
  answer TEXT          Answer its agent's question
  skip ID              Pass over a codon or a task
  rollback TARGET      Go back to a checkpoint: ID, ID:KIND or a commit prefix
  restart              Go back to the start
  retry                Run it again with the same arguments
  init [DIR]           Scaffold a hank, or copy a built-in one, and write its workflow
  explain RULE         Describe a validation rule

"hank COMMAND --help" lists a command's options.
`;

export const RUN_USAGE = `Usage: hank run PATH [options]
       hank plan PATH [options]

PATH is a hank file, its directory, builtin:pr-review, builtin:work-item or builtin:task,
or an address in another repository: URL#REF:PATH, or github:OWNER/REPO#REF:PATH.
"run" reuses finished work and runs the rest; "plan" only says which is which.

  --rehearse            Run rehearsal/<codon id>.sh in each agent's place: no model, no key
  --replay PATH         Run the agents on the answers that a live run recorded: no model, no key
  --data PATH           The input, a file or a directory; - reads stdin (default: .)
  -i, --input TEXT      The input, as text
  --base REF            Treat the work tree as a pull request against REF, to review it before a push
  -m, --model M         Run every codon on M, or with ID=M one codon or loop; repeatable
  --instructions TEXT   Add this to every codon's system prompt
  --set NAME=VALUE      Set one of the hank's parameters; repeatable
  --max-cost USD        Pause once this run has spent this much
  --max-time SECONDS    Pause after this long
  --until ID            Pause after this codon, or after this item
  --only ID             Run just this codon, anew, and pause
  --items GLOB          Try the "each" loops on only these items; repeatable
  -n, --start-new       Reuse nothing; the old checkpoints stay in the history
  -e, --execution DIR   Where the run lives (default: .hank/<slug>)
  --key NAME            Tell apart two executions of one hank
  -o, --output DIR      Copy the outputs here too
  --overwrite-output    Replace an output of the same name instead of numbering the new one
  --remote URL          Push checkpoints to this repository, and resume from it
  --branch NAME         ... on this branch
  --reuse-from SOURCE   Also take results and answers from this checkpoint branch or execution directory; repeatable
  --workspace KIND      empty (default), or repo to work on a copy of the repository
  --deliver-partial     Apply the change to the repository even if the work is unfinished
  --pass-env NAME       Pass this variable to rigs and agents; repeatable
  --pass-file PATH      Let them read this credential file of the checkout; repeatable
  --isolation LEVEL     auto (default), required (for a rehearsal too) or off
  --network HOSTS       What rigs and agents may reach: hosts, none or open (default: as the sidecar says, or none)
  --writable PATH       Let isolated processes write here; repeatable
  --jobs N              Iterations of a parallel loop to run at once (default: 4)
  --split N             Stop at a parallel loop, and divide it into at most N shards
  --shard N             Run only that shard of the loop, and push it to a branch of its own
  --join                Merge the shards, and finish
  --ignore-rig-failures Go on after any rig step fails
  --compat VERSION      0.9, 0.11 or 0.13 (default: what the hank's $schema says, or 0.11)
  --fail-on SEVERITY    Exit with 1 for missing work, or a finding this grave: error, warning, notice, partial or never (default)
  --json                Print the result as JSON, and progress to stderr

Exit codes: 0 completed, 1 invalid or failed, 2 bad usage, 3 paused, 128+n after signal n.
`;

export const EVAL_USAGE = `Usage: hank eval PATH --cases DIR [options]

Runs the hank on each case, a directory with data/ and case.json, and scores the result.

  --cases DIR           The cases, or one of them
  --repeat N            Samples of each case (default: 1)
  --against REF         Compare with the hank as this commit has it
  -m, --model M         Compare with the hank on M or ID=M, or compare two models. With --against, it is for both sides
  --min-pass-rate RATE  Exit with 1 below this rate, from 0 to 1
  --fail-on-regression  Exit with 1 if a case broke or worsened, or the hank is worse beyond the noise
  --max-cost USD        Stop once all samples and judges together have spent this much
  --max-time SECONDS    Stop after this long
  --jobs N              Samples to run at once (default: 4)
  -n, --start-new       Draw every sample anew
  --json                Print the result as JSON, and progress to stderr

As for "hank run": --rehearse, --set, --instructions, --key, --workspace, --pass-env, --pass-file, --isolation, --network,
--writable and --compat.

Exit codes: 0 scored, 1 a gate failed or samples could not run, 2 bad usage or cases, 3 stopped at a ceiling, 128+n after signal n.
`;

export const DIFF_USAGE = `Usage: hank diff A B [options]

Shows what differs in outputs, handoffs, findings, cost and time, by codon. It writes nothing.
A and B are each an execution's directory, DIR@N for its run N, or a bare N.

  -e, --execution DIR   The execution of a bare N (default: the one in .hank/)
  --remote URL          A and B may also be checkpoint branches of this repository
  --branch NAME         ... and a bare N is a run of this one
  --json                Print JSON, with every line that differs
`;

export const EXECUTION_USAGE = `Usage: hank status | checkpoints | report [options]
       hank approve [COMMIT] | revise TEXT | answer TEXT | skip ID | rollback TARGET | restart | retry [options]

  -e, --execution DIR   The execution (default: the one in .hank/)
  --remote URL          Work on a checkpoint branch of this repository
  --branch NAME         ... namely this one
  --json                status, checkpoints, retry: print JSON
  -o, --output FILE     report: where to write it (default: report.html in the execution)

TARGET is ID (that codon's completion), ID:KIND or a commit prefix, as "hank checkpoints" lists them.
approve, revise, answer, skip, rollback and restart only record the decision. The next run acts on it.
`;
