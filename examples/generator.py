"""One generator, stepped by hand and then by the executor."""

from promiseref import Promise, co, current_loop


def arithmetic():
    sent = yield 1 + 2
    return (yield 4 * (3 if sent is None else sent))


def by_hand(reply):
    generator = arithmetic()  # Nothing has run yet.
    first = generator.send(None)
    second = generator.send(reply)  # The reply becomes the value of the first `yield`.
    print(f"by hand, sending {reply}: {first}, {second}")


def promised_arithmetic():
    # The executor takes over the sending: it replies with the value of each yielded promise.
    first = yield Promise.resolve(1 + 2)
    second = yield Promise.resolve(4 * first)
    print(f"by the executor: {first}, {second}")


async def awaited_arithmetic():
    first = await Promise.resolve(1 + 2)
    second = await Promise.resolve(4 * first)
    print(f"with await: {first}, {second}")


if __name__ == "__main__":
    by_hand(None)
    by_hand(100)
    current_loop().run_until(co(promised_arithmetic))
    current_loop().run_until(co(awaited_arithmetic))
