#!/bin/sh
# The `mxloom` command. Python's own entry points would let a stray setting stop it from starting.
self=$0
[ -L "$self" ] && self=$(readlink -f "$self")
case $self in */*) ;; *) self=./$self ;; esac
python=${self%/*}/@PYTHON@
if [ -x "$python" ]; then
    # `mxloom run` gives the search path back to the user's program.
    [ -n "${PYTHONPATH-}" ] && export _MXLOOM_PYTHONPATH="$PYTHONPATH"
    unset PYTHONHOME PYTHONPATH
else
    # Installed outside its Python's prefix, mxloom may be reachable only through those settings.
    python=@PYTHON@
fi
exec "$python" -P -m mxloom_cli "$@"
