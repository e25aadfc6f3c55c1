import { expect, test } from "vitest";
import { remedyForRig } from "../../../src/run/engine/remedies.js";

const ALLOW = ', or mark the step with "allowFailure": true if the codon can do without it';

test.each([
  ["", "Set SITE_URL first.", "act on what the rig said: Set SITE_URL first."],
  [
    "fetching\n".repeat(9),
    "\x1b[31mNo login.\x1b[0m\r\nRun make login.",
    "act on what the rig said: No login. Run make login.",
  ],
  ["", "No login.\n\nRun make login.", "act on what the rig said: No login. Run make login."],
  ["", "Error: boom\n  at a\n  at b\n  at c", `act on what the rig printed${ALLOW}`],
  ["Set SITE_URL first.", "", `act on what the rig printed${ALLOW}`],
  ["", "", `mend the rig${ALLOW}`],
])("the next step after a failed rig follows from what it printed (%#)", (stdout, errorTail, remedy) => {
  expect(remedyForRig({ message: "", outputTail: stdout + errorTail, errorTail })).toBe(remedy);
});
