// The engine's own promises.

export const Promise = globalThis.Promise;
export const isEngine = true;
