"""The programs that can show a dialog. Text reaches each as an argument or a variable, never as part of a script.

Each prints the label of the button that was pressed. Deny is the default, and closing the dialog answers nothing.
"""

import base64
import html
import shutil
import sys
import textwrap
from collections.abc import Callable
from typing import NamedTuple

from wardkeep.approvals.questions import Choice

BUTTONS: dict[str, Choice] = {"Deny": "deny", "Allow Once": "once", "Allow Session": "session", "Always": "always"}
TITLE = "Wardkeep"
_COLUMNS = 92
# In a locale that is not UTF-8, zenity rejects any other text than ASCII.
_UTF8 = {"LC_ALL": "C.UTF-8"}

# `display dialog` takes three buttons at most.
_APPLESCRIPT = f"""on run arguments
    activate
    set choices to {{"Allow Session", "Allow Once", "Deny"}}
    return button returned of (display dialog (item 1 of arguments) with title "{TITLE}" ¬
        buttons choices default button "Deny" with icon caution)
end run"""

_POWERSHELL = f"""Add-Type -AssemblyName System.Windows.Forms
[Windows.Forms.Application]::EnableVisualStyles()
$form = New-Object Windows.Forms.Form -Property @{{
    Text = '{TITLE}'; TopMost = $true; AutoSize = $true; AutoSizeMode = 'GrowAndShrink'
    StartPosition = 'CenterScreen'; FormBorderStyle = 'FixedDialog'; MaximizeBox = $false }}
$page = New-Object Windows.Forms.FlowLayoutPanel -Property @{{ FlowDirection = 'TopDown'; AutoSize = $true }}
$text = New-Object Windows.Forms.Label -Property @{{ UseMnemonic = $false; AutoSize = $true; Margin = 16 }}
$text.Text = $env:WARDKEEP_QUESTION
$row = New-Object Windows.Forms.FlowLayoutPanel -Property @{{ AutoSize = $true; Margin = 12 }}
foreach ($label in {", ".join(map(repr, BUTTONS))}) {{
    $button = New-Object Windows.Forms.Button -Property @{{ Text = $label; AutoSize = $true }}
    $button.Add_Click({{ $form.Tag = $this.Text; $form.Close() }})
    $row.Controls.Add($button)
}}
$page.Controls.AddRange(@($text, $row))
$form.Controls.Add($page)
$form.AcceptButton = $row.Controls[0]
$form.ActiveControl = $row.Controls[0]
[void]$form.ShowDialog()
[Console]::Out.Write([string]$form.Tag)"""

_APPLESCRIPT_NOTICE = f"""on run arguments
    display notification (item 1 of arguments) with title "{TITLE}"
end run"""

_POWERSHELL_NOTICE = f"""Add-Type -AssemblyName System.Windows.Forms
[void][Windows.Forms.MessageBox]::Show($env:WARDKEEP_NOTICE, '{TITLE}')"""


class Invocation(NamedTuple):
    arguments: list[str]
    variables: dict[str, str] = {}
    silent_success: str = ""
    """The button that is meant when the program succeeds and prints nothing."""
    closed: int = 1
    """The exit status when the dialog is closed with no answer."""


def _zenity(text: str) -> Invocation:
    # Deny is the OK button. As Cancel, it could not be told from a failure to open the screen.
    extra = [f"--extra-button={label}" for label in BUTTONS if label != "Deny"]
    return Invocation(["--warning", f"--title={TITLE}", "--ok-label=Deny", *extra, *_for_zenity(text)], _UTF8, "Deny")


def _kdialog(text: str) -> Invocation:
    escaped = _for_kdialog(_wrapped(text)).replace("\n", "<br>")
    page = f'<qt><p align="left"><nobr>{escaped}</nobr></p></qt>'
    # A letter selects the item that begins with it, and the dialog may open while someone is typing.
    items = [word for label in BUTTONS for word in (label, f"▸ {label}")]
    return Invocation(["--title", TITLE, "--default", "▸ Deny", "--menu", page, *items], _UTF8)


def _osascript(text: str) -> Invocation:
    return Invocation(["-e", _APPLESCRIPT, "--", text], closed=0)


def _powershell(text: str) -> Invocation:
    return Invocation(_running(_POWERSHELL), {"WARDKEEP_QUESTION": _wrapped(text)}, closed=0)


def notice(program: str, text: str) -> Invocation:
    """A message that takes no answer."""
    return {
        "zenity": Invocation(["--info", f"--title={TITLE}", *_for_zenity(text)], _UTF8),
        "kdialog": Invocation(["--title", TITLE, "--msgbox", f"<qt>{_for_kdialog(text)}</qt>"], _UTF8),
        "osascript": Invocation(["-e", _APPLESCRIPT_NOTICE, "--", text]),
        "powershell": Invocation(_running(_POWERSHELL_NOTICE), {"WARDKEEP_NOTICE": text}),
    }[program]


def _for_zenity(text: str) -> list[str]:
    return ["--no-markup", "--no-wrap", f"--text={_wrapped(text)}"]


def _for_kdialog(text: str) -> str:
    """Qt guesses whether text is HTML, and kdialog expands backslashes, so it gets HTML that has none."""
    return html.escape(text).replace("\\", "&#92;")


def _running(script: str) -> list[str]:
    """The arguments with which PowerShell runs a script."""
    encoded = base64.b64encode(script.encode("utf-16-le")).decode()
    return ["-NoProfile", "-NonInteractive", "-STA", "-EncodedCommand", encoded]


def _wrapped(text: str) -> str:
    return "\n".join(textwrap.fill(line, _COLUMNS, subsequent_indent="    ") for line in text.split("\n"))


PROGRAMS: dict[str, Callable[[str], Invocation]] = {
    "zenity": _zenity,
    "kdialog": _kdialog,
    "osascript": _osascript,
    "powershell": _powershell,
}
_NATIVE = {"darwin": ("osascript",), "win32": ("powershell",)}


def installed() -> str:
    """The name of this machine's dialog program, if it has one."""
    return next(filter(shutil.which, _NATIVE.get(sys.platform, ("zenity", "kdialog"))), "")
