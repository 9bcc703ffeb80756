// The engine's promises as a library would export them.

module.exports = Promise;
