/** A sandbox's file system, as a table of what is at each path, and bubblewrap's options for it. */
import { lstatSync, readlinkSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { readEntries } from "../base/files/select.js";

export type Mount =
  /** Empty. A `hidden` one is read-only, and is not made where there is nothing to hide. */
  | { kind: "scratch" | "hidden" }
  | { kind: "readable" | "writable"; source: string }
  /** Writes go to `upper`, and the `layers` below it, lowest first, stay as they are. */
  | { kind: "overlay"; layers: string[]; upper: string; work: string }
  | { kind: "link"; target: string }
  | { kind: "dev" | "proc" }
  /** Read-only, with nothing but other mounts in it. */
  | { kind: "frame" };

/** By the path in the sandbox. */
export type Mounts = Map<string, Mount>;

/** The whole machine, read-only. */
export function machineMounts(): Mounts {
  return new Map<string, Mount>([
    ["/", { kind: "readable", source: "/" }],
    ["/dev", { kind: "dev" }],
    ["/proc", { kind: "proc" }],
  ]);
}

const SYSTEM = [
  "/usr /bin /sbin /lib /lib32 /lib64 /nix/store",
  "/etc/alternatives /etc/ld.so.cache /etc/localtime /etc/passwd /etc/group /etc/hosts /etc/nsswitch.conf /etc/ssl/certs",
].flatMap((line) => line.split(" "));

/** Only what programs need in order to start. */
export function systemMounts(): Mounts {
  const system = SYSTEM.map((source): [string, Mount] => [source, { kind: "readable", source }]);
  return new Map([...machineMounts(), ["/", { kind: "frame" }], ...system]);
}

/** The mount that decides what a process finds at a path and, if that shows files of ours, where the path really is. */
export function mountAt(mounts: Mounts, path: string): { kind: Mount["kind"]; source?: string } {
  let top = path;
  while (!mounts.has(top) && top !== dirname(top)) top = dirname(top);
  const mount = mounts.get(top) ?? { kind: "hidden" };
  const source = "source" in mount ? mount.source : "layers" in mount ? mount.layers[0] : undefined;
  return { kind: mount.kind, source: source && join(source, relative(top, path)) };
}

/** `empty` takes the place of each hidden file. Programs fail on a file that they cannot read, such as a device. */
export function mountOptions(wanted: Mounts, empty = "/dev/null"): string[] {
  const mounts = new Map(wanted);
  for (const [path, { kind }] of [...wanted].sort(byPath)) if (kind !== "hidden") makeRoomFor(mounts, path);
  const options = [...mounts].sort(byPath).flatMap(([path, mount]) => optionsFor(mounts, path, mount, empty));
  // A directory turns read-only last, when the mount points inside it exist.
  return [
    ...options.filter(([name]) => name !== "--remount-ro"),
    ...options.filter(([name]) => name === "--remount-ro"),
  ].flat();
}

const byPath = ([a]: [string, Mount], [b]: [string, Mount]): number => (a < b ? -1 : 1);

/** What would be at a path but for its own mount. */
function beneath(mounts: Mounts, path: string): ReturnType<typeof mountAt> {
  const { kind, source } = mountAt(mounts, dirname(path));
  return { kind, source: source && join(source, relative(dirname(path), path)) };
}

/** No mount point can be made in a read-only directory. So that one is made anew, with each of its entries mounted back. */
function makeRoomFor(mounts: Mounts, path: string): void {
  const { kind, source } = beneath(mounts, path);
  if (kind !== "readable" || source === undefined) return;
  if (lstatSync(source, { throwIfNoEntry: false })?.isSymbolicLink() === false) return;
  let [dir, from] = [dirname(path), dirname(source)];
  while (!mounts.has(dir) && !lstatSync(from, { throwIfNoEntry: false })?.isDirectory())
    [dir, from] = [dirname(dir), dirname(from)];

  mounts.set(dir, { kind: "frame" });
  for (const entry of readEntries(from)) {
    const [inner, real] = [join(dir, entry.name), join(from, entry.name)];
    if (mounts.has(inner) || (entry.isSymbolicLink() && path.startsWith(`${inner}/`))) continue;
    mounts.set(inner, entry.isSymbolicLink() ? { kind: "link", target: readlinkSync(real) } : { kind, source: real });
  }
}

function optionsFor(mounts: Mounts, path: string, mount: Mount, empty: string): string[][] {
  const frame = [
    ["--tmpfs", path],
    ["--remount-ro", path],
  ];
  switch (mount.kind) {
    case "readable":
      return [["--ro-bind-try", mount.source, path]];
    case "writable":
      return [["--bind", mount.source, path]];
    case "overlay":
      return [...mount.layers.map((layer) => ["--overlay-src", layer]), ["--overlay", mount.upper, mount.work, path]];
    case "link":
      return [["--symlink", mount.target, path]];
    case "dev":
    case "proc":
      return [[`--${mount.kind}`, path]];
    case "scratch":
      return [["--tmpfs", path]];
    case "frame":
      return frame;
    case "hidden": {
      const { source } = beneath(mounts, path);
      const stats = source === undefined ? undefined : statSync(source, { throwIfNoEntry: false });
      return !stats ? [] : stats.isDirectory() ? frame : [["--ro-bind", empty, path]];
    }
  }
}
