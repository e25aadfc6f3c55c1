import { expect, test } from "vitest";
import { connect } from "../../../src/github/client.js";
import { hasWords, withPictures } from "../../../src/github/context/pictures.js";
import { startGitHub } from "../../support/github-server.js";

async function start() {
  const server = await startGitHub();
  const { origin } = new URL(server.url);
  const github = connect({ apiUrl: server.url, repo: { owner: "acme", repo: "demo" } }, server.token);
  const read = (text: string) => withPictures(text, "github/issue-", { github, repoUrl: `${origin}/acme/demo` });
  return { server, origin, read };
}

test.each([
  ['<img width="900" alt="Image" src="URL" />', "/user-attachments/assets/0a1b-2c"],
  ['<!-- Describe the bug -->\n<picture><img src="URL"></picture>', "/user-attachments/assets/0a1b-2c"],
  ["![Screenshot](URL)", "/acme/demo/assets/17/0a1b-2c"],
  ["![shot][1]\r\n\r\n[1]: URL", "/storage/user/5/files/0a1b-2c"],
  ["URL\n\nURL.", "/user-attachments/assets/0a1b-2c"],
])("the picture in %j becomes a file, which the text names", async (written, path) => {
  const { server, origin, read } = await start();
  server.uploads.set(path, { type: "image/jpeg", content: "the picture" });
  const body = written.replaceAll("URL", origin + path);

  const { text, files } = await read(body);

  expect(Object.entries(files)).toEqual([
    [expect.stringMatching(/^github\/issue-\w+\.jpg$/), Buffer.from("the picture")],
  ]);
  expect(text).toBe(`${body}\n\n[${origin + path} is the file ${Object.keys(files)[0]}. Look at it.]\n`);
  expect([hasWords(body, origin), hasWords(`It is cut off:\n${body}`, origin)]).toEqual([false, true]);
});

test("an upload that is gone or is no picture is named as missing, and another site is not asked", async () => {
  const { server, origin, read } = await start();
  const elsewhere = await start();
  server.uploads.set("/user-attachments/assets/film", { type: "video/mp4", content: "" });
  const addresses = [`${origin}/user-attachments/assets/film`, `${origin}/user-attachments/files/1/gone.log`];
  const body = `${addresses[0]}\n[gone.log](${addresses[1]})\n![](${elsewhere.origin}/user-attachments/assets/a)`;

  const { text, files } = await read(body);

  expect([files, text.match(/\S+(?= could not be fetched)/g)]).toEqual([{}, addresses.map((url) => `[${url}`)]);
  expect([elsewhere.server.requests, hasWords(body, origin)]).toEqual([[], false]);
});

test("a passing fault is not taken for a missing picture", async () => {
  const { server, origin, read } = await start();
  server.uploads.set("/user-attachments/assets/a", { type: "text/html", content: "", status: 503 });
  await expect(read(`${origin}/user-attachments/assets/a`)).rejects.toThrow("503");
});
