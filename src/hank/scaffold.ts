/** The files of a new hank, by path from its directory. */
export function starterHank(name: string): Record<string, string> {
  const codon = (id: string, title: string, handoff: string): object => ({
    id,
    name: title,
    model: "anthropic/claude-haiku-5-5",
    continuationMode: "fresh",
    promptFile: `prompts/${id}.md`,
    checkpointedFiles: [handoff],
  });
  const hank = {
    meta: { name, version: "1.0.0", description: "Surveys a project, then suggests what to improve first." },
    overrides: { budget: { maxDollars: 2 } },
    hank: [
      codon("survey", "Survey the project", "survey.md"),
      { ...codon("advise", "Suggest improvements", "advice.md"), outputFiles: [{ copy: ["advice.md"] }] },
    ],
  };
  const tools = ["Read", "Glob", "Grep", "Write"];
  const options = (handoff: string): object => ({ handoff, expects: { files: [handoff] }, tools });
  const sidecar = { version: 1, network: [], steps: { survey: options("survey.md"), advise: options("advice.md") } };
  return {
    "hank.json": `${JSON.stringify(hank, null, 2)}\n`,
    "hank.ci.json": `${JSON.stringify(sidecar, null, 2)}\n`,
    "prompts/survey.md": `Look through the project in <%DATA_DIR%>. If \`pull-request/diff.patch\` exists, start with the files that it changes.

Write \`survey.md\` for a reader who will not see this conversation. Say what the project does, how it is laid out, and
which parts look fragile. Give the path of each thing that you mention, and mark a guess as [UNCERTAIN: reason].
`,
    "prompts/advise.md": `Read \`survey.md\`, and check its claims against the project in <%DATA_DIR%>.

Write \`advice.md\`: the three improvements that matter most, each with its reason and the files that it touches.
`,
    "rehearsal/survey.sh": `# Stands in for the agent under --rehearse. It runs in the workspace, and what it prints is the final message.
set -eu
{
  printf '# Survey\\n\\n'
  (cd read_only_data_source && find . -type f | sort | sed -n 's|^\\./|- |;1,50p')
} > survey.md
echo "Listed the project's files."
`,
    "rehearsal/advise.sh": `set -eu
files=$(sed -n '/^- /p' survey.md | wc -l)
printf '# Advice\\n\\nThe survey lists %d files. A live run would suggest three improvements here.\\n' $files > advice.md
echo "Wrote the advice."
`,
  };
}

/** `path` leads from the repository's root to the hank. */
export function starterWorkflow(path: string, slug: string): string {
  return `name: ${slug}

on: pull_request

permissions:
  contents: write # the checkpoint branch
  pull-requests: write # the comment
  statuses: write # the commit status

# A newer push waits for the run before it, and then reuses the codons that still hold.
concurrency: ${slug}-\${{ github.event.pull_request.number }}

jobs:
  hank:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with: { persist-credentials: false }
      - uses: OWNER/hank-action@v2
        with:
          hank: ${JSON.stringify(path)}
        env:
          ANTHROPIC_API_KEY: \${{ secrets.ANTHROPIC_API_KEY }}
`;
}
