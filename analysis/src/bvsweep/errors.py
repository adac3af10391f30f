"""The exceptions and the warning that the package raises."""


class BvsweepError(Exception):
    """The base of every exception below."""


class FormatError(BvsweepError, ValueError):
    """A file is not a bvsweep result, is damaged, or has a newer format."""


class SelectionError(BvsweepError, ValueError):
    """The result does not hold the slice or the group that was asked for."""


class ProgramNotFoundError(BvsweepError, FileNotFoundError):
    """The bvsweep program or the MPI launcher is missing."""


class RunError(BvsweepError, RuntimeError):
    """The program failed. The text is its message, and `returncode` its exit status."""

    def __init__(self, message: str, returncode: int = 1) -> None:
        super().__init__(message)
        self.returncode = returncode


class InputError(RunError, ValueError):
    """The study was refused, and nothing was written."""

    def __init__(self, message: str, returncode: int = 2) -> None:
        super().__init__(message, returncode)


class BvsweepWarning(UserWarning):
    """A run stopped early, or the program warned about its results."""
