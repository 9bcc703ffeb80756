// All that the driver needs beyond ECMAScript. A host's start.mjs hands these to `serve`.

/**
 * @typedef {object} Host
 * @property {string} runtime the engine's name and version
 * @property {Iterator<string> & Iterable<string>} requests one line each
 * @property {(line: string) => void} reply
 * @property {(specifier: string) => Promise<Library>} load
 * @property {(error: any, specifier: string) => {message: string, hint: string}} explain why a
 *   target did not load
 * @property {(clock: import("../clock.mjs").VirtualClock) => void} useClock puts it behind the
 *   engine's timers and clocks, before the target loads
 * @property {(listener: (error: any) => void) => void} onUncaught
 * @property {(unhandled: (reason: any) => void, handledLate: () => void) => void} onRejections
 * @property {(callback: (_?: any) => void) => void} soon calls back once no job is left
 * @property {(ms: number, callback: (_?: any) => void) => () => void} later a real timer, and its cancel
 * @property {() => number} now real milliseconds
 *
 * Only the loop and pool layers use the rest.
 * @property {(ms: number) => void} block
 * @property {() => Promise<typeof import("./node/gates.mjs")>} gates
 */

/**
 * @typedef {object} Library
 * @property {import("../adapter.mjs").Api} api
 * @property {import("../source.mjs").Source} source
 * @property {string[]} notes
 * @property {string} [version]
 */

export {};
