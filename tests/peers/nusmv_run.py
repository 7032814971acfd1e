"""Checks an SMV file as the NuSMV executable would. It runs under Python 3.6, for pynusmv."""

import sys

from pynusmv import glob, init  # type: ignore[import-not-found]
from pynusmv_lower_interface.nusmv.cmd import cmd  # type: ignore[import-not-found]

init.init_nusmv()
glob.load_from_file(sys.argv[1])
for command in ("unset counter_examples", "dynamic_var_ordering -e sift", "go", "check_property", "show_property"):
    if cmd.Cmd_SecureCommandExecute(command) != 0:
        sys.exit(f"NuSMV fails at `{command}`")
