"""What the web engines need on this computer: Node, the npm packages and a browser."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from hashlib import sha256
from json import loads
from pathlib import Path
from tempfile import TemporaryDirectory

from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import explaining_os_errors
from scoreform.system.resources import cache_folder

FOLDER_SETTING = "SCOREFORM_ENGINES"
BROWSER_SETTING = "SCOREFORM_CHROMIUM"

_MANIFEST = Path(__file__).with_name("package.json")
_OLDEST_NODE = 20
_GET_NODE = f"Install Node.js {_OLDEST_NODE} or later, with npm, from nodejs.org."
_NPM_OPTIONS = (
    # Enketo's scripts would compile a library that only its server uses.
    "--ignore-scripts",
    "--legacy-peer-deps",
    "--no-audit",
    "--no-fund",
    "--no-update-notifier",
    "--loglevel=error",
)
_BROWSER_COMMANDS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
)
_WINDOWS_BROWSERS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_MAC_BROWSERS = ("Chromium", "Google Chrome", "Microsoft Edge")


@dataclass(frozen=True)
class Installation:
    folder: Path
    packages: dict[str, str]
    """Each package's version."""


def install_engines() -> Installation:
    """Download the pinned npm packages. A failure leaves an earlier installation as it was."""
    find_node()
    npm, folder = _program("npm", "npm"), _folder()
    with explaining_os_errors("write", folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as scratch:
            new = Path(scratch, "new")
            new.mkdir()
            shutil.copyfile(_MANIFEST, new / _MANIFEST.name)
            ran = _run(npm, "install", *_NPM_OPTIONS, folder=new)
            if ran.returncode:
                cause = f"npm could not install the engines:\n{ran.stderr.strip()}"
                raise ScoreformError(Problem(cause, "Check the connection, and try again."))
            if folder.exists():
                folder.rename(Path(scratch, "old"))
            new.rename(folder)
    return Installation(folder, loads(_MANIFEST.read_bytes())["dependencies"])


def find_packages() -> Path:
    if not (folder := _folder()).is_dir():
        cause = f"The web engines are not installed in {folder.parent}."
        raise ScoreformError(Problem(cause, "Run: scoreform install-engines"))
    return folder


def _folder() -> Path:
    """Named after the pinned versions, so that no release runs the engines of another."""
    root = os.environ.get(FOLDER_SETTING) or cache_folder()
    pins = sha256(_MANIFEST.read_text("utf-8").encode()).hexdigest()[:8]
    return Path(root).expanduser().resolve() / f"engines-{pins}"


def find_node() -> str:
    node = _program("node", "Node.js")
    version = _run(node, "--version").stdout.strip()
    major = version.removeprefix("v").partition(".")[0]
    if not major.isdigit() or int(major) < _OLDEST_NODE:
        cause = f"The web engines cannot run on this Node.js ({version or node})."
        raise ScoreformError(Problem(cause, _GET_NODE))
    return node


def find_browser() -> str:
    if chosen := os.environ.get(BROWSER_SETTING):
        cause = f"{BROWSER_SETTING} is '{chosen}', which is not a program."
        places = [chosen]
    else:
        cause = "Enketo needs Chromium, Chrome or Edge, and none was found."
        places = [*_BROWSER_COMMANDS, *map(str, _usual_browsers())]
    if browser := next(filter(None, map(shutil.which, places)), None):
        return browser
    fix = f"Install Chromium, Chrome or Edge, or set {BROWSER_SETTING} to the path of one."
    raise ScoreformError(Problem(cause, fix))


def _usual_browsers() -> list[Path]:
    windows = filter(None, map(os.getenv, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
    mac = Path("/Applications"), Path.home() / "Applications"
    return [
        *(Path(root, browser) for root in windows for browser in _WINDOWS_BROWSERS),
        *(root / f"{name}.app/Contents/MacOS/{name}" for root in mac for name in _MAC_BROWSERS),
    ]


def _program(command: str, name: str) -> str:
    if found := shutil.which(command):
        return found
    raise ScoreformError(Problem(f"The web engines need {name}, which was not found.", _GET_NODE))


def _run(*command: str, folder: Path | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
    )
