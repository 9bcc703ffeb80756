<?php
// One run of one program: a method for each step, and the trace that they write.

declare(strict_types=1);

final class Run
{
    public const STEPS = [
        'deferred', 'construct', 'resolved', 'rejected', 'resolve', 'reject', 'then', 'thenable',
        'answer',
    ];
    private array $trace = [];
    private array $promises = [];
    private array $resolvers = [];
    private array $thenables = [];
    /** How many lists of steps are on the stack. */
    private int $depth = 0;
    private bool $threw = false;

    public function __construct(private array $library, private Values $values = new Values()) {}

    public function execute(array $steps): array
    {
        foreach ($steps as $step) {
            try {
                $step->step === 'idle' ? $this->idle() : $this->perform([$step]);
            } catch (Throwable) {
                // It has been logged.
            }
            if ($this->threw) {
                break;
            }
        }
        $this->idle();
        $this->probe();
        return $this->trace;
    }

    private function log(string $event, mixed ...$fields): void
    {
        $given = array_filter($fields, fn ($field) => $field !== null && $field !== false);
        $this->trace[] = ['event' => $event, ...$given];
    }

    private function logThrow(Throwable $error, ?string $step = null): void
    {
        if (!$this->threw) {
            $shown = $this->values->show($error);
            $this->log('threw', error: $shown, step: $step, message: $error->getMessage());
        }
        $this->threw = true;
    }

    /** How a trace spells what a program calls `$name`, which may be a second name. */
    private function spell(string $name): string
    {
        return $this->values->show($this->values->get($name));
    }

    private function perform(array $steps, ?Closure $callAtHand = null): void
    {
        $this->depth++;
        try {
            foreach ($steps as $step) {
                match ($step->step) {
                    'resolved' => $this->wrap($step, 'resolve'),
                    'rejected' => $this->wrap($step, 'reject'),
                    'resolve', 'reject' => $this->settle($step, $step->step),
                    'answer' => $this->answer($step, $callAtHand),
                    default => $this->{$step->step}($step),
                };
            }
        } catch (Throwable $error) {
            $this->logThrow($error, $step->step);
            throw $error;
        } finally {
            $this->depth--;
        }
    }

    private function drain(): void
    {
        try {
            $this->library['drain']();
        } catch (Throwable $error) {
            $this->log('uncaught', error: $this->values->show($error), message: $error->getMessage());
            $this->drain();
        }
    }

    private function idle(): void
    {
        $this->drain();
        $this->log('idled');
    }

    private function keep(string $name, mixed $promise): void
    {
        if (!is_callable([$promise, 'then'])) {
            $this->log('no_promise', promise: $name, value: $this->values->show($promise));
        }
        $this->promises[$name] = $this->values->bind($name, $promise);
    }

    private function deferred(object $step): void
    {
        $this->log('made', promise: $step->id, by: 'deferred');
        [$promise, $resolve, $reject] = $this->library['deferred']();
        $this->resolvers[$step->id] = compact('resolve', 'reject');
        $this->keep($step->id, $promise);
    }

    private function construct(object $step): void
    {
        $this->log('made', promise: $step->id, by: 'executor');
        $promise = $this->library['executor'](function ($resolve, $reject) use ($step) {
            $this->log('entered', promise: $step->id);
            if (isset($this->resolvers[$step->id])) {
                return;
            }
            $this->resolvers[$step->id] = compact('resolve', 'reject');
            $this->perform($step->body ?? []);
            if (isset($step->throws)) {
                $this->log('settling', promise: $step->id, how: 'throw', value: $this->spell($step->throws));
                throw $this->values->throwable($step->throws);
            }
        });
        $this->log('constructed', promise: $step->id);
        $this->keep($step->id, $promise);
    }

    private function wrap(object $step, string $how): void
    {
        $this->log('wrapped', promise: $step->id, how: $how, value: $this->spell($step->value));
        $this->keep($step->id, $this->library[$step->step]($this->values->get($step->value)));
    }

    private function settle(object $step, string $how): void
    {
        $this->log('settling', promise: $step->promise, how: $how, value: $this->spell($step->value));
        try {
            $this->resolvers[$step->promise][$how]($this->values->get($step->value));
        } catch (Throwable $error) {
            if (!isset($this->library['traits']['second_settle'])) {
                throw $error;
            }
            $this->log('refused', error: $this->values->show($error));
        }
    }

    private function then(object $step): void
    {
        $given = [$step->on_fulfilled ?? null, $step->on_rejected ?? null];
        $this->log(
            'attached', promise: $step->id, of: $step->of, method: 'then',
            on_fulfilled: $given[0]->id ?? null, on_rejected: $given[1]->id ?? null,
        );
        $handlers = array_map(fn ($one) => is_object($one) ? $this->handler($one) : null, $given);
        $this->keep($step->id, $this->values->get($step->of)->then(...$handlers));
    }

    private function handler(object $handler): Closure
    {
        $calls = 0;
        return function (...$arguments) use ($handler, &$calls) {
            $shown = array_map($this->values->show(...), $arguments);
            $this->log('ran', handler: $handler->id, arguments: $shown, sync: $this->depth > 0);
            if ($calls++) {
                return null;
            }
            $this->perform($handler->body ?? []);
            $how = isset($handler->throws) ? 'throw' : 'return';
            $name = $handler->throws ?? $handler->returns ?? 'undefined';
            $this->log('finished', handler: $handler->id, how: $how, value: $this->spell($name));
            return $how === 'throw' ? throw $this->values->throwable($name) : $this->values->get($name);
        };
    }

    private function thenable(object $step): void
    {
        $id = $step->id;
        $record = $this->thenables[$id] = (object) ['count' => 0, 'calls' => [], 'answers' => []];
        $this->log('defined', thenable: $id);
        $this->values->bind($id, new Thenable(function ($resolve, $reject) use ($id, $step, $record) {
            $call = $record->count++;
            $this->log('read', thenable: $id);
            $this->log('called', thenable: $id, call: $call, this: $id, sync: $this->depth > 0);
            $answer = function (string $how, string $name) use ($id, $call, $resolve, $reject) {
                $this->log('answered', thenable: $id, call: $call, how: $how, value: $this->spell($name));
                if ($how === 'throw') {
                    throw $this->values->throwable($name);
                }
                ($how === 'resolve' ? $resolve : $reject)($this->values->get($name));
            };
            $recurs = $call < ($step->recurs ?? 0);
            $withItself = (object) ['step' => 'answer', 'how' => 'resolve', 'value' => $id];
            $this->perform($recurs ? [$withItself] : $step->body ?? [], $answer);
            $record->calls[] = $answer;
            if (isset($step->throws) && !$recurs) {
                $answer('throw', $step->throws);
            }
            $this->perform($record->answers, $answer);
        }));
    }

    private function answer(object $step, ?Closure $callAtHand): void
    {
        if (!$callAtHand) {
            $this->thenables[$step->thenable]->answers[] = $step;
        }
        foreach ($callAtHand ? [$callAtHand] : $this->thenables[$step->thenable]->calls as $answer) {
            $answer($step->how, $step->value);
        }
    }

    private function probe(): void
    {
        [$outcomes, $aliases] = [new stdClass(), new stdClass()];
        foreach ($this->promises as $name => $promise) {
            $outcomes->$name = [];
            if ($this->spell($name) !== $name) {
                $aliases->$name = $this->spell($name);
            }
            $note = fn (string $state) => function ($value) use ($outcomes, $name, $state) {
                $outcomes->$name[] = ['state' => $state, 'value' => $this->values->show($value)];
            };
            try {
                $promise->then($note('fulfilled'), $note('rejected'));
            } catch (Throwable $error) {
                $this->logThrow($error);
            }
        }
        $this->drain();
        $this->log('probed', outcomes: $outcomes, aliases: $aliases);
    }
}
