// Keeps V8's compiled code between the suite's many starts of the bundle, which then take a third less time.
// Node 22 has this built in, as NODE_COMPILE_CACHE.
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const Module = require("node:module");
const { dirname, join } = require("node:path");
const { Script } = require("node:vm");

const dir = join(__dirname, "../../node_modules/.cache/compiled");
fs.mkdirSync(dir, { recursive: true });

Module.prototype._compile = function (source, filename) {
  const file = join(dir, createHash("sha1").update(source).digest("hex"));
  const cachedData = fs.existsSync(file) ? fs.readFileSync(file) : undefined;
  const script = new Script(Module.wrap(source.replace(/^#!.*/, "")), { filename, cachedData });
  // A function is compiled when it is first called, so now and then a process adds those that it has called.
  if (script.cachedDataRejected !== false || process.pid % 16 === 0)
    process.on("exit", () => {
      fs.writeFileSync(`${file}.${process.pid}`, script.createCachedData());
      fs.renameSync(`${file}.${process.pid}`, file);
    });
  const run = script.runInThisContext();
  return run.call(this.exports, this.exports, Module.createRequire(filename), this, filename, dirname(filename));
};
