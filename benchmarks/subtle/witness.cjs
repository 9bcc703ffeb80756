// `node witness.cjs LIBRARY CODE` runs a fault's witness, and prints what it logged.

const { inspect } = require("node:util");

const [path, code] = process.argv.slice(2);
const library = require(path);
const P = library.prototype ? library : Promise;
const lines = [];

const show = (value) => inspect(value, { depth: 9, maxArrayLength: null, breakLength: Infinity });
const log = (...values) => void lines.push(show(values).replace(/\n\s+at .*/g, ""));
const idle = () => new Promise((resolve) => setTimeout(() => setImmediate(resolve), 2));
const range = (count) => [...Array(count).keys()];
const noop = () => {};

function defer() {
  const made = {};
  made.p = new P((resolve, reject) => Object.assign(made, { resolve, reject }));
  return made;
}

function watch(promise) {
  promise.then(
    (value) => log("fulfilled", value),
    (reason) => log("rejected", reason?.errors ?? reason?.name ?? reason),
  );
}

process.on("unhandledRejection", (reason) => log("unhandled", reason?.name ?? reason));
process.on("rejectionHandled", () => log("taken back"));
process.on("uncaughtException", (error) => log("uncaught", error?.name));
process.on("exit", () => console.log(lines.join("\n")));

const names = { ...(P === library ? {} : library), P, log, idle, range, noop, defer, watch };
const AsyncFunction = (async () => {}).constructor;
new AsyncFunction(...Object.keys(names), code)(...Object.values(names));
