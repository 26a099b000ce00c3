"""Applies the restrictions that bubblewrap has no option for, then executes its arguments.

It runs as a script under `python -I -S`, and so imports the standard library only.
"""

import ctypes
import os
import signal
import struct
import sys
from pathlib import Path

PR_SET_NO_NEW_PRIVS = 38
SYS_LANDLOCK_CREATE_RULESET = 444
SYS_LANDLOCK_RESTRICT_SELF = 446
LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET = 1


def block_abstract_sockets() -> None:
    """Deny connections to abstract Unix sockets that were created outside this process tree.

    They belong to the network namespace, which the agent shares, and X11 and D-Bus listen on them.
    Before Linux 6.12, Landlock rejects the ruleset, and nothing is restricted.
    """
    libc = ctypes.CDLL(None, use_errno=True)
    attributes = struct.pack("QQQ", 0, 0, LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET)
    ruleset_fd = libc.syscall(SYS_LANDLOCK_CREATE_RULESET, attributes, len(attributes), 0)
    if ruleset_fd < 0:
        return
    libc.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    if libc.syscall(SYS_LANDLOCK_RESTRICT_SELF, ruleset_fd, 0) < 0:
        raise OSError(ctypes.get_errno(), "landlock_restrict_self failed")
    os.close(ruleset_fd)


def enter_user_namespace() -> None:
    """Enter a user namespace that maps every id to itself, so that root can switch user in it.

    Bubblewrap maps a single id. Only a process outside the namespace may write a larger map.
    """
    parent_pid = os.getpid()
    read_fd, write_fd = os.pipe()
    if (child_pid := os.fork()) == 0:
        os.close(write_fd)
        os.read(read_fd, 1)
        for name in ("uid_map", "gid_map"):
            ranges = map(str.split, Path("/proc/self", name).read_text().splitlines())
            identity_map = "".join(f"{start} {start} {count}\n" for start, _, count in ranges)
            Path(f"/proc/{parent_pid}", name).write_text(identity_map)
        os._exit(0)
    os.unshare(os.CLONE_NEWUSER)
    os.close(write_fd)
    os.waitpid(child_pid, 0)


def main() -> None:
    try:
        if os.geteuid() == 0:
            enter_user_namespace()
        block_abstract_sockets()
        # Python ignores these signals, and `exec` would pass that on to the agent.
        for signal_number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(signal_number, signal.SIG_DFL)
        os.execv(sys.argv[1], sys.argv[1:])
    except OSError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
