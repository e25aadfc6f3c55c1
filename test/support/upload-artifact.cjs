// Stands in for actions/upload-artifact under act, whose artifact server does not understand the current client.
const { appendFileSync, readdirSync, statSync } = require("node:fs");
const { join } = require("node:path");
const { DefaultArtifactClient } = require("@actions/artifact");

const { env } = process;
const root = env.INPUT_PATH;
const includeHidden = env["INPUT_INCLUDE-HIDDEN-FILES"] === "true";
// Like the real action, it follows links.
const files = readdirSync(root, { recursive: true })
  .filter((path) => includeHidden || !/(^|\/)\./.test(path))
  .map((path) => join(root, path))
  .filter((path) => statSync(path).isFile());

new DefaultArtifactClient().uploadArtifact(env.INPUT_NAME, files, root).then(({ id }) => {
  const url = `${env.GITHUB_SERVER_URL}/${env.GITHUB_REPOSITORY}/actions/runs/${env.GITHUB_RUN_ID}/artifacts/${id}`;
  appendFileSync(env.GITHUB_OUTPUT, `artifact-id=${id}\nartifact-url=${url}\n`);
});
