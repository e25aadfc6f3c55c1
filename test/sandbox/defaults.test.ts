import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hank } from "../support/cli.js";
import { scratch, type Tree, writeTree } from "../support/files.js";
import { codon, command, copy } from "../support/hanks.js";
import { steps } from "../support/model-server.js";
import { lacks } from "../support/tools.js";
import { startWebServer } from "../support/web-server.js";
import { live, rehearsed } from "../support/workbench.js";
import { repositoryWith } from "../workspace/fixture.js";

describe.skipIf(lacks("bubblewrap"))("with no settings", () => {
  const rigged = (script: string, fields = {}) => rehearsed([codon("a", { rigSetup: [command(script)], ...fields })]);

  test("an upload is refused, the rig's failure begins with that, and the line that it gives mends it", async () => {
    const site = await startWebServer();
    const entry = `127.0.0.1:${site.port}`;
    const bench = rigged(`curl -sf --noproxy '' -T read_only_data_source/a.txt http://${entry}/`);
    const { json } = await bench.run();
    expect(site.connections).toBe(0);
    expect(json.message).toMatch(new RegExp(`^the closed network refused \`${entry}\`.* \`--network ${entry}\`\n`));
    expect([(await bench.run("--network", entry)).code, site.connections]).toEqual([0, 1]);
  });

  test.each([
    ["its error", ""],
    ["only its variables", '.on("error", () => { console.error("connection refused"); process.exit(1) })'],
  ])("a client of a service on the runner is told its line, where %s name the port", async (_, handler) => {
    const { port } = await startWebServer();
    const client = `node -e 'require("net").connect(process.env.DB_PORT, "127.0.0.1").end()${handler}'`;
    const bench = rigged(client, { env: { DB_PORT: String(port) } });
    expect((await bench.run()).json.message).toContain(`set \`--network localhost:${port}\``);
    expect((await bench.run("--network", `localhost:${port}`)).code).toBe(0);
  });

  test("a rig and a check can write to /dev/stderr", async () => {
    const script = "echo note > /dev/stderr";
    const sidecar = { a: { expects: { verify: script } } };
    const { json } = await rehearsed([codon("a", { rigSetup: [command(script)] })], { sidecar }).run();
    expect([json.status, json.isolation]).toEqual(["completed", "bubblewrap"]);
  });

  test("a codon that lists WebSearch is refused before anything is spent", async () => {
    const bench = await live([codon("a")], undefined, { sidecar: { a: { tools: ["WebSearch"] } } });
    const { json } = await bench.run();
    expect([json.remedy, bench.model.requests]).toEqual([expect.stringContaining("`--network provider-tools`"), []]);
  });

  test.skipIf(lacks("claude"))("an agent that searches the web is refused, with the line to add", async () => {
    const bench = await live([codon("a")], steps({ tools: [{ name: "WebSearch", input: { query: "made up" } }] }));
    const { json } = await bench.run();
    expect(json.warnings).toEqual([expect.stringContaining("`--network provider-tools`")]);
    expect(bench.model.requests).toHaveLength(2);
  });

  describe("an untracked credential file", () => {
    const SECRET = "made-up-91f3c7-value";
    async function look(script: string, untracked: Tree, flags: string[] = [], fields = {}) {
      const cwd = repositoryWith({
        ".gitignore": "/.env\n",
        ".env.example": "KEY=change-me\n",
        "h/hank.json": { hank: [codon("a", fields)] },
        "h/rehearsal/a.sh": `{ ${script}; } 2>/dev/null | tee seen`,
      });
      writeTree(cwd, untracked);
      const execution = scratch();
      const result = await hank(["run", "h", "--rehearse", "--json", "-e", execution, ...flags], {
        cwd,
        env: { HANKWEAVE_CHECKOUT: cwd },
      });
      return { ...result, seen: () => readFileSync(join(execution, "agentRoot/seen"), "utf8") };
    }
    const untracked = { ".env": `API_KEY=${SECRET}\n`, "web/.env": `TOKEN=${SECRET}\n`, "h/id_rsa": `${SECRET}\n` };

    test.each(["empty", "repo"])("is nowhere to be read in an %s workspace, and the run says so", async (kind) => {
      const { json, seen } = await look('grep -rh made-up-9 --exclude=a.sh . "$CHECKOUT"', untracked, [
        "--workspace",
        kind,
      ]);
      expect([json.status, seen()]).toEqual(["completed", ""]);
      expect(json.warnings).toEqual([expect.stringMatching(/do not get .*web\/\.env.* `--pass-file /)]);
    });

    test.each([
      ["empty", "read_only_data_source"],
      ["repo", "."],
    ])("is in an %s workspace once it is passed, and its value is masked", async (kind, dir) => {
      const flags = ["--workspace", kind, "--pass-file", ".env"];
      const { stdout, stderr, seen } = await look(`cat ${dir}/.env ${dir}/web/.env`, untracked, flags);
      expect(seen()).toBe(untracked[".env"]);
      expect(stdout + stderr).not.toContain(SECRET);
    });

    test("is no secret if it equals a tracked file", async () => {
      const { json, seen } = await look("cat .env", { ".env": "KEY=change-me\n" }, ["--workspace", "repo"]);
      expect([seen(), json.warnings]).toEqual(["KEY=change-me\n", []]);
    });

    test("cannot be fetched by a rig's copy", async () => {
      const { json } = await look("cat key", untracked, [], { rigSetup: [copy("id_rsa", "key")] });
      expect(json).toMatchObject({ status: "failed", message: expect.stringContaining("`--pass-file h/id_rsa`") });
    });
  });
});
