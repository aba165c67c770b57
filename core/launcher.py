"""Start the dashboard from anywhere, with the settings that it ships with."""

from streamlit.web import cli

from core.errors import InputError
from core.paths import DASHBOARD


def launch(host: str, port: int | None, *, open_browser: bool) -> None:
    """Serve until interrupted. Streamlit reads `.streamlit/config.toml` from beside the script."""
    if port is not None and not 0 < port < 2**16:
        raise InputError(f"The port must lie between 1 and 65535, not {port}.")
    flags = [f"--server.address={host}"]
    if port is not None:
        flags.append(f"--server.port={port}")
    if not open_browser:
        flags.append("--server.headless=true")
    if host in ("0.0.0.0", "::"):
        # Otherwise Streamlit asks a public service for this machine's address, to print it. A browser's work is tied
        # to the host name, so opening the server to a questionnaire's respondents must not change that name.
        flags.append(f"--browser.serverAddress={'127.0.0.1' if host == '0.0.0.0' else 'localhost'}")
    cli.main(["run", str(DASHBOARD / "app.py"), *flags], prog_name="designwise")
