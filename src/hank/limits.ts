const MIB = 1024 * 1024;

/** Input past one of these is refused at once. docs/reference/validation.md lists them. */
export const LIMITS = {
  jsonBytes: 5 * MIB,
  jsonDepth: 64,
  jsonValues: 300_000,
  schemaFaults: 50_000,
  codons: 10_000,
  parallelIterations: 10_000,
  promptBytes: 16 * MIB,
  /** Per rule and hank. */
  diagnostics: 200,
} as const;
