<?php
// Guzzle Promises, from Debian's php-guzzlehttp-promises.

use GuzzleHttp\Promise\{Create, Promise, Utils};

require 'GuzzleHttp/Promise/autoload.php';

return [
    'deferred' => function () {
        $promise = new Promise();
        return [$promise, $promise->resolve(...), $promise->reject(...)];
    },
    'resolved' => Create::promiseFor(...),
    'rejected' => Create::rejectionFor(...),
    'drain' => fn () => Utils::queue()->run(),
    // PromiseInterface says that resolve and reject throw once the promise is resolved.
    'traits' => ['second_settle' => 'raises-if-different'],
];
