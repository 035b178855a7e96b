"""The account that runs the JVM: the user's own or, since OpenSearch refuses root, `nobody`."""

import os
import stat
from pathlib import Path
from typing import Any


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def _nobody() -> tuple[int, int]:
    import pwd

    try:
        entry = pwd.getpwnam("nobody")
    except KeyError:  # a bare container image
        return 65534, 65534
    return entry.pw_uid, entry.pw_gid


def runs_nodes(uid: int) -> bool:
    """Whether a process of this user can be a node of ours."""
    return uid == (_nobody()[0] if is_root() else os.geteuid())


def process_options() -> dict[str, Any]:
    """What `subprocess.Popen` needs to run a program under the account."""
    if not is_root():
        return {}
    user, group = _nobody()
    return {"user": user, "group": group, "extra_groups": []}


def can_enter(folder: Path) -> bool:
    """Whether the account can reach into a folder of the user's."""
    folder = folder.resolve()
    return not is_root() or all(path.stat().st_mode & stat.S_IXOTH for path in (folder, *folder.parents))


def admit(folder: Path) -> None:
    """Lets the account pass through a private folder, which stays the user's."""
    folder.chmod(0o710 if is_root() else 0o700)
    if is_root():
        os.chown(folder, -1, _nobody()[1])


def hand_over(folder: Path) -> None:
    """Gives the account a folder and all in it, unless it has it already."""
    if is_root() and folder.stat().st_uid != _nobody()[0]:
        for path in (*folder.rglob("*"), folder):
            os.chown(path, *_nobody(), follow_symlinks=False)
