"""The real window under Xvfb, and the real page in headless Chromium."""

import base64
import contextlib
import io
import json
import os
import queue
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from PIL import Image, ImageGrab

from gazelab.cli.main import main

PATIENCE_S = 180
# `gazelab view`, printing what it shows at each frame.
PROGRAM = """
import json, signal, sys
from gazelab.cli.main import main
from gazelab.viewer.head import HeadScene

def overlay(scene, shown=HeadScene.overlay):
    state = {action.label: action.state() for action in scene.actions}
    state |= {"hz": scene.trial.frequency, "height": scene.data.body("target").xpos[2]}
    print(json.dumps(state), flush=True)
    return shown(scene)

HeadScene.overlay = overlay
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(main())
"""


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
    """Yield the process, and a function that waits for a frame whose state passes a test."""
    command = [sys.executable, "-c", PROGRAM, "view", "platform", "--controller", "none", *flags]
    with running(*command, stdout=subprocess.PIPE, env=os.environ | environment) as process:
        frames = queue.Queue()

        def read():
            for line in process.stdout:
                if line.startswith("{"):
                    frames.put(json.loads(line))
            frames.put(None)

        def shows(test):
            deadline = time.monotonic() + PATIENCE_S
            while not test(state := frames.get(timeout=PATIENCE_S)):
                assert time.monotonic() < deadline
            return state

        threading.Thread(target=read, daemon=True).start()
        yield process, shows


def has_target_and_inset(image):
    """Whether the red ball shows in the left half, and again in the camera's inset."""
    red, green, blue = np.moveaxis(np.asarray(image.convert("RGB"), int), -1, 0)
    ball = (red > 2 * np.maximum(green, blue) + 40) & (red > 100)
    return ball[:, : ball.shape[1] // 3].sum() > 100 and ball[:260, -360:].sum() > 30


@needs("Xvfb", "xdotool")
def test_the_window_takes_keys_and_drags_and_closes():
    server = ["Xvfb", "-displayfd", "1", "-screen", "0", "1350x900x24", "-nolisten", "tcp"]
    with running(*server, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as xvfb:
        display = f":{xvfb.stdout.readline().strip()}"

        def xdotool(*arguments):
            environment = os.environ | {"DISPLAY": display}
            subprocess.run(["xdotool", *arguments], env=environment, check=True)

        with viewer(DISPLAY=display) as (process, shows):
            height = shows(bool)["height"]
            # The window takes two thirds of the screen.
            until(lambda: has_target_and_inset(ImageGrab.grab((0, 0, 900, 600), xdisplay=display)))
            xdotool("mousemove", "400", "400", "key", "BackSpace", "7", "F9")
            shows(lambda state: state["VOR"] == "off" and state["hz"] == 1.25)
            xdotool("keydown", "ctrl", "sleep", "0.5", "mousedown", "3", "sleep", "0.5")
            xdotool("mousemove", "400", "300")
            shows(lambda state: state["height"] > height + 0.02)
            xdotool("mouseup", "3", "keyup", "ctrl", "key", "ctrl+q")
            assert process.wait(PATIENCE_S) == 0


@contextlib.contextmanager
def browser(url, folder):
    """Yield a function that calls a DevTools method on the page."""
    from websockets.sync.client import connect

    flags = ["--headless", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
    flags += ["--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", "--window-size=900,740"]
    flags += ["--remote-debugging-port=0", f"--user-data-dir={folder}"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    with running("chromium", *flags, "about:blank", stderr=subprocess.DEVNULL):
        contact = folder / "DevToolsActivePort"
        port, path = until(lambda: contact.exists() and contact.read_text().split())
        with connect(f"ws://127.0.0.1:{port}{path}", max_size=None, proxy=None) as link:
            session = {}

            def call(method, **params):
                link.send(json.dumps({"id": 1, "method": method, "params": params, **session}))
                while "id" not in (reply := json.loads(link.recv(PATIENCE_S))):
                    pass
                return reply.get("result", {})

            page = call("Target.createTarget", url=url)
            session |= call("Target.attachToTarget", flatten=True, **page)
            yield call


@needs("chromium")
def test_the_page_is_private_takes_keys_and_ends_on_ctrl_c(tmp_path):
    psutil = pytest.importorskip("psutil")
    with viewer("--web") as (process, shows):

        def listening():
            sockets = psutil.Process(process.pid).net_connections()
            return [s.laddr for s in sockets if s.status == psutil.CONN_LISTEN]

        (address,) = until(listening)
        assert address.ip == "127.0.0.1"
        with browser(f"http://127.0.0.1:{address.port}/", tmp_path) as call:

            def is_drawn():
                png = base64.b64decode(call("Page.captureScreenshot").get("data", ""))
                return png and has_target_and_inset(Image.open(io.BytesIO(png)))

            until(is_drawn)
            for event in ("keyDown", "keyUp"):
                key = {"key": "6", "code": "Digit6", "windowsVirtualKeyCode": 54}
                call("Input.dispatchKeyEvent", type=event, **key)
            shows(lambda state: state["VCR"] == "off")
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE_S) == 0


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
