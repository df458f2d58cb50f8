"""Has a command that is told to stop save its work, as on Ctrl-C."""

import signal


def interrupt_on_termination() -> None:
    """SIGHUP comes from a closed terminal, and SIGBREAK is Windows' own. One that `nohup` ignores stays ignored."""
    for number in (getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
