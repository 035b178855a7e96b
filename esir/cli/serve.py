from typing import Annotated

from typer import Option

from esir.cli.console import err, out

_SHARING = "Sharing with other machines"


def serve(
    port: Annotated[
        int, Option("--port", metavar="N", min=0, max=65535, help="The port; 0 takes any free one.")
    ] = 8000,
    browse: Annotated[bool, Option("--open", help="Open the page in your browser.")] = False,
    host: Annotated[
        str,
        Option(
            "--host",
            metavar="ADDRESS",
            help="Where to listen. Any address but loopback needs a token.",
            rich_help_panel=_SHARING,
        ),
    ] = "127.0.0.1",
    names: Annotated[
        list[str] | None,
        Option(
            "--allow-host",
            metavar="NAME",
            help="A further host name that visitors use. It may be repeated, and needs a token.",
            rich_help_panel=_SHARING,
        ),
    ] = None,
    token: Annotated[
        str | None,
        Option(
            "--token",
            metavar="TOKEN",
            envvar="ESIR_TOKEN",
            help="What visitors must give. Prefer the variable: other users can see a command's options.",
            rich_help_panel=_SHARING,
        ),
    ] = None,
) -> None:
    """Search, read and listen in a browser, and serve the JSON API.

    Example: esir serve --open
    """
    import webbrowser
    from threading import Thread

    from esir.web.guard import Access
    from esir.web.server import Server

    server = Server(Access(host, tuple(names or ()), token or None), port)
    server.prepare()
    out.print(server.url, soft_wrap=True)
    err.print(f"Open that address in a browser{', and give the token' if token else ''}. Ctrl-C stops esir.")
    if browse:
        Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
    server.run()
