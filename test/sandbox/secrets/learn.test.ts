import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { createSecrets } from "../../../src/base/gate/secrets.js";
import type { Hank } from "../../../src/hank/hank.js";
import { learnSecrets } from "../../../src/sandbox/secrets/learn.js";
import { git, scratch, type Tree, writeTree } from "../../support/files.js";

interface Options {
  committed?: Tree;
  untracked?: Tree;
  env?: Record<string, string>;
  codon?: (cwd: string) => object;
  passed?: string[];
  /** A linked one to run in. */
  workTree?: string;
}

async function learnt({ committed, untracked = {}, env = {}, codon, passed = [], workTree = "" }: Options) {
  const cwd = scratch({ "README.md": "Hello.\n", ...committed });
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Start"]]) git(cwd, ...args);
  writeTree(cwd, untracked);
  if (workTree) git(cwd, "worktree", "add", workTree);
  const lists = { sentinels: [], rigSetup: [], checkpointedFiles: [], archiveOnSuccess: [], outputFiles: [] };
  const steps = [{ type: "codon", model: { provider: "anthropic" }, ...lists, ...codon?.(cwd) }];
  const secrets = createSecrets();
  const hidden = await learnSecrets(secrets, {
    host: { cwd: join(cwd, workTree), env: { PATH: process.env.PATH, ...env } },
    hank: { steps } as unknown as Hank,
    passEnv: Object.keys(env),
    passFiles: passed.map((path) => join(cwd, path)),
    data: join(cwd, workTree),
  });
  return {
    hidden: hidden.map((file) => relative(cwd, file)).sort(),
    redact: secrets.redact,
    withholds: (path: string) => secrets.foundIn([readFileSync(join(cwd, path))]),
  };
}

test("a plain word that the repository holds is no secret, and a real key that it holds still is", async () => {
  const key = "x9fK2mQ7vL0pR4tY8wB3nC6";
  const url = "postgres://app:postgres@db/x";
  const { redact } = await learnt({
    committed: { "compose.yml": `image: postgres:16\nkey: ${key}\n`, "ci.yml": `url: ${url}\n` },
    untracked: { "notes.txt": "swordfish" },
    env: { POSTGRES_PASSWORD: "postgres", DB: url, API_KEY: key, ADMIN_PASSWORD: "swordfish" },
  });
  expect(redact(`postgres ${url} ${key} swordfish`)).toBe(`postgres ${url} *** ***`);
});

test.each([
  ["app/.env", "\uFEFFexport STRIPE_KEY='made-up-91f3c7'\r\nPORT=3000\r\n", "made-up-91f3c7"],
  ["app/.env.local", "COLOUR=blue\n", undefined],
  [".npmrc", "//registry.example.invalid/:_authToken=made-up-91f3c7\n", "made-up-91f3c7"],
  ["config/master.key", "91f3c7made0up\n", "91f3c7made0up"],
  ["secrets.json", '{"db":{"password":"made-up-91f3c7"}}', "made-up-91f3c7"],
  ["id_rsa", "-----BEGIN RSA PRIVATE KEY-----\nmadeUp91f3c7madeUp91f3c7\n-----END", "madeUp91f3c7madeUp91f3c7"],
  ["store.p12", Buffer.from([0x30, 0x82, 0xff, 0, 1, 0x20, 2, 3, 0xfe]), undefined],
])("an untracked %s is withheld, and a secret in it is masked", async (path, content, secret) => {
  const { redact, withholds } = await learnt({ untracked: { [path]: content } });
  expect([await withholds(path), await withholds("README.md")]).toEqual([true, false]);
  expect(redact(`${secret ?? "***"} on 3000`)).toBe("*** on 3000");
});

test("the names that common tools and guides give to a login are hidden, and source files beside them are not", async () => {
  const logins = `serviceAccountKey.json app-firebase-adminsdk-x1.json gcp-key.json android/key.properties .env_prod
    id_ed25519_deploy deploy_key token.txt terraform.tfstate.backup a.auto.tfvars.json .sentryclirc .vault_pass`.split(
    /\s+/,
  );
  const others = ["id_rsa.pub", "keys.ts", "tokenizer.json", "hotkey.json", "src/secrets.py"];
  const untracked = Object.fromEntries([...logins, ...others].map((path) => [path, "made-up-91f3c7\n"]));
  expect((await learnt({ untracked })).hidden).toEqual(logins.sort());
});

test("what is tracked, installed, public or only a copy of an example is left alone", async () => {
  const example = "SECRET_KEY=change-me-before-use\n";
  const untracked = {
    ".env": example,
    "node_modules/x/test.key": "91f3c7made0up",
    "web/.env": `${example}VITE_MAP_KEY=made-up-91f3c7\nDB_PASSWORD=password\n`,
  };
  const { hidden, redact, withholds } = await learnt({
    committed: { ".env.example": example, "a.key": "71f3c7made0up" },
    untracked,
  });
  expect(hidden).toEqual(["web/.env"]);
  for (const path of [".env", "a.key", "node_modules/x/test.key"]) expect(await withholds(path), path).toBe(false);
  expect(redact("change-me-before-use made-up-91f3c7 password")).not.toContain("***");
});

test("a passed file is not hidden, and may be published if a pattern spells its name where it is copied to", async () => {
  const untracked = { "kit/.env": "COLOUR=blue\n", "kit/web/.env": "COLOUR=green\n", "other/.env": "COLOUR=pink\n" };
  const codon = (cwd: string) => ({
    rigSetup: [{ type: "copy", from: join(cwd, "kit"), to: "app" }],
    outputFiles: [{ copy: ["app/**", "app/web/.env", "other/.env"] }],
  });
  const { hidden, withholds } = await learnt({ untracked, codon, passed: ["kit"] });
  expect(hidden).toEqual(["other/.env"]);
  expect(await Promise.all(Object.keys(untracked).map(withholds))).toEqual([true, false, true]);
});

test("the secrets in a file that a credential variable names are masked", async () => {
  const account = { credential_source: { headers: { Authorization: "Bearer made-up-91f3c7" } } };
  const env = { GOOGLE_APPLICATION_CREDENTIALS: "login.json" };
  const { redact } = await learnt({ untracked: { "login.json": account }, env });
  expect(redact("made-up-91f3c7")).toBe("***");
});

test("a login that a job adds to a tracked file or to a toolchain's settings is a secret, and the file stays in sight", async () => {
  const [npm, yarn, gems] = ["x9fK2mQ7vL0pR4tY8wB3nC6", "a1fK2mQ7vL0pR4tY8wB3nD7", "me:b2fK2mQ7vL0pR4tY8wB3nE8"];
  const { hidden, redact } = await learnt({
    committed: { ".npmrc": "engine-strict=true\n", ".yarnrc.yml": "nodeLinker: pnp\n" },
    untracked: {
      ".npmrc": `engine-strict=true\n//registry.example/:_authToken=${npm}\n`,
      ".yarnrc.yml": `nodeLinker: pnp\nnpmAuthToken: ${yarn}\n`,
      ".bundle/config": `---\nBUNDLE_PATH: "vendor/bundle"\nBUNDLE_GEMS__EXAMPLE: "${gems}"\n`,
    },
  });
  expect([hidden, redact(`${npm} ${yarn} ${gems} vendor/bundle`)]).toEqual([[], "*** *** *** vendor/bundle"]);
});

test("from a linked work tree, the main one's credential files are hidden too", async () => {
  const { hidden } = await learnt({
    untracked: { ".env": "API_TOKEN=x9fK2mQ7vL0pR4tY8wB3nC6\n" },
    workTree: ".trees/a",
  });
  expect(hidden).toEqual([".env"]);
});

test("an edit makes no secret of a template's placeholder, nor of what was committed", async () => {
  const url = "DB=postgresql://app:app_dev_password@db/x\n";
  const { redact } = await learnt({
    committed: { ".env.example": "PORT=1\n", ".env": url },
    untracked: { ".env.example": "PORT=1\nAPI_KEY=your-api-key-here\n", ".env": `${url}PORT=2\n` },
  });
  expect(redact(`your-api-key-here ${url}`)).toBe(`your-api-key-here ${url}`);
});
