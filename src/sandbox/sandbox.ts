/** What a process sees under bubblewrap: the machine read-only, less what is hidden, plus what it may write. */
import { existsSync, statSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, relative } from "node:path";
import { makeParentsInside } from "../base/files/confined-files.js";
import { credentialFiles } from "../base/files/credential-files.js";
import { findRepository, isWithin, realPathOf } from "../base/files/locations.js";
import type { Host } from "../base/host.js";
import type { Layout } from "../base/layout.js";
import { toolchainVariables } from "./environment.js";
import { hiddenPaths } from "./hidden.js";
import type { Sandbox } from "./launcher.js";
import { type Mounts, machineMounts, mountAt, mountOptions, systemMounts } from "./mounts.js";
import { isPassed } from "./secrets/untracked-credentials.js";
import { type SandboxView, viewOf } from "./view.js";

interface SandboxOptions {
  host: Host;
  layout: Layout;
  /** The checkout, if the workspace is a copy of it. */
  copied?: string;
  /** The data's own place, where a process finds the execution's copy instead. */
  data?: string;
  /** The hank's directory and the like, which stay readable. */
  sources: string[];
  writable: string[];
  /** Credential files that are out of sight, and those that are not. */
  withheld?: string[];
  passFiles?: string[];
  /** Shows nothing of the machine but its programs. */
  isConfined?: boolean;
  /** Real paths that are out of sight by whatever way leads there, such as an eval's cases. */
  hidden?: string[];
  /** Adds the job's package caches. */
  mountCaches?(mounts: Mounts): void;
}

/** There is no `--new-session`, because every launch is already a session without a terminal. */
const NAMESPACES = ["--die-with-parent", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL"];
/** Enough to try whether bubblewrap works. */
export const CONFINEMENT = [...NAMESPACES, ...mountOptions(machineMounts())];

const SCRATCH_DIRS = ["/tmp", "/var/tmp"];
/** Links into `/run`: the resolver's settings under systemd, and the programs of NixOS. */
const NEEDED_FROM_RUN = ["/etc/resolv.conf", "/run/current-system"];

export function createSandbox(program: string, options: SandboxOptions): Sandbox {
  const { host, layout, copied, data, withheld = [], hidden = [], mountCaches } = options;
  const view = viewOf(layout, copied);
  const checkout = copied ?? findRepository(realPathOf(host.cwd));
  const shared = sharedMounts(options, view, checkout);
  const empty = join(layout.stateDir, "empty");
  writeFileSync(empty, "");
  const credentials = credentialFiles(host).filter(({ path }) => !isPassed(path, options));
  const secretFiles = [...credentials.map(({ path }) => path), ...withheld.map(realPathOf)];

  return {
    program,
    view,
    options({ command, cwd, env, readable = [], writable = [], listeners }) {
      const mounts = new Map(shared);
      // Whoever passes the variable means its file to be read.
      const passed = credentials.filter(({ written }) => Object.values(env).includes(written));
      const passedPaths = passed.map(({ path }) => path);
      for (const path of secretFiles) if (!passedPaths.includes(path)) mounts.set(view.aside(path), { kind: "hidden" });
      if (existsSync(layout.dataDir)) {
        const places = [
          view.seen(layout.dataDir),
          ...(data && isDirectory(data) ? [view.aside(realPathOf(data))] : []),
        ];
        for (const place of places.filter((place) => !isOwnPlace(mounts, place)))
          mounts.set(place, { kind: "readable", source: layout.dataDir });
      }
      // A hank at the top of the checkout has its files all over it, so a process that runs one of those gets them all.
      for (const path of readable.filter((path) => path === checkout || path === data)) mounts.delete(view.aside(path));
      grant(mounts, view, writable, "writable");
      const wanted = [...readable, view.actual(command), ...passedPaths.filter((path) => isIn(checkout, path))];
      grant(mounts, view, wanted, "readable");
      // A sentinel's code has no HOME, and runs beside the agent, with which it could not share an overlay.
      if (env.HOME) mountCaches?.(mounts);
      hideBehindLinks(mounts, hidden);

      const asSeen = (value: string): string =>
        passed.some(({ written }) => written === value)
          ? value.split(delimiter).map(view.aside).join(delimiter)
          : value;
      const variables = Object.entries(env).flatMap(([name, value]) => ["--setenv", name, asSeen(value)]);
      const network = listeners ? ["--unshare-net"] : [];
      return [...NAMESPACES, ...network, ...mountOptions(mounts, empty), "--chdir", view.seen(cwd), ...variables];
    },
  };
}

function sharedMounts(options: SandboxOptions, view: SandboxView, checkout: string | undefined): Mounts {
  const { host, layout, copied, data, sources, passFiles = [], isConfined } = options;
  const mounts = isConfined ? systemMounts() : machineMounts();
  const own = isWithin(layout.root, host.cwd) ? layout.stateDir : layout.root;
  const hidden = [...hiddenPaths(host, [...sources, ...(data ? [data] : [])]), own, ...(checkout ? [checkout] : [])];
  for (const path of [...hidden, ...(options.hidden ?? [])].filter(existsSync))
    mounts.set(view.aside(realPathOf(path)), { kind: "hidden" });
  for (const path of SCRATCH_DIRS.filter(existsSync)) mounts.set(realPathOf(path), { kind: "scratch" });
  for (const source of [layout.agentRoot, layout.archiveDir, layout.home].filter(existsSync))
    mounts.set(view.seen(source), { kind: "writable", source });

  for (const source of options.writable.map(realPathOf).filter((path) => path !== copied)) {
    // In the copy, this refuses a link that an agent has put on the way.
    if (copied && isWithin(copied, source)) makeParentsInside(layout.agentRoot, relative(copied, source));
    mounts.set(source, { kind: "writable", source });
  }
  const holdsHome = (dir: string): boolean => isWithin(dir, host.env.HOME ?? "/");
  const toolchains = toolchainDirs(host).filter((dir) => !isIn(copied, dir) && !(isConfined && holdsHome(dir)));
  const hankFiles = sources.flatMap((source) => [source, ...packagesAbove(source, checkout)]);
  const readable = [...NEEDED_FROM_RUN, ...hankFiles, host.bundleDir, process.execPath, ...toolchains, ...passFiles];
  grant(mounts, view, readable, "readable");
  return mounts;
}

/** A directory that was named through a link is mounted there too, with all that it holds. */
function hideBehindLinks(mounts: Mounts, hidden: string[]): void {
  for (const [place, mount] of [...mounts]) {
    if (mount.kind !== "readable" || mount.source === place) continue;
    for (const path of hidden.filter((path) => isWithin(mount.source, path)))
      mounts.set(join(place, relative(mount.source, path)), { kind: "hidden" });
  }
}

/** A set-up step may have put a toolchain in a place that we hide, with its libraries beside `bin`. */
function toolchainDirs({ env }: Host): string[] {
  const dirs = [env.PATH ?? "", ...Object.values(toolchainVariables(env))].flatMap((value) => value.split(delimiter));
  const homes = env.HOME && SCRATCH_DIRS.some((dir) => isWithin(dir, env.HOME ?? "")) ? [env.HOME] : [];
  return [
    ...homes,
    ...dirs.filter(isAbsolute).flatMap((dir) => (/^\.?bin$/.test(basename(dir)) ? [dirname(dir), dir] : dir)),
  ];
}

/** A hank's scripts and servers may import what the job installed in the checkout. */
function packagesAbove(dir: string, checkout: string | undefined): string[] {
  return isIn(checkout, dir) ? [join(dir, "node_modules"), ...packagesAbove(dirname(dir), checkout)] : [];
}

function grant(mounts: Mounts, view: SandboxView, paths: string[], kind: "readable" | "writable"): void {
  for (const path of paths) {
    // Below a writable directory the path may be a link that an agent made, and mounting it would expose the target.
    if (isBelowWritable(mounts, view, path) || !existsSync(path)) continue;
    const source = realPathOf(path);
    if (mounts.get(view.aside(source))?.kind === "hidden") continue;
    for (const place of [view.seen(source), view.seen(path)]) {
      const found = mountAt(mounts, place);
      const isInSight = found.source === source || found.source === path;
      if (!mounts.has(place) && (!isInSight || kind === "writable")) mounts.set(place, { kind, source });
    }
  }
}

function isBelowWritable(mounts: Mounts, view: SandboxView, path: string): boolean {
  const isWritable = (path: string): boolean => mountAt(mounts, view.seen(path)).kind === "writable";
  return isWritable(path) || (!mounts.has(view.seen(path)) && isWritable(realPathOf(dirname(path))));
}

/** The data may be a directory that must be something else in a sandbox, such as `/tmp` or one that the user made writable. */
function isOwnPlace(mounts: Mounts, path: string): boolean {
  return path === "/" || ["scratch", "writable"].includes(mounts.get(path)?.kind ?? "");
}

const isIn = (dir: string | undefined, path: string): boolean =>
  dir !== undefined && isWithin(dir, path) && path !== "/";
const isDirectory = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
