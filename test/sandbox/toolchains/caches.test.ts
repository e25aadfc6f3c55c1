import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { copySettings, settingsVariables } from "../../../src/sandbox/toolchains/settings.js";
import { readTree, scratch, writeTree } from "../../support/files.js";
import { codon, command, loop } from "../../support/hanks.js";
import { lacks, tools } from "../../support/tools.js";
import { rehearsed } from "../../support/workbench.js";
import { oldBubblewrap } from "./job.js";

const CARGO = {
  ".cargo/registry/first": "first\n",
  ".cargo/credentials.toml": 'token = "made-up"\n',
  ".cargo/config.toml": 'index = "https://me:made-up@registry.test/"\ntoken = "made-up"\n',
};

describe.skipIf(lacks("bubblewrap")).each([
  ["this machine's bubblewrap", "auto", false],
  ["a bubblewrap without overlays", "auto", true],
  ["no isolation", "off", false],
])("with %s, the job's cache", (_, isolation, isOld) => {
  const envFor = (HOME: string) => ({
    HOME,
    PATH: [...(isOld ? [oldBubblewrap(tools.bubblewrap)] : []), process.env.PATH].join(":"),
  });
  const inCache = (script: string) => ({ rigSetup: [command(`: cargo; cd "$CARGO_HOME"; ${script}`)] });

  test("is found without its logins, keeps what a rig adds for later iterations, and stays as it was", async () => {
    const HOME = scratch(CARGO);
    const look = 'cat registry/* *.toml > "$OLDPWD/seen-$HANK_ITERATION"';
    const add = "echo second > registry/second; echo more >> registry/first; rm -f credentials.toml || true";
    const bench = rehearsed([codon("a", inCache(add)), loop("each", 2, [codon("b", inCache(look))])], {
      sidecar: { each: { parallel: true } },
      env: envFor(HOME),
    });
    await bench.run("--isolation", isolation);
    const seen = 'first\nmore\nsecond\nindex = "https://registry.test/"\n\n';
    expect([bench.read("seen-0"), bench.read("seen-1"), readTree(HOME)]).toEqual([seen, seen, CARGO]);
  });

  test("gives a later run its new packages, through no link that an agent left, and a new start nothing of an agent's", async () => {
    const [HOME, elsewhere] = [scratch(CARGO), scratch()];
    const look = codon("b", inCache('cat git/* own > "$OLDPWD/seen"; true'));
    const bench = rehearsed([codon("a", inCache(`echo own > own; ln -s ${elsewhere} git`))], { env: envFor(HOME) });
    await bench.run("--isolation", isolation);
    writeTree(HOME, { ".cargo/git/new": "new\n" });
    writeTree(join(bench.cwd, "hank"), { "hank.json": { hank: [look] } });
    await bench.run("--isolation", isolation);
    expect([bench.read("seen"), readTree(elsewhere)]).toEqual([expect.stringContaining("own"), {}]);
    await bench.run("--isolation", isolation, "--start-new");
    expect(bench.read("seen")).toBe("new\n");
  });
});

test.skipIf(lacks("bubblewrap"))(
  "a cache that is named as writable is used in place, still without its logins",
  async () => {
    const HOME = scratch(CARGO);
    const rigSetup = [command(': cargo; cat "$CARGO_HOME"/*.toml > "$CARGO_HOME/registry/seen"')];
    await rehearsed([codon("a", { rigSetup })], { env: { HOME } }).run("--writable", "~/.cargo");
    expect(readTree(HOME)).toEqual({ ...CARGO, ".cargo/registry/seen": 'index = "https://registry.test/"\n\n' });
  },
);

test("a registry's address is passed on without its login, and not at all with a token in its path", () => {
  const env = {
    GOPROXY: "https://me:p@ss@one.test,https://two.test,direct",
    PIP_INDEX_URL: "https://registry.test/x9fK2mQ7vL0pR4tY8wB3nC6/simple",
    NPM_TOKEN: "made-up",
  };
  expect(settingsVariables(env)).toEqual({ GOPROXY: "https://one.test,https://two.test,direct" });
});

test("a file of settings loses a token in a registry's path", () => {
  const url = "https://registry.test/x9fK2mQ7vL0pR4tY8wB3nC6/acme/";
  const files = { ".npmrc": `registry=${url}`, ".config/uv/uv.toml": `index-url = "${url}"` };
  const dir = scratch();
  copySettings({ HOME: scratch(files) }, dir, dir);
  expect(readTree(dir)).toEqual({
    npmrc: "registry=https://registry.test/withheld/acme/\n",
    "uv/uv.toml": 'index-url = "https://registry.test/withheld/acme/"\n',
  });
});

test("what Deno, Cypress, Puppeteer, Pipenv and NuGet keep below the job's HOME is found", async () => {
  const places = {
    DENO_DIR: ".cache/deno",
    CYPRESS_CACHE_FOLDER: ".cache/Cypress",
    PUPPETEER_CACHE_DIR: ".cache/puppeteer",
    WORKON_HOME: ".local/share/virtualenvs",
    NUGET_PACKAGES: ".nuget/packages",
  };
  const HOME = scratch(Object.fromEntries(Object.values(places).map((dir) => [`${dir}/own`, `${dir}\n`])));
  const files = Object.keys(places).map((name) => `"$${name}/own"`);
  const rigSetup = [command(`: deno npx cypress pipenv dotnet; cat ${files.join(" ")} > seen; true`)];
  const bench = rehearsed([codon("a", { rigSetup })], { env: { HOME } });
  await bench.run();
  expect(bench.read("seen").trim().split("\n")).toEqual(Object.values(places));
});
