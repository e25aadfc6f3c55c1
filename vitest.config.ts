import { defineConfig } from "vitest/config";

const under = (...dirs: string[]): string[] => dirs.map((dir) => `test/${dir}/**/*.test.ts`);

/** They need the bundle, or a program that `npm test` installs. */
const system = [...under("e2e", "crash", "hanks", "ship"), "test/**/*.system.test.ts"];
/** They start real git, shell processes and servers, from the sources. */
const integration = [
  ...under("agents/sentinel", "entry", "github", "run", "sandbox", "store", "workspace"),
  ...["agents/harness/install", "hank/fetch", "hank/review-cases"].map((name) => `test/${name}.test.ts`),
];

/** `--mode=full` runs the long forms of the property tests, and runs every test's commands on the bundle. */
export default defineConfig(({ mode }) => {
  const project = (name: string, include: string[], exclude: string[] = []) => ({
    extends: true as const,
    test: { name, include, exclude, env: { HANK_TEST_PROJECT: name, HANK_TEST_MODE: mode } },
  });
  return {
    test: {
      projects: [
        project("unit", ["test/**/*.test.ts"], [...integration, ...system]),
        project("integration", integration, system),
        project("system", system),
      ],
      // Tests start real programs, and a shared runner can be several times slower than a laptop.
      testTimeout: 120_000,
      hookTimeout: 120_000,
      maxWorkers: "100%",
      // No test mocks a module, and loading the sources again for each file would take longer than many files do.
      isolate: false,
    },
  };
});
