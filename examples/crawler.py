"""Fetch nine URLs, three at a time, from a local server: blocking calls go through the pool."""

import threading
from contextlib import closing, contextmanager
from functools import partial
from http import HTTPStatus
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from promiseref import Pool, co, current_loop, gather, parallel


class Pages(BaseHTTPRequestHandler):
    """Serves /1 to /9."""

    def do_GET(self):
        number = int(self.path[1:])
        if number > 9:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        self.send_response(HTTPStatus.OK)
        self.end_headers()
        self.wfile.write(f"page {number}".encode())

    def log_message(self, *args):
        pass


@contextmanager
def local_site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def fetch(url):
    """Blocks, so it must not run on the loop's thread."""
    parts = urlsplit(url)
    with closing(HTTPConnection(parts.netloc, timeout=30)) as connection:
        connection.request("GET", parts.path)
        with connection.getresponse() as response:
            if response.status != HTTPStatus.OK:
                raise OSError(f"{parts.path} gave {response.status}")
            return response.read().decode()


async def crawl(pool, site):
    def tasks(numbers):
        return [partial(pool.submit, fetch, f"{site}/{number}") for number in numbers]

    print("parallel:", ", ".join(await parallel(tasks(range(1, 10)), 3)))

    # Here parallel would reject at the first missing page. gather keeps every outcome.
    print("gather:")
    for outcome in await gather(tasks([1, 2, 30, 4, 5, 60, 7, 8, 9]), 3):
        print(f"  failed: {outcome.error}" if outcome.is_error else f"  {outcome.value}")


if __name__ == "__main__":
    with local_site() as site, Pool() as pool:
        current_loop().run_until(co(crawl, pool, site))
