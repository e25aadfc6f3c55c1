// node scripts/run.mjs plan|gather|conclude PROMPTS_HASH
import { Refusal } from "./change.mjs";
import { conclude, gather, plan } from "./steps.mjs";

const [step, prompts] = process.argv.slice(2);
const { HANK_PARAM_IGNORE: ignore, HANK_PARAM_THREADS_FROM: threadsFrom } = process.env;
try {
  console.log({ plan, gather, conclude }[step](".", { prompts, ignore, threadsFrom }));
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
