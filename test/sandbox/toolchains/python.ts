import { createHash } from "node:crypto";
import { join } from "node:path";
import type { Tree } from "../../support/files.js";
import { HOST, LOGIN, REGISTRY, type ToolchainProject, zip } from "./job.js";

const metadata = (name: string): Record<string, string> => ({
  [`${name}-1.0.dist-info/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n`,
  [`${name}-1.0.dist-info/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
  [`${name}-1.0.dist-info/RECORD`]: "",
});

/** The least that a build backend needs for an editable install, and for a plain one. */
const BACKEND = `import os, zipfile
def build_editable(directory, config_settings=None, metadata_directory=None):
    return build(directory, "app.pth", os.path.abspath("src"))
def build_wheel(directory, config_settings=None, metadata_directory=None):
    return build(directory, "app/__init__.py", open("src/app/__init__.py").read())
def build(directory, file, content):
    with zipfile.ZipFile(directory + "/app-1.0-py3-none-any.whl", "w") as wheel:
        for path, text in ${JSON.stringify(metadata("app"))}.items():
            wheel.writestr(path, text + ("Requires-Dist: first\\n" if path.endswith("METADATA") else ""))
        wheel.writestr(file, content)
    return "app-1.0-py3-none-any.whl"
`;

function registry(): Tree {
  const wheels = Object.entries({ first: "N = 1", second: "N = 2", backend: BACKEND }).flatMap(([name, code]) => {
    const [file, wheel] = [`${name}-1.0-py3-none-any.whl`, zip({ [`${name}.py`]: code, ...metadata(name) })];
    const link = `<a href="/${file}#sha256=${createHash("sha256").update(wheel).digest("hex")}">${file}</a>`;
    return [
      [`simple/${name}/`, `<!DOCTYPE html>${link}`],
      [file, wheel],
    ];
  });
  return Object.fromEntries(wheels);
}

const PROJECT = '[project]\nname = "app"\nversion = "1.0"\nrequires-python = ">=3.9"\ndependencies = ["first"]\n';
const files = (build = '[build-system]\nrequires = ["backend"]\nbuild-backend = "backend"\n'): Tree => ({
  ".gitignore": ".venv\n__pycache__\n*.egg-info\n",
  "pyproject.toml": PROJECT + build,
  "src/app/__init__.py": "def add(a, b):\n    return a + b\n",
  "tests/test_add.py": `import os, tempfile, unittest, app, first
class Add(unittest.TestCase):
    def test_add(self):
        os.mkdir(tempfile.gettempdir() + "/once")
        self.assertEqual(app.add(2, first.N), 3, "WRONG" + " SUM")
`,
});
const WITH_LOGIN = `http://me:${LOGIN}@${HOST}/simple`;

/** In a virtual environment of the checkout. */
export const pip: ToolchainProject = {
  registry,
  files: files(),
  code: "src/app/__init__.py",
  home: {
    ".config/pip/pip.conf": `[global]\nindex-url = ${WITH_LOGIN}\ntrusted-host = ${HOST}\ndisable-pip-version-check = 1\n`,
  },
  env: ({ checkout }) => ({ PATH: join(checkout, ".venv/bin"), VIRTUAL_ENV: join(checkout, ".venv") }),
  install: "python3 -m venv .venv; .venv/bin/pip install -e .",
  test: "python -m unittest discover tests",
  add: "pip install second",
  use: "python -c 'import second'",
};

/** With setuptools, into the user's own site, as the system's pip does. */
export const pytest: ToolchainProject = {
  ...pip,
  files: files('[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n'),
  env: undefined,
  install: "pip install --user --no-build-isolation -e .",
  test: "pytest",
};

export const uv: ToolchainProject = {
  ...pip,
  home: { ".config/uv/uv.toml": `[[index]]\nurl = "${WITH_LOGIN}"\ndefault = true\n` },
  // As astral-sh/setup-uv leaves it.
  env: ({ temp }) => ({ UV_CACHE_DIR: join(temp, "setup-uv-cache") }),
  install: "uv sync",
  test: "uv run python -m unittest discover tests",
  add: "uv add second",
  use: "rm -r .venv && uv run python -c 'import second'",
};

/** Its virtual environment lies in its cache, under a hash of the project's path. */
export const poetry: ToolchainProject = {
  ...pip,
  files: files(`[[tool.poetry.source]]\nname = "own"\nurl = "${REGISTRY}/simple"\n`),
  home: { ".config/pypoetry/auth.toml": `[http-basic.own]\nusername = "me"\npassword = "${LOGIN}"\n` },
  env: undefined,
  install: "poetry install",
  test: "poetry run python -m unittest discover tests",
  add: "poetry add second",
  use: "poetry run python -c 'import second'",
};
