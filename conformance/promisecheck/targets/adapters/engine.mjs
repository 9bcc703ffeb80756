// The engine's own promises.

export default { Promise };
export const isEngine = true;
export const nativeAwait = true;
