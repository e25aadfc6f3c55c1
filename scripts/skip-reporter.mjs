// Ends a test run by naming the files that had skips, whatever their cause. Under HANK_TEST_REQUIRE_TOOLS they fail it.
export default class SkipReporter {
  onTestRunEnd(modules) {
    const lines = modules.flatMap(({ children, relativeModuleId }) => {
      const { length } = [...children.allTests("skipped")];
      return length > 0 ? [`  ${length} in ${relativeModuleId}\n`] : [];
    });
    if (lines.length === 0) return;
    const isFailure = Boolean(process.env.HANK_TEST_REQUIRE_TOOLS);
    const advice = isFailure
      ? "In CI, a skip is a failure."
      : 'Where a program is missing, a "SKIPPING TESTS" line above says how to get it.';
    process.stderr.write(`\nSKIPPED TESTS:\n${lines.sort().join("")}${advice}\n`);
    if (isFailure) process.exitCode = 1;
  }
}
