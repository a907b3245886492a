"""The `wardkeep` command. The proxy and `run` are reached without the CLI framework, which would triple their cost."""

import atexit
import gc
import sys

_PROXY_OPTIONS = ("--home", "--name", "--client", "--deadline")


def main() -> None:
    if parsed := _plain_proxy_call(sys.argv[1:]):
        _proxy(*parsed)
    if sys.platform != "win32" and sys.argv[1:3] == ["run", "--"] and sys.argv[3:]:
        from wardkeep.doors import run as door
        from wardkeep.home import Home

        door.run(sys.argv[3:], Home())
    # Collecting what the imports made, on the way in and on the way out, would be a fifth of a command's time.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    from wardkeep.cli.app import run

    run()


def _plain_proxy_call(arguments: list[str]) -> tuple[dict[str, str], list[str]] | None:
    """The options and the server's command in `proxy [--option value]… -- CMD…`. Anything else is the CLI's."""
    if "--" not in arguments[:-1]:
        return None
    split = arguments.index("--")
    words, place = arguments[:split], 2 if arguments[0] == "--home" else 0
    if words[place : place + 1] != ["proxy"] or len(words) % 2 == 0:
        return None
    del words[place]
    options = dict(zip(words[::2], words[1::2], strict=True))
    if options.get("--home") == "":  # The CLI refuses that.
        return None
    return (options, arguments[split + 1 :]) if options.keys() <= set(_PROXY_OPTIONS) else None


def _proxy(options: dict[str, str], command: list[str]) -> None:
    from wardkeep.doors.mcp.stdio import run
    from wardkeep.errors import InputError
    from wardkeep.home import Home
    from wardkeep.ipc.multiplexer import DEFAULT_DEADLINE

    if not (deadline := options.get("--deadline", f"{DEFAULT_DEADLINE:.0f}")).isdecimal() or not int(deadline):
        return
    try:
        run(command, Home(options.get("--home")), options.get("--name", ""), options.get("--client", ""), int(deadline))
    except InputError as error:
        print(f"wardkeep: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
