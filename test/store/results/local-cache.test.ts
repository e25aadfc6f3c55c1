import { expect, test } from "vitest";
import { createSecrets } from "../../../src/base/gate/secrets.js";
import { layoutAt } from "../../../src/base/layout.js";
import { LocalCache } from "../../../src/store/results/local-cache.js";
import { scratch } from "../../support/files.js";

test.each([0, 256, 257, 512, 1000])("a record with %i entries comes back whole, and replaces the last", (length) => {
  const cache = new LocalCache(layoutAt(scratch()), {}, createSecrets());
  const changes = Array.from({ length }, (_, at) => [`"é" ${at}`, at % 2 ? null : { size: at }]);
  for (const record of [changes, { stamp: undefined, changes, files: "f" }, [changes]]) {
    cache.write("record", record);
    expect(cache.read("record")).toEqual(record);
  }
});
