<?php
// React Promise 2, from Debian's php-react-promise.

use React\Promise\{Deferred, Promise};

require 'React/Promise/autoload.php';

return [
    'deferred' => function () {
        $deferred = new Deferred();
        return [$deferred->promise(), $deferred->resolve(...), $deferred->reject(...)];
    },
    'executor' => fn ($executor) => new Promise($executor),
    'resolved' => React\Promise\resolve(...),
    'rejected' => React\Promise\reject(...),
    'drain' => fn () => null,
    // It has no queue: a handler runs within the call that settles its promise, or attaches it.
    'traits' => ['dispatch' => 'inline', 'reentrant_handler' => 'nested'],
];
