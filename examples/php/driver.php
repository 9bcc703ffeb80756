<?php
// A driver for the promise layer, as docs/protocol.md describes it. Usage: php driver.php ADAPTER

declare(strict_types=1);

require __DIR__ . '/Values.php';
require __DIR__ . '/Run.php';

const PROTOCOL = 1;

// A library that recurses without end should use up this much, and not the machine's memory.
ini_set('memory_limit', '256M');

/** PHP cannot open a pipe by its path, but it can by its number. */
function openPipe(string $variable, string $mode)
{
    return fopen('php://fd/' . basename(getenv($variable)), $mode);
}

function hello(array $library): array
{
    $parts = ['deferred', 'executor', 'resolved', 'rejected'];
    return [
        'language' => 'php',
        'runtime' => 'PHP ' . PHP_VERSION,
        'layers' => ['promise'],
        'steps' => Run::STEPS,
        'features' => ['then', 'cast', ...array_intersect($parts, array_keys($library))],
        'values' => Values::offered(),
        'traits' => (object) $library['traits'],
        'cannot_check' => [
            'promise.then-read-once' => 'PHP does not read a method before calling it',
            'promise.getter-throw-rejects' => 'PHP does not read a method before calling it',
            'promise.thrown-not-unwrapped' => 'PHP throws only exceptions',
            'promise.non-callable-ignored' => 'PHP enforces the type of a handler',
        ],
    ];
}

$requests = openPipe('PROMISECHECK_REQUESTS', 'r');
$replies = openPipe('PROMISECHECK_REPLIES', 'w');
$reply = fn (array $message) => fwrite($replies, json_encode($message, JSON_THROW_ON_ERROR) . "\n");

fgets($requests); // The greeting has nothing for a driver with one layer and a sure idle point.
try {
    $library = require $argv[1] ?? throw new Exception('name an adapter after driver.php');
} catch (Throwable $error) {
    $reply(['protocol' => PROTOCOL, 'error' => $error->getMessage()]);
    exit;
}
$reply(['protocol' => PROTOCOL, 'hello' => hello($library)]);
while ($line = fgets($requests)) {
    $reply(['trace' => (new Run($library))->execute(json_decode($line)->steps)]);
}
