"""Calling the labelling server as its page does."""

import json
from contextlib import contextmanager
from threading import Thread

import httpx

from pdmcore.annotate.inputs import gather
from pdmcore.annotate.project import Project
from pdmcore.annotate.server import Server


def shape_json(points, **sights):
    """A shape with no pins. `covered` and `absent` list points."""
    sight = ["visible"] * len(points)
    for kind, indices in sights.items():
        for index in indices:
            sight[index] = kind
    rows = [list(map(float, point)) for point in points]
    return {"points": rows, "sight": sight, "pinned": [False] * len(rows), "doubt": [0] * len(rows)}


class Tab(httpx.Client):
    """One tab of the page, which remembers the revisions that it has seen."""

    def __init__(self, address):
        self.address = httpx.URL(address)
        origin = f"http://{self.address.netloc.decode()}"
        super().__init__(base_url=address, headers={"origin": origin}, trust_env=False, timeout=300)
        self.seen = {}

    def ask(self, method, path, body=None):
        response = self.send_json(method, path, body)
        assert response.status_code == 200, response.text
        return response.json()

    def send_json(self, method, path, body=None):
        content = None if body is None else json.dumps(body)
        return self.request(method, f"api/{path}", content=content)

    def open(self, number):
        self.seen[number] = self.ask("GET", f"pictures/{number}")
        return self.seen[number]

    def save(self, number, action, *shapes, **scheme):
        """Gives the response. The first shape that is saved sets the number of points."""
        seen = self.seen.get(number) or self.open(number)
        body = {"action": action, "revision": seen["revision"], "shapes": shapes}
        if not seen["scheme"]["names"]:
            points = shapes[0]["points"]
            scheme = {"names": [""] * len(points), "template": points} | scheme
        if scheme:
            body["scheme"] = seen["scheme"] | scheme
        response = self.send_json("PUT", f"pictures/{number}", body)
        if response.is_success:
            del self.seen[number]
        return response

    def accept(self, number, *shapes, **scheme):
        return self.save(number, "accept", *shapes, **scheme).raise_for_status().json()

    def status(self):
        return self.ask("GET", "status")


@contextmanager
def serving(*inputs, output, model=None, objects=None):
    """Runs a server on a thread, and yields a tab."""
    with (
        Project(gather(inputs, output), output, model, objects) as project,
        Server(project) as server,
    ):
        thread = Thread(target=server.run)
        thread.start()
        try:
            with Tab(server.address) as tab:
                yield tab
        finally:
            server.stop()
            thread.join()
