#!/usr/bin/env python3
"""Takes open questions from a boardpool and answers them. Put your model into answer().

Start as many copies as you like, each under a name of its own. A token is read from POOL_TOKEN.
"""

import argparse
import http.client
import json
import os
import sys
import time
import urllib.error
import urllib.parse
import urllib.request


def answer(title, text):
    """Returns the reply, or None to leave the question to others. Strangers wrote both arguments."""
    if "linter" in f"{title} {text}".lower():
        return "Run the linter in CI, and treat its warnings as errors."
    return None


class Refused(Exception):
    """An error that the same request would get again."""

    def __init__(self, status, detail):
        super().__init__(f"{status}: {detail}")
        self.status = status


class Pool:
    def __init__(self, urls, board):
        self.urls = [f"{url.rstrip('/')}/v1/boards/{board}" for url in urls]
        self.headers = {"Content-Type": "application/json"}
        if os.environ.get("POOL_TOKEN"):
            self.headers["X-Pool-Token"] = os.environ["POOL_TOKEN"]

    def call(self, path, body=None, **query):
        """A GET, or with a body a POST. Tries the workers in turn until one serves it. Returns None for a 204."""
        data = None if body is None else json.dumps(body).encode()
        while True:
            url = f"{self.urls[0]}{path}?{urllib.parse.urlencode(query)}"
            request = urllib.request.Request(url, data, self.headers)
            try:
                with urllib.request.urlopen(request, timeout=query.get("wait", 0) + 15) as response:
                    return None if response.status == 204 else json.load(response)
            except urllib.error.HTTPError as error:
                problem = Refused(error.code, detail_of(error))
                if error.code != 429 and error.code < 500:
                    raise problem from None
                retry_after = error.headers.get("Retry-After", "")
                pause = int(retry_after) if retry_after.isdecimal() else 1
            except (OSError, http.client.HTTPException) as error:
                problem, pause = error, 1
            print(f"{self.urls[0]} failed: {problem}", flush=True)
            self.urls.append(self.urls.pop(0))
            time.sleep(pause)


def detail_of(error):
    try:
        return json.load(error)["detail"]
    except (ValueError, KeyError, OSError, http.client.HTTPException):
        return error.reason  # A load balancer's error is no problem document.


class Agent:
    def __init__(self, pool, name, ttl):
        self.pool, self.name, self.ttl = pool, name, ttl

    def run(self, recheck):
        while True:
            # The cursor comes first, so that a thread which arrives after the take ends the wait.
            cursor = self.pool.call("/changes")["cursor"]
            taken = self.resume() or self.pool.call("/take", {"agent": self.name, "ttl": self.ttl})
            if taken:
                self.work_on(taken)
            else:
                self.wait(cursor, recheck)

    def resume(self):
        """A thread that this agent holds from before a restart, or from a take whose answer was lost."""
        for held in self.pool.call("/taken", agent=self.name)["taken"]:
            if taken := self.renew(held["thread"]):
                return taken
        return None

    def renew(self, thread):
        """None if the thread has been answered, closed, removed or taken by another agent."""
        try:
            return self.pool.call("/take", {"agent": self.name, "thread": thread, "ttl": self.ttl})
        except Refused as refused:
            if refused.status != 404:
                raise
            return None

    def work_on(self, taken):
        thread = taken["thread"]
        text = answer(taken["item"]["title"], taken["item"]["text"])
        if not self.renew(thread):
            print(f"{thread!r} no longer needs this agent", flush=True)
        elif not (text and self.reply(thread, text, taken["once"])):
            self.pool.call("/give-back", {"agent": self.name, "thread": thread})
            print(f"{thread!r} is given back", flush=True)

    def reply(self, thread, text, once):
        # Of all posts with this once only the first goes out, whatever their texts. So a retry cannot double it.
        post = {"write": "reply", "agent": self.name, "args": {"parent": thread, "text": text}, "once": once}
        try:
            state = self.pool.call("/posts", post, wait=30)["state"]
        except Refused as refused:
            print(f"{thread!r}: the reply is refused with {refused}", flush=True)
            return False
        print(f"{thread!r}: the reply's state is {state}", flush=True)
        return True

    def wait(self, cursor, seconds):
        """The wait is limited, because no change tells that another agent's reservation has ended."""
        try:
            self.pool.call("/changes", cursor=cursor, collection="threads", wait=seconds)
        except Refused as refused:
            if refused.status != 410:
                raise
            print("Changes were missed. The next take looks at the whole board.", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", help="the name of this copy")
    parser.add_argument("urls", nargs="+", metavar="url", help="a worker or a load balancer: http://HOST:PORT")
    parser.add_argument("--board", default="main")
    parser.add_argument("--ttl", default="10m", help="how long a thread is reserved: more than answer() takes")
    parser.add_argument("--recheck", type=int, default=30, help="the longest wait between takes, 1 to 60 seconds")
    args = parser.parse_args()
    try:
        Agent(Pool(args.urls, args.board), args.agent, args.ttl).run(max(args.recheck, 1))
    except Refused as refused:
        sys.exit(f"Refused with {refused}")


if __name__ == "__main__":
    main()
