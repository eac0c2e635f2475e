"""A fresh Jupyter kernel for each page, which starts at once and says which files it used."""

import gc
import multiprocessing
import os
import signal
import sys
import tempfile
from collections.abc import Sequence
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from ipykernel.kernelapp import IPKernelApp
from jupyter_client import BlockingKernelClient
from nbval.kernel import RunningKernel

from verify import provenance
from verify.records import ANY_FILE

_STARTS_PROCESS = {"subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn"}
_STARTS_PROCESS |= {"os.fork", "os.forkpty"}
_EVERY_KERNEL_USES = ("verify.startup", __name__, "verify.checks", "IPython.core.completerlib")


def _serve(folder: Path, scratch: Path, ready: Connection) -> None:
    gc.freeze()  # or the first collection would visit, and so copy, all that was preloaded
    sys.modules["debugpy"] = None  # type: ignore[assignment]  # slow to import, and never used
    os.chdir(folder)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    app = IPKernelApp.instance(parent_handle=os.getppid() if os.name == "posix" else 0)
    app.initialize(["-f", str(scratch / "kernel.json"), "--HistoryManager.enabled=False"])
    used = os.open(scratch / "used", os.O_WRONLY | os.O_CREAT)

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _STARTS_PROCESS:
            os.write(used, f"{ANY_FILE}\0".encode())
        elif event == provenance.EVENT:
            provenance.note(*arguments)
        elif event in ("open", "exec"):
            # Importing a module runs its code, whether that comes from the source or a cache.
            name = getattr(arguments[0], "co_filename", arguments[0])
            if isinstance(name, str | bytes | os.PathLike):
                os.write(used, os.fsencode(os.path.abspath(name)) + b"\0")

    sys.addaudithook(audit)
    if sys.platform != "win32":  # nbval interrupts a cell that runs too long
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    ready.send(None)
    app.start()


class Kernel(RunningKernel):
    """On Linux it is forked from a process that has imported `preload`, and has run no page."""

    def __init__(self, folder: Path, preload: Sequence[str]) -> None:
        method = "forkserver" if sys.platform == "linux" else "spawn"
        context: Any = multiprocessing.get_context(method)
        context.set_forkserver_preload([*_EVERY_KERNEL_USES, *preload])
        self._scratch = tempfile.TemporaryDirectory()
        scratch, (waiting, ready) = Path(self._scratch.name), context.Pipe()
        self._process = context.Process(target=_serve, args=(folder, scratch, ready))
        self._process.start()
        ready.close()
        waiting.recv()
        self.kc = BlockingKernelClient()
        self.kc.load_connection_file(str(scratch / "kernel.json"))
        self.kc.start_channels(hb=False)
        self._ensure_iopub_up()

    def used_files(self) -> set[str]:
        return set(os.fsdecode(Path(self._scratch.name, "used").read_bytes()).split("\0")[:-1])

    def get_message(self, stream: str, timeout: float | None = None) -> Any:
        """nbval's own formats every message for a log that nobody reads."""
        return {"iopub": self.kc.get_iopub_msg, "shell": self.kc.get_shell_msg}[stream](
            timeout=timeout
        )

    def is_alive(self) -> bool:
        return bool(self._process.is_alive())

    def interrupt(self) -> None:
        os.kill(self._process.pid, signal.SIGINT)

    def stop(self) -> None:
        self.kc.stop_channels()
        self._process.kill()
        self._process.join()
