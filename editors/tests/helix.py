"""Applies a quick fix in Helix, on a pseudo-terminal. editors/test runs it, in an empty folder."""

import os
import pty
import re
import select
import subprocess
import termios
from pathlib import Path

ESCAPES = re.compile(rb"\x1b\[[0-9;?<>= ]*[A-Za-z]")


def wait_for(terminal: int, wanted: bytes) -> None:
    """Reads until Helix has drawn a word."""
    drawn = b""
    while wanted not in ESCAPES.sub(b"", drawn):
        if not select.select([terminal], [], [], 60)[0]:
            raise SystemExit(f"Helix never showed {wanted!r}: {ESCAPES.sub(b'', drawn)!r}")
        drawn += os.read(terminal, 1 << 16)


def main() -> None:
    source = Path("helix.s")
    source.write_text("FFAM R0, R1, R2, R3\n")
    terminal, device = pty.openpty()
    termios.tcsetwinsize(terminal, (30, 120))
    helix = subprocess.Popen(["hx", source], stdin=device, stdout=device, stderr=device, start_new_session=True)
    try:
        for shown, keys in [(b"unknown", b" a"), (b"Change", b"\r"), (b"[+]", b":wq\r")]:
            wait_for(terminal, shown)
            os.write(terminal, keys)
        helix.wait(60)
    finally:
        helix.kill()
    if source.read_text() != "FFMA R0, R1, R2, R3\n":
        raise SystemExit(f"Helix saved {source.read_text()!r}")
    print("Helix: ok")


if __name__ == "__main__":
    main()
