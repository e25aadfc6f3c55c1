import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { redactJson, type Secrets } from "../../base/gate/secrets.js";
import { script, style } from "../../base/generated/report-page.js";
import type { Layout } from "../../base/layout.js";
import { gatherContents } from "../findings.js";
import type { RunState } from "../run-state.js";
import type { VerdictFacts } from "../verdict.js";
import { buildReport } from "./build.js";
import { gatherEvidence, type ReportStore } from "./evidence.js";
import type { Report } from "./model.js";
import { pageOf } from "./page.js";
import { renderProse } from "./prose.js";

interface ReportRequest {
  store: ReportStore;
  layout: Pick<Layout, "journalFile">;
  state: RunState;
  /** What the caller knows of the run, such as its findings with threads and dismissals. Default: what is stored. */
  facts?: VerdictFacts;
  secrets: Secrets;
  file: string;
}

/** Writes report.html: one file, which loads nothing. */
export async function writeReport({ store, layout, state, facts, secrets, file }: ReportRequest): Promise<void> {
  const evidence = await gatherEvidence(store, state, layout.journalFile, secrets);
  const report = redactJson(buildReport(state, evidence, facts ?? (await gatherContents({ store, state }))), secrets);
  renderProse(report);
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, page(report));
}

/** A run's text is only in the JSON, which has no `<`.  */
function page(report: Report): string {
  const body = `<noscript>This report needs JavaScript. It loads nothing from the network.</noscript>
<script type="application/json" id="report">${JSON.stringify(report).replaceAll("<", "\\u003c")}</script>`;
  return pageOf({ title: "Hank report", style, body, script });
}
