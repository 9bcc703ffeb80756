// A correct pool of up to two threads: it borrows libuv's, and starts work an immediate late.

const fs = require("node:fs");

exports.traits = { pool_size: 2 };

exports.pool = (size) => {
  const backlog = [];
  let free = size;

  function dispatch() {
    for (; free > 0 && backlog.length > 0; free--) {
      const { fd, bytes, callback } = backlog.shift();
      fs.write(fd, bytes, (error, count) => {
        free++;
        dispatch();
        callback(error, count);
      });
    }
  }

  return {
    write(fd, bytes, callback) {
      backlog.push({ fd, bytes, callback });
      setImmediate(dispatch);
    },
  };
};
