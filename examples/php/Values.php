<?php
// Values by the names that programs and traces give them.

declare(strict_types=1);

/** Carries a value that PHP could not throw. */
final class Thrown extends Exception
{
    public function __construct(public readonly mixed $value) {}
}

final class Thenable
{
    public function __construct(private readonly Closure $onCall) {}

    public function then(?callable $resolve = null, ?callable $reject = null): void
    {
        ($this->onCall)($resolve ?? fn () => null, $reject ?? fn () => null);
    }
}

final class Values
{
    private const CONSTANTS = [
        'undefined' => null, 'false' => false, 'true' => true, '""' => '', '"text"' => 'text',
    ];
    private array $byName = self::CONSTANTS;

    public static function offered(): array
    {
        return [...array_keys(self::CONSTANTS), '0', 'object', 'error', 'function', 'inert'];
    }

    public function bind(string $name, mixed $value): mixed
    {
        return $this->byName[$name] = $value;
    }

    public function get(string $name): mixed
    {
        if (array_key_exists($name, $this->byName)) {
            return $this->byName[$name];
        }
        return is_numeric($name) ? (int) $name : $this->bind($name, match (rtrim($name, '0..9')) {
            'object' => new stdClass(),
            'error' => new Exception(),
            'function' => fn () => null,
            'inert' => (object) ['then' => 5],
            default => throw new Error("$name does not exist yet"),
        });
    }

    public function throwable(string $name): Throwable
    {
        $value = $this->get($name);
        return $value instanceof Throwable ? $value : new Thrown($value);
    }

    public function show(mixed $value): string
    {
        $value = $value instanceof Thrown ? $value->value : $value;
        return array_search($value, $this->byName, true)
            ?: (is_int($value) ? "$value" : get_debug_type($value));
    }
}
