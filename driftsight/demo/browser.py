"""Opens a page in the user's browser."""

import os
import sys
import threading
import webbrowser


def show(url: str) -> None:
    # With no desktop, Python would start a text browser, which takes over the terminal.
    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        # Some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
