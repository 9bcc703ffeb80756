"""The crawler with a task group and a timeout: a failure or the deadline cancels what is left."""

from crawler import fetch, local_site

from promiseref import Loop, Pool, Semaphore, TaskGroup, spawn, timeout


async def fetch_all(pool, urls, seconds):
    slots = Semaphore(3)

    async def fetch_one(url):
        async with slots:
            return await pool.submit(fetch, url)

    with timeout(seconds):
        async with TaskGroup() as group:
            tasks = [group.spawn(fetch_one, url) for url in urls]
    return [await task for task in tasks]


async def crawl(pool, site, numbers, seconds):
    try:
        pages = await fetch_all(pool, [f"{site}/{number}" for number in numbers], seconds)
        print("fetched:", ", ".join(pages))
    except TimeoutError:
        print(f"gave up after {seconds} seconds")
    except ExceptionGroup as errors:
        print("failed:", ", ".join(map(str, errors.exceptions)))


async def main(pool, site):
    await crawl(pool, site, range(1, 10), seconds=30)
    await crawl(pool, site, [1, 2, 30, 4, 5, 6, 7, 8, 9], seconds=30)
    await crawl(pool, site, range(1, 10), seconds=0)


if __name__ == "__main__":
    with local_site() as site, Pool() as pool, Loop() as loop:
        loop.run_until(spawn(main, pool, site).promise)
