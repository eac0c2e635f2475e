"""Runs `python -m verify` once for each line of its input, and answers with the exit code.

A third of a small build goes on importing other people's libraries. So they are imported once, and
each build is forked, as is the server of its kernels. Nothing of the project is imported here: a
build finds its own copy's.
"""

import gc
import importlib
import json
import os
import re
import runpy
import socket
import sys
from multiprocessing import util
from pathlib import Path

LIBRARIES = """hatchling.builders.wheel ipykernel.kernelapp jupyter_book.sphinx myst_nb.sphinx_ext
nbval.plugin numpy pytest sphinx.builders.html sphinx_book_theme sphinxcontrib.bibtex sympy
IPython.core.completerlib matplotlib.backends.backend_agg matplotlib.figure mujoco scipy.integrate
scipy.optimize sympy.physics.units"""


def stand_by_as_forkserver():
    """Fork now, before the project is imported, and answer in place of a new interpreter."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    if not (server := os.fork()):
        ours.close()
        order, files, _, _ = socket.recv_fds(theirs, 2**20, 8)
        if order:
            code, environment = json.loads(order)
            os.environ.update(environment)
            exec(re.sub(r"main\(\d+, \d+", "main({}, {}".format(*files), code))
        os._exit(0)
    theirs.close()
    spawn = util.spawnv_passfds

    def hand_over(path, arguments, files):
        if "multiprocessing.forkserver" not in arguments[-1]:
            return spawn(path, arguments, files)
        socket.send_fds(ours, [json.dumps([arguments[-1], dict(os.environ)]).encode()], files)
        return server

    util.spawnv_passfds = hand_over


def become_a_build(book, flags, environment, logs):
    for stream, name in ((1, "stdout"), (2, "stderr")):
        os.dup2(os.open(Path(logs, name), os.O_WRONLY | os.O_CREAT), stream)
    os.chdir(book)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[0], sys.argv[1:] = book, flags
    if sys.platform == "linux":
        stand_by_as_forkserver()
    runpy.run_module("verify", run_name="__main__", alter_sys=True)
    sys.exit()


sys.modules["rfc3987_syntax"] = None  # as in verify/startup.py
gc.disable()
for library in LIBRARIES.split():
    importlib.import_module(library)
gc.freeze()
gc.enable()
for line in sys.stdin:
    if not (child := os.fork()):
        become_a_build(*json.loads(line))
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
