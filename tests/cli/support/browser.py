"""Headless Chromium, driven through its DevTools protocol on a pipe. It resolves no host."""

import contextlib
import json
import os
import shutil
import signal
import subprocess

from conftest import go_without


class Browser:
    def __init__(self, commands, answers):
        self.commands, self.answers = commands, answers
        self.pending, self.count, self.session = b"", 0, {}
        self.events = []
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = dict(sessionId=self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"])
        for part in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{part}.enable")
        self.call("Page.addScriptToEvaluateOnNewDocument",
                  source="window.drawn = new Promise((done) => document.addEventListener('drawn', done))")

    def receive(self):
        while b"\0" not in self.pending:
            more = self.answers.read(1 << 16)
            assert more, "Chromium has ended"
            self.pending += more
        text, self.pending = self.pending.split(b"\0", 1)
        self.events.append(json.loads(text))
        return self.events[-1]

    def call(self, method, **params):
        self.count += 1
        command = dict(id=self.count, method=method, params=params, **self.session)
        self.commands.write(json.dumps(command).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.count:
            pass
        return answer["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def open(self, path):
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()
        self.value("drawn.then(() => 0)")

    def text(self, selector):
        return self.value(f"document.querySelector({selector!r}).innerText")

    def mouse(self, kind, x, y, **more):
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, **more)
        self.value("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


@contextlib.contextmanager
def chromium(folder):
    if not shutil.which("chromium"):
        go_without("Chromium")
    # The pipe is its descriptors 3 and 4.
    as_root = "--no-sandbox" if os.geteuid() == 0 else ""
    line = (f"exec timeout 300 chromium --headless {as_root} --disable-gpu --disable-background-networking "
            "--disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' --window-size=1300,4000 "
            f"--user-data-dir={folder}/profile --remote-debugging-pipe 3<&0 4>&1 </dev/null &>/dev/null")
    with subprocess.Popen(["bash", "-c", line], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0,
                          start_new_session=True) as process:
        try:
            yield Browser(process.stdin, process.stdout)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
