import { createHash } from "node:crypto";

interface PageParts {
  title: string;
  style: string;
  /** HTML. */
  body: string;
  script?: string;
}

/** One file, whose policy lets it load nothing and run only its own script. */
export function pageOf({ title, style, body, script }: PageParts): string {
  const hash = (source: string): string => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;
  const policy = [
    "default-src 'none'",
    ...(script ? [`script-src ${hash(script)}`] : []),
    `style-src ${hash(style)}`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types gated",
  ];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>${title}</title>
<style>${style}</style>
</head>
<body>
${body}${script ? `\n<script>${script}</script>` : ""}
</body>
</html>
`;
}
