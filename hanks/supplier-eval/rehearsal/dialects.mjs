// A reader for each supplier that has a format of its own.

function aster(text) {
  const { blocks } = JSON.parse(text);
  const prose = blocks.map((block) => block.text ?? "").join("\n");
  const [, ...rows] = blocks.filter((block) => block.kind === "row");
  const number = (cell) => Number(cell.replace(/[^\d.]/g, "")) || null;
  return {
    revision: Number(/revision (\d+)/.exec(prose)[1]),
    currency: /prices in ([A-Z]{3})/.exec(prose)[1],
    lines: rows.map(({ cells: [part, price, lead, minimum] }) => ({
      part,
      unitPrice: number(price),
      leadDays: number(lead),
      minOrder: number(minimum),
    })),
    decisions: ["Kept each submission apart, because choosing between them is a judgement."],
  };
}

function beacon(text) {
  const offers = [...text.matchAll(/^(\S+) at ([A-Z]{3}) (\S+) per (\S+), ready in (\d+) weeks?, from (\S+) pieces/gm)];
  const number = (written) => Number(written.replaceAll(".", "").replace(",", "."));
  return {
    revision: Number(/revision (\d+)/.exec(text)[1]),
    currency: offers[0][2],
    lines: offers.map(([, part, , price, pack, weeks, minimum]) => ({
      part,
      unitPrice: number(price) / number(pack),
      leadDays: weeks * 7,
      minOrder: number(minimum),
    })),
    decisions: ["Divided pack prices by the pack's size and turned weeks into days, so that offers can be compared."],
    openQuestions: [...text.matchAll(/^Note: (.*?)\.?$/gm)].map(([, note]) => `[UNCERTAIN: beacon adds "${note}"]`),
  };
}

function cedar(text) {
  const elements = (name) =>
    [...text.matchAll(new RegExp(`<${name} [^>]*>`, "g"))].map(([tag]) =>
      Object.fromEntries([...tag.matchAll(/(\w+)="([^"]*)"/g)].map(([, key, value]) => [key, value])),
    );
  const [offer] = elements("offer");
  return {
    revision: Number(offer.issue),
    currency: offer.currency,
    lines: elements("line").map((line) => ({
      part: line.buyerRef,
      unitPrice: line.pence / 100,
      leadDays: Math.ceil((line.workingDays * 7) / 5),
      minOrder: Number(line.minimum),
    })),
    decisions: ["Turned pence into pounds and working days into calendar days, so that offers can be compared."],
  };
}

export const DIALECTS = {
  aster: { files: /^aster.*\.json$/, read: aster },
  beacon: { files: /^beacon.*\.txt$/, read: beacon },
  cedar: { files: /^cedar.*\.xml$/, read: cedar },
};
