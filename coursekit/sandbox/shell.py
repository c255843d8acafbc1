"""IPython without a kernel around it: runs a cell and returns its outputs, cut as they come."""

import base64
import io
import re
import signal
import subprocess
import sys
import traceback
from types import FrameType
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from coursekit import limits

_SHOWN = ["image/png", "image/jpeg", "text/html", "text/markdown", "text/latex", "text/plain"]
# Matches wherever a magic, a shell escape or a request for help might be, and a little more.
_BEYOND_PYTHON = re.compile(r"\?|=\s*[%!]|\A\s*[%!,;/]")


class Outputs:
    """A cell's outputs as (kind, content) pairs; the kind is a MIME type, a stream or "error"."""

    def __init__(self) -> None:
        self.items: list[list[str]] = []
        self.text_left = limits.CELL_TEXT

    def write(self, stream: str, text: str) -> None:
        if self.text_left <= 0:
            return
        kept = text[: self.text_left]
        self.text_left -= len(kept)
        if self.text_left <= 0:
            kept += "\n[the rest of this cell's printing was cut]\n"
        if self.items and self.items[-1][0] == stream:
            self.items[-1][1] += kept
        elif len(self.items) < limits.CELL_OUTPUTS:
            self.items.append([stream, kept])

    def show(self, bundle: dict[str, Any]) -> None:
        kind = next((kind for kind in _SHOWN if kind in bundle), None)
        if kind is None or len(self.items) >= limits.CELL_OUTPUTS:
            return
        data = bundle[kind]
        content = base64.b64encode(data).decode() if isinstance(data, bytes) else str(data)
        if not kind.startswith("image/"):
            self.items.append([kind, content[: limits.CELL_TEXT]])
        elif len(content) + sum(len(item[1]) for item in self.items) < limits.NOTEBOOK_OUTPUT:
            self.items.append([kind, content])

    def take(self) -> list[list[str]]:
        items, self.items, self.text_left = self.items, [], limits.CELL_TEXT
        return items


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, name: str, outputs: Outputs) -> None:
        self.name, self._outputs = name, outputs

    def write(self, text: str) -> int:
        self._outputs.write(self.name, text)
        return len(text)


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        self.shell.outputs.show(data)

    def clear_output(self, wait: bool = False) -> None:
        self.shell.outputs.items.clear()


class _Hook(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.outputs.show(format_dict)  # type: ignore[union-attr]


class _Transformer(TransformerManager):
    def do_token_transforms(self, lines: list[str]) -> list[str]:
        # Splitting a cell into tokens takes longer than most cells take to run.
        is_plain = not any(map(_BEYOND_PYTHON.search, lines))
        return lines if is_plain else super().do_token_transforms(lines)


class Shell(InteractiveShell):
    outputs = Outputs()

    @classmethod
    def create(cls) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(config=config, display_pub_class=_Publisher, displayhook_class=_Hook)
        shell.input_transformer_manager = _Transformer()
        for installer in ["pip", "conda", "mamba", "micromamba", "uv"]:
            shell.register_magic_function(_install_nothing, "line", installer)
        return shell

    def capture(self) -> None:
        sys.stdin = io.StringIO()
        sys.stdout, sys.stderr = _Stream("stdout", self.outputs), _Stream("stderr", self.outputs)
        self.cell_of_file: dict[str, int] = {}
        self.failure: BaseException | None = None

    def run(self, index: int, source: str, seconds: float, only_defines: bool = False) -> bool:
        """Run a cell, and say whether it had to be interrupted."""
        self._index, self._interrupted, self.failure = index, False, None
        try:
            if hasattr(signal, "setitimer"):
                signal.signal(signal.SIGALRM, self._interrupt)
                signal.setitimer(signal.ITIMER_REAL, seconds)
            if not (only_defines and self._define(source)):
                self.run_cell(source, store_history=True)
        finally:
            if hasattr(signal, "setitimer"):
                signal.setitimer(signal.ITIMER_REAL, 0)
        return self._interrupted

    def _define(self, source: str) -> bool:
        """Run imports and definitions without IPython's bookkeeping, if that gives the same."""
        if self.ast_transformers:
            return False
        source = source.lstrip("\n") + "\n"
        file = self.compile.cache(source, self.execution_count)
        try:
            code = self.compile(source, file, "exec")
        except Exception:
            # IPython still runs the statements before the faulty one.
            return False
        self.cell_of_file[file] = self._index
        try:
            with self.builtin_trap:
                exec(code, self.user_global_ns, self.user_ns)
        except BaseException:
            self.showtraceback()
        # This shows and closes the open figures.
        self.events.trigger("post_execute")
        return True

    def should_run_async(self, raw_cell: str, **details: Any) -> bool:
        # IPython finds out by compiling the cell once more.
        might = "await" in raw_cell or "async" in raw_cell
        return might and super().should_run_async(raw_cell, **details)

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        self._interrupted = True
        raise KeyboardInterrupt("the cell ran out of time")

    async def run_code(self, code_obj: Any, *args: Any, **kwargs: Any) -> Any:
        self.cell_of_file[code_obj.co_filename] = self._index
        return await super().run_code(code_obj, *args, **kwargs)

    def lines_of(self, error: BaseException) -> list[tuple[int, int]]:
        """The (cell, line) of each frame of the traceback that lies in the notebook."""
        frames = traceback.walk_tb(error.__traceback__)
        places = [(frame.f_code.co_filename, line) for frame, line in frames]
        return [(self.cell_of_file[f], line) for f, line in places if f in self.cell_of_file][-10:]

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        # IPython's own traceback takes longer to format than most cells take to run.
        if (error := sys.exception()) is None:
            return
        self.failure = error
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if frame.filename in self.cell_of_file][-5:]
        lines = [f"line {frame.lineno}: {frame.line}\n" for frame in ours]
        text = "".join([*lines, *traceback.format_exception_only(error)])
        self.outputs.items.append(["error", text[: limits.CELL_TEXT]])

    showsyntaxerror = showindentationerror = showtraceback

    def _format_exception_for_storage(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return {}

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> Any:
        return super().enable_matplotlib("inline")

    def ask_exit(self) -> None:
        pass

    def system(self, cmd: str) -> None:
        pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(self.var_expand(cmd, depth=1), shell=True, **pipes) as command:
            try:
                while chunk := command.stdout.read(2**16):  # type: ignore[union-attr]
                    self.outputs.write("stdout", chunk.decode(errors="replace"))
            except KeyboardInterrupt:
                command.kill()
                raise


def _install_nothing(line: str) -> None:
    print("Nothing is installed during grading.")
