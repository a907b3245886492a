#!/bin/sh
# Wardkeep's launcher, format 1. Clients call this file, which stays put when the package moves.
state=@state@
python=@python@
code=@code@

if [ -x "$python" ] && [ -f "$code/wardkeep/doors/hook.py" ]; then
    if [ "$1" = hook ]; then
        shift
        exec "$python" -IS -c @hook@ "$code" "$state" "$@"
    fi
    if [ "$1" = shell ]; then
        shift
        exec "$python" -IS -c @shell@ "$code" "$state" "$@"
    fi
    exec "$python" -EP -c @launched@ "$code" "$state" "$@"
fi

# The package has moved. Wherever it is found, it writes this file anew.
if [ -z "$WARDKEEP_RELAUNCHED" ]; then
    for found in "$(command -v wardkeep)" "$HOME/.local/bin/wardkeep"; do
        case $found in "$0" | [!/]*) continue ;; esac
        if [ -x "$found" ] && "$found" --home "$state" hook --repair </dev/null >/dev/null 2>&1; then
            WARDKEEP_RELAUNCHED=1 exec /bin/sh "$state/launcher/wardkeep" "$@"
        fi
    done
fi

# The package is gone. Only now does the `off` file count.
if [ -e "$state/launcher/off" ]; then
    case $1$2 in hookcursor) echo '{"permission":"allow"}' ;; esac
    [ "$1" = hook ] && exit 0
    while [ $# -gt 0 ] && [ "$1" != -- ]; do shift; done
    [ $# -gt 1 ] && shift && WARDKEEP_CONFINED=no exec "$@"
fi
echo "Wardkeep refused this call: it is no longer installed at $code. Tell the user to install it again and run" \
    "\`wardkeep init\`, or to go on unguarded with: touch" @off@ >&2
exit 2
