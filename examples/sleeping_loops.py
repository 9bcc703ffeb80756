"""Two endless loops share one thread, because each gives it up while it sleeps."""

from promiseref import current_loop, sleep, wrap


@wrap
async def forever(name):
    while True:
        print(name)
        await sleep(1)


if __name__ == "__main__":
    forever("one")
    forever("two")
    print("both have started")
    current_loop().run_until(sleep(2.5))  # With run() they would go on until Ctrl-C.
