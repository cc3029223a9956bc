"""The real window under Xvfb, and the real page in headless Chromium."""

import base64
import contextlib
import functools
import http.client
import io
import itertools
import json
import os
import queue
import re
import select
import shutil
import signal
import socket
import socketserver
import subprocess
import sys
import threading
import time
from urllib.parse import urlsplit

import numpy as np
import psutil
import pytest
from PIL import Image, ImageGrab
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from gazelab.cli.main import main
from gazelab.viewer.scene import rgb
from gazelab.viewer.window_panels import ON

PATIENCE_S = 180
# `gazelab view`, printing what it shows at each frame. Drawing in software is dear, so the frames
# are few and each advances the simulation only a little.
PROGRAM = """
import json, signal, sys, time
from gazelab.cli.main import main
from gazelab.viewer import loop, mouse

loop.FRAME_PERIOD, loop.LONGEST_FRAME = 0.2, 0.02

def changes(scene, shown, held, original=mouse.changes):
    state = {action.label: action.state() for action in scene.actions} | scene.overlay().readouts
    state |= {"held": held, "height": scene.data.body("target").xpos[2], "clock": time.time()}
    print(json.dumps(state), flush=True)
    return original(scene, shown, held)

mouse.changes = changes
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(main())
"""
# The page takes its input at each frame, but draws the scene only for a screenshot.
FEW_FRAMES = """{
    const soon = requestAnimationFrame, gl = WebGL2RenderingContext.prototype;
    window.requestAnimationFrame = (frame) => window.isHidden || setTimeout(() => soon((time) => {
        frame(time);
        window.frameCount = (window.frameCount ?? 0) + 1;
    }), window.isDrawing ? 500 : 40);
    for (const name of Object.keys(gl).filter((n) => /^(draw(Arr|Ele|Ran)|blit)/.test(n))) {
        const draw = gl[name];
        gl[name] = function (...values) { if (window.isDrawing) draw.apply(this, values); };
    }
}"""
VCR, VOR = "vestibulocollic (VCR)", "vestibulo-ocular (VOR)"
PLATFORM = "platform", "--controller", "pd"


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {missing}")


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def until(attempt):
    """Repeat until the result is true, and return it."""
    deadline = time.monotonic() + PATIENCE_S
    while not (result := attempt()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return result


@contextlib.contextmanager
def viewer(*flags, **environment):
    """Yield the process, and a function that waits for a frame whose state passes a test.

    The address that the viewer prints is passed on as a state too.
    """
    command = [sys.executable, "-c", PROGRAM, "view", *flags]
    with running(*command, stdout=subprocess.PIPE, env=os.environ | environment) as process:
        frames = queue.Queue()

        def read():
            for line in process.stdout:
                if address := re.search(r"http://\S+", line):
                    frames.put({"address": urlsplit(address[0])})
                elif state := re.search(r"\{.*\}", line):
                    frames.put(json.loads(state[0]))
            frames.put(None)

        def shows(test):
            deadline = time.monotonic() + PATIENCE_S
            while state := frames.get(timeout=PATIENCE_S):
                if test(state):
                    return state
                assert time.monotonic() < deadline
            pytest.fail("The viewer has ended.")

        reader = threading.Thread(target=read, daemon=True)
        reader.start()
        yield process, shows
        process.terminate()
        reader.join(PATIENCE_S)


def settled(shows):
    """The state two whole frames from now, by when a window has taken all earlier input."""
    now = time.time()
    return [shows(lambda state: state.get("clock", 0) > now) for _ in range(3)][-1]


def red_pixels(image):
    """The places of the red ball's pixels in the scene, and in the inset, at 800 × 600."""
    red, green, blue = np.moveaxis(np.asarray(image.convert("RGB"), int), -1, 0)
    ball = (red > 2 * np.maximum(green, blue) + 40) & (red > 100)
    return np.argwhere(ball[:, 220:570]), np.argwhere(ball[:160, 580:])


def has_target_and_inset(image):
    scene, inset = red_pixels(image)
    return len(scene) > 1000 and len(inset) > 10


@contextlib.contextmanager
def window(*flags):
    """Yield what `viewer` does, a function that runs xdotool, and one that takes a screenshot."""
    # The window takes two thirds of the screen.
    server = ["Xvfb", "-displayfd", "1", "-screen", "0", "1200x900x24", "-nolisten", "tcp"]
    with running(*server, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as xvfb:
        display = f":{xvfb.stdout.readline().strip()}"

        def xdotool(line):
            environment = os.environ | {"DISPLAY": display}
            subprocess.run(["xdotool", *line.split()], env=environment, check=True)

        with viewer(*flags, DISPLAY=display) as started:
            yield *started, xdotool, lambda: ImageGrab.grab((0, 0, 800, 600), xdisplay=display)


@needs("Xvfb", "xdotool")
def test_the_window_takes_keys_and_drags_and_closes():
    with window(*PLATFORM) as (process, shows, xdotool, screenshot):
        height = shows(bool)["height"]
        until(lambda: has_target_and_inset(screenshot()))
        xdotool("mousemove 400 400 key BackSpace 7 F9")
        shows(lambda state: state[VOR] is False and state["frequency"] == "1.25 Hz")
        for step in (
            "mousemove 500 100 click --repeat 2 --delay 20 1",  # On the background.
            "mousemove 400 400 keydown ctrl mousedown 3",
        ):
            xdotool(step)
            settled(shows)  # MuJoCo asks where the pointer is when it takes a click, not before.
        xdotool("mousemove 400 300")
        shows(lambda state: state["height"] > height + 0.02)
        xdotool("mouseup 3 keyup ctrl")
        settled(shows)
        xdotool("key End")
        shows(lambda state: state["height"] == height and state["frequency"] == "1.25 Hz")
        xdotool("key ctrl+q")
        assert process.wait(PATIENCE_S) == 0


@needs("Xvfb", "xdotool")
def test_the_windows_cursor_reaches_the_subjects_lesions():
    with window("subject") as (_, shows, xdotool, screenshot):
        shows(bool)
        until(lambda: (np.asarray(screenshot())[:, :216, :3] == rgb(ON)).all(axis=-1).any())
        xdotool("mousemove 400 400 key space equal comma Return")
        shows(lambda state: state["IO"] and not state["light"] and "0.30 m" in state["target"])


class Tab:
    """A page of 800 × 600 in a window of its own, driven through DevTools.

    It is drawn with `scale` times as many pixels each way.
    """

    def __init__(self, link, url, scale=0.4):
        self.link, self.session = link, {}
        self.target = self.call("Target.createTarget", url="about:blank", newWindow=True)
        self.session = self.call("Target.attachToTarget", flatten=True, **self.target)
        size = {"width": 800, "height": 600, "deviceScaleFactor": scale, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self.call("Page.enable")
        self.call("Page.addScriptToEvaluateOnNewDocument", source=FEW_FRAMES)
        self.call("Page.navigate", url=url)

    def call(self, method, **params):
        self.link.send(json.dumps({"id": 1, "method": method, "params": params, **self.session}))
        while "id" not in (reply := json.loads(self.link.recv(PATIENCE_S))):
            pass
        return reply.get("result", {})

    def value(self, script):
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True)
        return reply.get("result", {}).get("value")

    def says(self, text):
        return until(lambda: text in (self.value("document.body.innerText") or ""))

    def screenshot(self):
        count = self.value("window.isDrawing = true; window.frameCount") or 0
        until(lambda: (self.value("window.frameCount") or 0) > count + 3)
        png = until(lambda: self.call("Page.captureScreenshot").get("data"))
        self.value("window.isDrawing = false")
        return Image.open(io.BytesIO(base64.b64decode(png))).resize((800, 600))

    def mouse(self, event, x, y, button="left", **more):
        self.call("Input.dispatchMouseEvent", type=event, x=x, y=y, button=button, **more)

    def click(self, label):
        buttons = "[...document.querySelectorAll('button')]"
        found = f"{buttons}.find(b => b.innerText.includes('{label}')).getBoundingClientRect()"
        for event in ("mousePressed", "mouseReleased"):
            self.mouse(event, *self.value(f"[{found}.x + 8, {found}.y + 8]"), clickCount=1)

    def point_at(self, x, y):
        """Move the pointer, and wait until the page has taken that in."""
        self.mouse("mouseMoved", x, y, button="none")
        count = self.value("window.frameCount")
        until(lambda: self.value("window.frameCount") > count + 3)

    def double_click(self, x, y):
        """At a person's pace, since MuJoCo reads the buttons only once a frame."""
        self.point_at(x, y)
        for count, event in itertools.product((1, 2), ("mousePressed", "mouseReleased")):
            self.mouse(event, x, y, clickCount=count)
            time.sleep(0.06)

    @contextlib.contextmanager
    def ctrl_right_drag(self, x, y):
        """Yield a function that moves the pointer up by some more pixels."""
        ctrl, heights = {"code": "ControlLeft", "key": "Control"}, itertools.count(y, -10)
        right = {"button": "right", "buttons": 2, "modifiers": 2}
        self.point_at(x, y)
        self.call("Input.dispatchKeyEvent", type="rawKeyDown", modifiers=2, **ctrl)
        self.mouse("mousePressed", x, y, clickCount=1, **right)
        yield lambda: self.mouse("mouseMoved", x, max(next(heights), 10), **right)
        self.mouse("mouseReleased", x, y, button="right", clickCount=1)
        self.call("Input.dispatchKeyEvent", type="keyUp", **ctrl)

    def press(self, code):
        for event in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=event, code=code)


@contextlib.contextmanager
def browser(folder):
    """Yield a function that opens an address in a new `Tab`."""
    flags = ["--headless", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
    flags += ["--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync"]
    flags += ["--remote-debugging-port=0", f"--user-data-dir={folder}"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    with running("chromium", *flags, "about:blank", stderr=subprocess.DEVNULL):
        contact = folder / "DevToolsActivePort"
        port, path = until(lambda: contact.exists() and contact.read_text().split())
        with connect(f"ws://127.0.0.1:{port}{path}", max_size=None, proxy=None) as link:
            yield functools.partial(Tab, link)


@contextlib.contextmanager
def tunnel(port):
    """Forward a free port to this one, as `ssh -L` does. Yield it, and what clients have sent."""
    sent = bytearray()

    class Forward(socketserver.BaseRequestHandler):
        def handle(self):
            near = self.request
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)) as far:
                while data := (source := select.select([near, far], [], [])[0][0]).recv(2**16):
                    (far if source is near else near).sendall(data)
                    if source is near:
                        sent.extend(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Forward) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.server_address[1], sent
        finally:
            server.shutdown()


def get(port, path, **headers):
    """The status, headers and body of the answer from a port on loopback."""
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.headers, response.read()


def handshake(port, path, host, origin):
    """The answer from a port on loopback to a WebSocket that has this `Host` and `Origin`."""
    with socket.create_connection(("127.0.0.1", port)) as link:
        try:
            with connect(f"ws://{host}{path}", sock=link, origin=origin, max_queue=None) as client:
                return client.response
        except InvalidStatus as refusal:
            return refusal.response


def test_only_the_viewers_own_page_is_answered():
    flags = ["platform", "--controller", "none", "--web", "--retina", "geometric"]
    with viewer(*flags) as (process, shows), viewer(*flags) as (_, other_shows):
        address, other = (
            wait(lambda state: "address" in state)["address"] for wait in (shows, other_shows)
        )
        port, secret, own = address.port, address.path, address.netloc

        family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(True)]
        sockets = [s for member in family for s in member.net_connections()]
        assert [s.laddr for s in sockets if s.status == psutil.CONN_LISTEN] == [("127.0.0.1", port)]
        assert not any(secret.strip("/") in " ".join(member.cmdline()) for member in family)
        assert get(other.port, other.path)[0] == 200

        # The first is the printed host. The rest are as a browser names the near end of a tunnel.
        for host in (own, "localhost:9000", "127.0.0.1:9000", "[::1]:9000", "localhost"):
            for page in ("", "model", "web_client.js"):
                status, headers, _ = get(port, secret + page, Host=host)
                assert (status, headers["Referrer-Policy"]) == (200, "no-referrer")
                assert "Access-Control-Allow-Origin" not in headers
                assert "Set-Cookie" not in headers
            response = handshake(port, secret + "state", host, f"http://{host}")
            assert response.status_code == 101
            assert "deflate" in response.headers["Sec-WebSocket-Extensions"]
            assert "Access-Control-Allow-Origin" not in response.headers
        assert get(port, secret.rstrip("/"))[1]["Location"] == secret

        wrong_tokens = ("/", "//", other.path, secret[:-2] + "/", "/%C3%A9/")
        wrong_hosts = ("example.test", f"localhost.example.test:{port}", f"127.0.0.1.test:{port}")
        wrong_origins = ("http://example.test", f"http://{other.netloc}", f"https://{own}", "null")
        for start, host, origin in [
            *((start, own, f"http://{own}") for start in wrong_tokens),
            *((secret, host, f"http://{host}") for host in wrong_hosts),
            *((secret, own, origin) for origin in wrong_origins),
        ]:
            for page in ("", "index.html", "model", "web_client.js"):
                status, headers, body = get(port, start + page, Host=host, Origin=origin)
                assert status == 403
                assert b"address that `gazelab view --web` printed" in body
                assert secret.strip("/") not in f"{headers}{body}"
            for stream in ("ui", "state", "drop", "panels"):
                assert handshake(port, start + stream, host, origin).status_code == 403


@needs("chromium")
def test_the_page_works_through_a_tunnel_until_ctrl_c_and_then_expires(tmp_path):
    with viewer(*PLATFORM, "--web") as (process, shows), browser(tmp_path) as open_tab:
        address = shows(lambda state: "address" in state)["address"]
        with tunnel(address.port) as (port, sent):
            tab = open_tab(url := f"http://localhost:{port}{address.path}")
            until(lambda: b"/ui?" in sent)  # A screenshot taken as the page loads may never come.
            until(lambda: has_target_and_inset(tab.screenshot()))
            tab.says("Controller: pd")
            tab.press("Digit7")
            shows(lambda state: state[VOR] is False)
            tab.click(VCR)
            shows(lambda state: state[VCR] is False)
            tab.says(f"0% {VCR}")
            # A busy machine may miss a double click. The second is on the background.
            until(lambda: tab.double_click(395, 237) or settled(shows)["held"] == "head")
            until(lambda: tab.double_click(540, 60) or settled(shows)["held"] == "target")
            height = settled(shows)["height"]
            with tab.ctrl_right_drag(400, 500) as move_up:
                until(lambda: move_up() or settled(shows)["height"] > height + 0.02)

            tab.value("window.isHidden = true")
            second = open_tab(url, scale=0.1)
            second.says("Another tab has the mouse")
            second.click(VOR)
            shows(lambda state: state[VOR] is True)
            second.value("window.isHidden = true")

            paths = re.findall(rb"GET (\S+) HTTP", sent)
            assert paths
            assert all(path.decode().startswith(address.path) for path in paths)
            assert b"referer:" not in sent.lower()
            process.send_signal(signal.SIGINT)
            assert process.wait(PATIENCE_S) == 0
            tab.says("The viewer has ended")
            with viewer("eye", "--web", "--port", str(address.port)):
                tab.says("This tab has expired")
                tab.call("Page.reload")
                tab.says("it has expired")


def test_a_port_in_use_is_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        flags = ["--controller", "none", "--retina", "geometric", "--web", "--port", port]
        assert main(["view", "torso", *flags]) == 2
    assert f"port {port}" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux may have no display")
def test_with_no_display_the_message_offers_the_web(monkeypatch, capsys):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    assert main(["view", "walk"]) == 2
    assert "--web" in capsys.readouterr().err
