import { constants } from "node:os";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

interface Interruption {
  signal: AbortSignal;
  /** 128 plus the number of the first signal, once one has come. */
  readonly exitCode: number | undefined;
  release(): void;
}

/** Turns the signals that end a process into an orderly stop. The runner sends several, so later ones change nothing. */
export function catchSignals(): Interruption {
  const controller = new AbortController();
  let exitCode: number | undefined;
  const stop = (name: NodeJS.Signals): void => {
    exitCode ??= 128 + constants.signals[name];
    controller.abort();
  };
  for (const name of SIGNALS) process.on(name, stop);
  return {
    signal: controller.signal,
    get exitCode() {
      return exitCode;
    },
    release() {
      for (const name of SIGNALS) process.off(name, stop);
    },
  };
}
