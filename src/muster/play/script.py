"""The script that is piped to a node's Python, and its answer."""

import base64
import json
import re
import shlex
import zlib
from functools import cache
from pathlib import Path

from muster.node.main import MARK, RUN_JOBS
from muster.node.survey import Json

NO_PYTHON = "MUSTER-NO-PYTHON"
_PYTHONS = ("python3", "/usr/libexec/platform-python", "/usr/bin/python3", *(f"python3.{n}" for n in range(14, 5, -1)))
_PACKAGE = Path(__file__).resolve().parent.parent

# Imports from memory, so that nothing is written on the node. It must parse in Python 2.
_LOADER = """\
import sys
if sys.version_info < (3, 6): sys.exit("it has Python %d.%d, and Muster needs 3.6 or later" % sys.version_info[:2])
import gc; gc.disable()
import binascii, json, zlib
from importlib.machinery import ModuleSpec
def unpack(text): return json.loads(zlib.decompress(binascii.a2b_base64(text)).decode())
class Importer:
    sources = unpack("{sources}")
    def find_spec(self, name, path=None, target=None):
        if name in self.sources: return ModuleSpec(name, self, is_package=self.sources[name][0])
    def create_module(self, spec): return None
    def exec_module(self, module):
        exec(compile(self.sources[module.__name__][1], module.__name__, "exec"), vars(module))
sys.meta_path.insert(0, Importer())
from muster.node.main import main
main(unpack("{request}"))
"""


def _pack(value: object) -> str:
    return base64.b64encode(zlib.compress(json.dumps(value).encode())).decode()


@cache
def sources(*, with_jobs: bool = False) -> str:
    modules = {"muster": (True, "")}
    for path in sorted((*_PACKAGE.glob("node/**/*.py"), *_PACKAGE.glob("formats/**/*.py"))):
        package = ".".join(path.relative_to(_PACKAGE.parent).parts[:-1])
        if package == "muster.node.jobs" and not with_jobs:
            continue
        is_package = path.stem == "__init__"
        modules[package if is_package else f"{package}.{path.stem}"] = (is_package, path.read_text("utf-8"))
    return _pack(modules)


def build(request: Json) -> bytes:
    packed = sources(with_jobs=True) if request.get("operation") == RUN_JOBS else sources()
    return _LOADER.format(sources=packed, request=_pack(request)).encode()


def command(interpreter: str | None) -> str:
    """A shell command that runs standard input with the inventory's Python, or with the first that it finds."""
    # As -I does, in a way that lets Python 2 start, and say that it is too old.
    flags = ["-E", "-s", "-S", "-B", "-c", "import sys; del sys.path[0]; exec(sys.stdin.read())"]
    if interpreter:
        words = interpreter.split()
        found = f"command -v {shlex.quote(words[0])} >/dev/null && exec {shlex.join([*words, *flags])}"
    else:
        found = f"for p in {' '.join(_PYTHONS)}; do command -v $p >/dev/null && exec $p {shlex.join(flags)}; done"
    return f"{found}; echo {NO_PYTHON}; cat >/dev/null"


def answer_in(output: str) -> Json | None:
    match = re.search(rf"{MARK}([A-Za-z0-9+/=]+):", output)
    answer: Json | None = json.loads(zlib.decompress(base64.b64decode(match[1]))) if match else None
    return answer
