import { defineConfig } from "vitest/config";

const under = (...dirs: string[]): string[] => dirs.map((dir) => `test/${dir}/**/*.test.ts`);

/** They run their commands on the bundle, or test a program that `npm test` installs. */
const system = [...under("e2e", "crash", "hanks", "ship"), "test/**/*.system.test.ts"];
/** They run their commands in process, from the sources, and start real git, shells, servers and agents. */
const integration = [
  ...under("agents/sentinel", "entry", "github", "run", "sandbox", "store", "workspace"),
  ...["agents/harness/install", "hank/fetch", "hank/review-cases"].map((name) => `test/${name}.test.ts`),
];

/**
 * To start a program, Node forks, which takes longer the more memory glibc holds. So glibc is told to keep one heap,
 * and to give large blocks back at once.
 */
const LEAN = { MALLOC_ARENA_MAX: "1", MALLOC_MMAP_THRESHOLD_: "65536" };

/** `--mode=full` runs the long forms of the property tests, and runs every test's commands on the bundle. */
export default defineConfig(({ mode }) => {
  const project = (name: string, include: string[], exclude: string[] = []) => ({
    extends: true as const,
    test: { name, include, exclude, env: { ...LEAN, HANK_TEST_PROJECT: name, HANK_TEST_MODE: mode } },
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
