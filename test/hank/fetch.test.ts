import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isAddress, parseAddress } from "../../src/hank/address.js";
import { loadHanks, locateHank } from "../../src/hank/locate.js";
import { git, scratch, type Tree } from "../support/files.js";
import { type GitServerOptions, startGitServer } from "../support/git-server.js";
import { publisherTo } from "../support/hank-repository.js";
import { codon } from "../support/hanks.js";

const TOKEN = "made-up-token-7c2e91f4ab";
const HANK = { hank: [codon("a")] };
const HANKS = "https://github.com/acme/hanks";

describe("an address", () => {
  test.each([
    ["github:acme/hanks", HANKS, "", undefined],
    ["github:acme/hanks.git#v1:a/b c", HANKS, "v1", "a/b c"],
    [`${HANKS}.git/#:audit`, HANKS, "", "audit"],
    [`${HANKS}?tab=readme#release/2/audit`, HANKS, "release/2/audit", undefined],
    [`${HANKS}/tree/main/my%20hank`, HANKS, "main/my hank", undefined],
    [`${HANKS}/blob/main/a/hank.json#L3-L9`, HANKS, "main/a/hank.json", undefined],
    ["https://gitlab.com/a/b/c/-/tree/v1/x", "https://gitlab.com/a/b/c", "v1/x", undefined],
    ["https://ada:p%2Fw@GitHub.com/acme/hanks#v1:@a", HANKS, "v1", "@a"],
    ["git@github.com:acme/hanks.git#v1", "git@github.com:acme/hanks", "v1", undefined],
    ["ssh://git@host:2222/hanks#v1:a", "ssh://git@host:2222/hanks", "v1", "a"],
  ])("%s is read", (named, repository, ref, path) => {
    expect(isAddress(named)).toBe(true);
    expect(parseAddress(named, "https://github.com")).toMatchObject({ repository, ref, path });
  });

  test.each([
    ["github:acme", "an owner and a repository"],
    ["ext::sh -c true", "neither git@HOST"],
    ["ftp://host/hanks", "neither git@HOST"],
    ["-oProxyCommand=x@host:hanks", "neither git@HOST"],
    ["git@host:--upload-pack=x", "neither git@HOST"],
    ["ssh://-oProxyCommand=x/hanks", 'begins with "-"'],
    ["https://host", "names no repository"],
    [`${HANKS}#v1:../x`, "leads out of the repository"],
    [`${HANKS}/tree/v1/a%2F..%2F..%2Fx`, "leads out of the repository"],
    [`${HANKS}\n#v1`, "control character"],
    ["https://ada:12/SECRET@host/hanks", '"@" after its host'],
    ["https://ada:SECRET#SECRET@host/hanks", "names no repository"],
    ["ssh://ada:SECRET@host/hanks", "takes no password"],
    ["ada:SECRET@host:hanks", "neither git@HOST"],
  ])("%j is refused, and its password is not shown", (named, cause) => {
    expect(isAddress(named)).toBe(true);
    expect(() => parseAddress(named, "https://github.com")).toThrow(cause);
    expect(() => parseAddress(named, "https://github.com")).not.toThrow("SECRET");
  });

  test.each(["hanks/a", "C:\\hanks", "builtin:task", "node_modules/@acme/a:b"])("is not %s", (path) => {
    expect(isAddress(path)).toBe(false);
  });
});

async function serve(tree: Tree, options: GitServerOptions = {}, links = {}) {
  const server = await startGitServer({ name: "acme/hanks", ...options });
  const publish = publisherTo(server.dir);
  return { ...server, publish, commit: publish(tree, links) };
}

const { PATH } = process.env;
const fetching = (env = {}, token?: string) => ({ env: { PATH, HOME: scratch(), ...env }, token, dir: scratch() });
const faultOf = (named: string, options = fetching()) =>
  locateHank(named, options).then(
    () => "fetched",
    ({ message, remedy }) => `${message}; ${remedy}`,
  );

test("a branch, a tag, a commit and the default branch are fetched, and only a commit gets no warning", async () => {
  const sidecar = { version: 1, ignore: ["hank-ref-can-move"] };
  const { url, dir, commit, publish } = await serve({
    "hank.json": HANK,
    "a/hank.json": HANK,
    "a/hank.ci.json": sidecar,
  });
  git(dir, "tag", "--annotate", "--message=One", "v1", commit);
  git(dir, "branch", "v1/next", commit);
  const tip = publish({ "more.txt": "" });
  const names = ["", "#v1:a", "#v1/a", "#v1/next/a/hank.json", `#${commit}:./a/`].map((rest) => url + rest);

  const loaded = await loadHanks(names, { cwd: scratch(), env: {} }, fetching());

  const seen = loaded.map(({ hank, result }) => [
    hank.name,
    hank.origin.ref,
    hank.origin.commit,
    result.diagnostics.length,
  ]);
  expect(seen).toEqual([
    ["hanks", "", tip, 1],
    ["a", "v1", commit, 1],
    ["a", "v1", commit, 1],
    ["a", "v1/next", commit, 1],
    ["a", commit, commit, 0],
  ]);
  expect(loaded[1].result.file).toBe(`${url.replace(/\.git$/, "")}#v1:a/hank.json`);
});

test("a bad repository, ref or path gets its cause and a remedy", async () => {
  const { url, origin, dir, commit } = await serve({ "audit/hank.json": HANK });
  git(dir, "tag", "both", commit);
  git(dir, "branch", "both", commit);

  for (const [named, words] of [
    [`${origin}/acme/none`, /does not exist, or needs a login.*check the address/],
    [`${url}#mian:audit`, /no branch or tag "mian"; did you mean "main"/],
    [`${url}#--upload-pack=x:audit`, /no branch or tag "--upload-pack=x"; .* it has both, main/],
    [`${url}#${commit.slice(0, 9)}:audit`, /all 40 digits/],
    [`${url}#${"1".repeat(40)}:audit`, /has no such commit/],
    [`${url}#both:audit`, /a tag and a branch "both"; write refs\/tags\/both or refs\/heads\/both/],
    [`${url}#main:audti`, /"audti" does not exist; .* name one of audit$/],
    [`${url}#main:/etc`, /"etc" does not exist/],
  ])
    expect(await faultOf(named)).toMatch(words);
});

test("no link or path leads out of the repository", async () => {
  const outside = scratch({ "hank.json": HANK, "secret.md": "Secret." });
  const prompted = (promptFile: string) => ({ hank: [codon("a", { promptText: undefined, promptFile })] });
  const { url } = await serve(
    {
      ...{ "shared.md": "Shared.", "sidecar/hank.json": HANK, "chain/hank.json": HANK, "file/.keep": "" },
      "inside/hank.json": prompted("../shared.md"),
      "up/hank.json": prompted("../../x.md"),
      "through/hank.json": prompted("../away/secret.md"),
    },
    {},
    {
      away: outside,
      "file/hank.json": join(outside, "hank.json"),
      "sidecar/hank.ci.json": "../../..",
      "chain/rehearsal": "../away",
    },
  );

  for (const path of ["away", "away/hank.json", "file", "sidecar", "chain"])
    expect(await faultOf(`${url}#main:${path}`), path).toMatch(/the link .* leads to no file of that repository/);
  const names = ["inside", "up", "through"].map((path) => `${url}#main:${path}`);
  const options = { cwd: outside, env: {}, compat: "0.9", ignore: ["hank-ref-can-move"] } as const;
  const loaded = await loadHanks(names, options, fetching());
  expect(loaded.map(({ result }) => result.diagnostics.map(({ rule }) => rule))).toEqual([
    [],
    ["path-escapes"],
    ["prompt-file-missing"],
  ]);
});

describe("a login", () => {
  async function twoServers() {
    const other = await serve({ "hank.json": HANK });
    const ours = await serve(
      { "hank.json": HANK },
      {
        token: TOKEN,
        serve({ url = "" }, response) {
          if (url.includes("/moved"))
            response.writeHead(301, { location: other.origin + url.replace("moved", "hanks") }).end();
          return url.includes("/moved");
        },
      },
    );
    const loginsAtOther = () => other.requests.flatMap(({ authorization }) => authorization);
    return { ours, other, loginsAtOther };
  }

  test("of the job goes to its own server alone, whatever a redirect or git's settings say", async () => {
    const { ours, other, loginsAtOther } = await twoServers();
    const job = (key = "user.name", value = "Ada") =>
      fetching(
        { GITHUB_SERVER_URL: ours.origin, GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: key, GIT_CONFIG_VALUE_0: value },
        TOKEN,
      );

    expect(await faultOf("github:acme/hanks", job())).toBe("fetched");
    expect(await faultOf("github:acme/moved", job())).toContain("the server redirects");
    expect(other.requests).toEqual([]);
    expect(await faultOf(other.url, job("http.extraheader", `Authorization: Bearer ${TOKEN}`))).toBe("fetched");
    expect(await faultOf("github:acme/hanks", job(`url.${other.origin}.insteadOf`, ours.origin))).toBe("fetched");
    expect(await faultOf(`${ours.origin}/acme/moved`)).toBe("fetched");
    expect(loginsAtOther()).toEqual([]);
  });

  test("in the URL is used there alone, and is neither shown nor stored", async () => {
    const { ours, other } = await twoServers();
    const home = scratch({ ".gitconfig": "[credential]\nhelper = store\n" });
    const as = (login: string, name = "hanks") =>
      faultOf(`${ours.origin.replace("//", `//${login}@`)}/acme/${name}`, fetching({ HOME: home }));

    expect(await as(`x-access-token:${TOKEN}`)).toBe("fetched");
    const faults = [await as(`ada:${TOKEN}`), await as(TOKEN), await as(`x-access-token:${TOKEN}`, "moved")];
    expect(faults).toEqual(
      ["needs a login", "needs a login", "redirects"].map((words) => expect.stringContaining(words)),
    );
    const stored = join(home, ".git-credentials");
    expect(faults.join() + (existsSync(stored) ? readFileSync(stored, "utf8") : "")).not.toContain(TOKEN);
    expect(other.requests).toEqual([]);
  });
});
