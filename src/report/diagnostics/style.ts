const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export type Paint = (style: keyof typeof CODES, text: string) => string;

export interface TextOptions {
  color?: boolean;
}

export function painter({ color }: TextOptions): Paint {
  return (style, text) => (color && text ? `\x1b[${CODES[style]}m${text}\x1b[0m` : text);
}
