// The adapter for promises-aplus-tests.

const Own = require("./promise.cjs");

exports.resolved = Own.resolve;
exports.rejected = Own.reject;
exports.deferred = () => {
  const made = {};
  made.promise = new Own((resolve, reject) => Object.assign(made, { resolve, reject }));
  return made;
};
