import { dirname, join } from "node:path";

export const DATA_DIR_NAME = "read_only_data_source";
/** In `agentRoot`, on a pull request. */
export const DIFF_FILE = "pull-request/diff.patch";
export const META_FILE = "pull-request/meta.json";
export const ATTRIBUTES_FILE = "pull-request/attributes.json";
export const PULL_REQUEST_FILES = [DIFF_FILE, META_FILE, ATTRIBUTES_FILE];
/** Stands among the inputs for the repository's history. */
export const HISTORY_FILE = "github/history.md";
/** What people have said on the pull request or issue. */
export const DISCUSSION_FILES = ["github/thread.md", "github/dismissed.md"];
/** The hank's own earlier findings. Each run changes it, so the discussion's files are compared in its place. */
export const FINDINGS_FILE = "github/findings.json";
/** What awaits an answer. It counts in keys, so that no answer is taken from a run that did not see its question. */
export const QUESTIONS_FILE = "github/questions.json";
/** How the names of the pictures in feedback and answers begin. Every step may see them. */
export const FEEDBACK_PICTURES = "github/feedback-";

const textOfPicture = (path: string): string => path.replace(/^(github\/(?:issue|thread))-\w+\.\w+$/, "$1.md");

/** A picture such as `github/issue-1a2b.png` goes wherever its text does, and the questions go with the findings. */
export const goesWith = (path: string): string => (path === QUESTIONS_FILE ? FINDINGS_FILE : textOfPicture(path));

/** Whether an input may change without voiding a key. */
export const isDiscussion = (path: string): boolean =>
  DISCUSSION_FILES.includes(textOfPicture(path)) || path === FINDINGS_FILE || path.startsWith(FEEDBACK_PICTURES);
/** In `agentRoot`: the files that the sidecar's `carry` brings from an earlier run. */
export const PREVIOUS_DIR = "previous";
export const isPrevious = (path: string): boolean => `${path}/`.startsWith(`${PREVIOUS_DIR}/`);
/** An agent that writes this file pauses the run until a person answers. */
export const QUESTION_FILE = "QUESTION.md";

/** The places in an execution directory. All are absolute. */
export interface Layout {
  root: string;
  agentRoot: string;
  dataDir: string;
  archiveDir: string;
  /** Outputs always land here, where checkpoints see them. `--output` gets copies. */
  outputDir: string;
  /** The recorded answers behind the last live run, for `--replay`. */
  recordFile: string;
  /** The same with nothing left out, where the run's conversations held a secret. */
  privateRecordFile: string;
  /** Ours alone: under isolation, rigs and agents see only what a launch request names inside it. */
  stateDir: string;
  manifestFile: string;
  journalFile: string;
  gitDir: string;
  home: string;
  transcriptsDir: string;
  conversationsDir: string;
  sentinelsDir: string;
  answersDir: string;
  /** Files in the making, which are then renamed into place. Emptied when a workspace opens. */
  draftsDir: string;
  /** What a rig or an agent calls a path of ours. Isolation moves the execution's directories, and the checkout's files. */
  seen(path: string): string;
}

export function layoutAt(root: string): Layout {
  const agentRoot = join(root, "agentRoot");
  const stateDir = join(root, ".hankweave");
  return {
    root,
    agentRoot,
    dataDir: join(agentRoot, DATA_DIR_NAME),
    archiveDir: join(root, "rigArchive"),
    outputDir: join(root, "output"),
    recordFile: join(root, "answers.jsonl"),
    privateRecordFile: join(stateDir, "answers.jsonl"),
    stateDir,
    manifestFile: join(stateDir, "archive-manifest.json"),
    journalFile: join(stateDir, "events", "events.jsonl"),
    gitDir: join(stateDir, "checkpoints.git"),
    home: join(stateDir, "home"),
    transcriptsDir: join(stateDir, "transcripts"),
    conversationsDir: join(stateDir, "conversations"),
    sentinelsDir: join(stateDir, "sentinels"),
    answersDir: join(stateDir, "answers"),
    draftsDir: join(stateDir, "drafts"),
    seen: (path) => path,
  };
}

export function withDataOutside(layout: Layout): Layout {
  return { ...layout, dataDir: join(layout.stateDir, DATA_DIR_NAME) };
}

/** Both places that the data can have. An earlier run may have used the other one. */
export function dataDirsOf(layout: Layout): string[] {
  return [join(layout.agentRoot, DATA_DIR_NAME), withDataOutside(layout).dataDir];
}

/** A parallel loop's own copy of the files. HOME, conversations, transcripts and checkpoints stay the execution's. */
export function laneLayout(main: Layout, dir: string): Layout {
  const { agentRoot, dataDir, archiveDir, outputDir, stateDir, manifestFile, draftsDir } = layoutAt(dir);
  const lane = { ...main, agentRoot, dataDir, archiveDir, outputDir, stateDir, manifestFile, draftsDir };
  return dirname(main.dataDir) === main.agentRoot ? lane : withDataOutside(lane);
}
