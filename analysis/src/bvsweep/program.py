"""Find the bvsweep program and its MPI launcher, and give them an environment to start in."""

import os
import re
import shlex
import shutil
import sysconfig
from collections.abc import Sequence
from importlib import metadata

from bvsweep.errors import ProgramNotFoundError

# What tells a process that it is a rank of some launch. Users' MCA settings are not among them.
_RANK_VARIABLE = re.compile(
    r"PMI_|PMIX_(?!MCA_|INSTALL_)|HYDI_|MPI_LOCAL|PRTE_LAUNCHED$|OPAL_USER_PARAMS_GIVEN$"
    r"|OMPI_(COMM_WORLD_|UNIVERSE_SIZE|WORLD_|APP_CTX_|NUM_APP_CTX|FIRST_RANKS|FILE_LOCATION)"
    r"|SLURM_(PROCID|STEP_?ID|STEP_NUM_TASKS)$"
)
# Open MPI also wires its ranks together through these, which outside a launch are the user's own.
_OPEN_MPI_WIRING = re.compile(r"OMPI_MCA_(orte_|ess|pmix|initial_wdir|num_procs)")


def start_command(
    program: str | os.PathLike[str] | None,
    launcher: str | Sequence[str] | None,
    ranks: int | str | None,
) -> list[str]:
    """The words that start the program, to be followed by its arguments."""
    if not isinstance(ranks, str | None) and ranks < 1:
        raise ValueError(f"ranks must be at least 1, not {ranks}")
    found = find_program(program)
    words = shlex.split(launcher) if isinstance(launcher, str) else list(launcher or [])
    if not words:
        return [found]
    if ranks == "all":
        raise ValueError('ranks="all" counts the cores of this machine; give a launcher a number')
    if shutil.which(words[0]) is None:
        raise ProgramNotFoundError(f"cannot find the MPI launcher {words[0]!r}")
    return [*words, "-n", str(ranks or 1), found]


def find_program(program: str | os.PathLike[str] | None = None) -> str:
    """The path of `program`, else of $BVSWEEP_PROGRAM, else of the bvsweep that is installed.

    The one that came with this package goes first, then the PATH, then this Python's `bin`.
    """
    named = program or os.environ.get("BVSWEEP_PROGRAM")
    if named:
        candidates = [os.path.expanduser(named)]
    else:
        beside_python = os.path.join(sysconfig.get_path("scripts"), "bvsweep")
        candidates = [*_installed_with_package(), "bvsweep", beside_python]
    for candidate in candidates:
        if found := shutil.which(candidate):
            return found
    raise ProgramNotFoundError(
        f"cannot find the program {os.fspath(named or 'bvsweep')!r}; put bvsweep on the PATH, or "
        "give its path in BVSWEEP_PROGRAM or as program="
    )


def clean_environment() -> dict[str, str]:
    """This process's environment, without what would make the program one of its MPI ranks.

    A child must be given it explicitly. Otherwise it inherits what MPI_Init has set behind the
    back of `os.environ`.
    """
    is_rank = "PMIX_RANK" in os.environ
    return {
        name: value
        for name, value in os.environ.items()
        if not _RANK_VARIABLE.match(name) and not (is_rank and _OPEN_MPI_WIRING.match(name))
    }


def _installed_with_package() -> list[str]:
    return [
        os.path.normpath(str(file.locate()))
        for distribution in metadata.distributions(name="bvsweep")
        for file in distribution.files or ()
        if file.parts[-2:] == ("bin", "bvsweep")
    ]
