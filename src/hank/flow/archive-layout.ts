import type { Draft, DraftCodon, DraftLoop, DraftStep } from "../draft.js";
import { didYouMean, quote } from "../wording.js";

/** Where a name stops being literal: a variable, a wildcard, or a placeholder such as `<n>`. */
const FILLED_IN = /[$*?<{[%…]|\.\.\.|(?<=-)(?:[a-z]|[A-Z_]+)$/;

/** What a path below `rigArchive/` turns out to be. Neither field is set when that cannot be told. */
interface ArchiveOrigin {
  step?: DraftStep;
  problem?: { message: string; hint: string };
}

const archives = ({ field }: DraftStep): boolean =>
  Boolean(field.value?.archiveOnSuccess?.length) || (field as DraftCodon["field"]).get("archiveOnSuccess").isDamaged;

/** The directories that a hank can make: `<codon>`, `<loop>-loop` and `<loop>-<n>/<codon>-<n>`. */
export class ArchiveLayout {
  readonly #steps = new Map<string, DraftStep>();
  readonly #examples: string[];

  constructor({ steps, codons }: Draft) {
    for (const step of [...steps, ...codons]) if (step.id) this.#steps.set(step.id, step);
    this.#examples = steps.flatMap((step) => {
      if (step.kind === "codon") return archives(step) ? [`${step.id}`] : [];
      return [...(step.codons.some(archives) ? [`${step.id}-0`] : []), ...(archives(step) ? [`${step.id}-loop`] : [])];
    });
  }

  originOf([first = "", second = ""]: string[]): ArchiveOrigin {
    const named = this.#steps.get(first);
    if (named?.kind === "codon" && !named.loop) return archives(named) ? { step: named } : archivesNothing(named);

    const { stem, suffix } = split(first);
    const loop = this.#steps.get(stem);
    if (loop?.kind === "loop" && suffix === "loop") return archives(loop) ? { step: loop } : archivesNothing(loop);
    if (loop?.kind === "loop" && suffix !== undefined) return this.#inLoop(loop, first, suffix, second);
    if (FILLED_IN.test(first) && suffix !== "?") return {};
    if (suffix === "?" && this.#examples.slice(0, 500).some((name) => name.startsWith(stem))) return {};

    const inner = named ?? loop;
    const home = inner?.kind === "codon" ? inner.loop : inner;
    const hint = home
      ? `an iteration archives to ${home.id}-0/${inner === home ? "<codon>" : inner?.id}-0, counting from 0`
      : (didYouMean(first.replace(/-\d+$/, "-0"), this.#examples) ?? this.#overview());
    return problem(`no step archives to ${quote(first)}`, hint);
  }

  #inLoop(loop: DraftLoop, first: string, iteration: string, second: string): ArchiveOrigin {
    if ([first, second].some((name) => /#(\d+$|[$*<{])/.test(name))) {
      const mended = [first, second].filter(Boolean).join("/").replaceAll("#", "-");
      return problem('archive directories have "-" where a runtime id has "#"', `write ${quote(mended)}`);
    }
    if (loop.limit !== undefined && Number(iteration) >= loop.limit) {
      return problem(`${loop.label} has no iteration ${iteration}`, `its iterations are 0 to ${loop.limit - 1}`);
    }
    const archiving = loop.codons.find(archives);
    if (!archiving) {
      const hint = archives(loop) ? `the loop's own archive is "${loop.id}-loop"` : 'give one "archiveOnSuccess"';
      return problem(`no codon of ${loop.label} archives anything`, hint);
    }
    const { stem, suffix } = split(second);
    const codon = this.#steps.get(stem);
    const isOwn = codon?.kind === "codon" && codon.loop === loop;
    if (isOwn && !archives(codon)) return archivesNothing(codon);
    if (isOwn && (suffix === iteration || suffix === "?" || (iteration === "?" && suffix))) return { step: codon };
    if (second === "" || second === "." || FILLED_IN.test(second)) return { step: archiving };
    const meant = `${isOwn ? codon.id : archiving.id}-${iteration === "?" ? "<n>" : iteration}`;
    return problem(`${quote(first)} will hold no ${quote(second)}`, `did you mean ${quote(`${first}/${meant}`)}?`);
  }

  #overview(): string {
    if (this.#examples.length === 0) return 'no step has "archiveOnSuccess"';
    return `the archive will hold ${this.#examples.slice(0, 5).join(", ")}`;
  }
}

/** `edit-0` gives `edit` and `0`. The suffix is `?` when it is filled in later. */
function split(name: string): { stem: string; suffix?: string } {
  const open = name.search(FILLED_IN);
  const [, stem, suffix] = /^(.+)[-#](\d+|loop|\?)$/.exec(open < 0 ? name : `${name.slice(0, open)}?`) ?? [];
  return stem ? { stem, suffix } : { stem: name };
}

const problem = (message: string, hint: string): ArchiveOrigin => ({ problem: { message, hint } });

const archivesNothing = ({ label }: DraftStep): ArchiveOrigin =>
  problem(`${label} archives nothing`, 'give it "archiveOnSuccess", or read the file from the workspace');
