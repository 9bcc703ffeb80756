"""The interpreters that run in the child process. They import nothing from promisecheck."""
