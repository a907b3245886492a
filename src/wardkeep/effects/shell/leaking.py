"""Whether sending some text to a host would give a secret away."""

import re
from collections.abc import Iterable

from wardkeep import slashpath
from wardkeep.effects.credentials import hosts_beside, is_own_service, well_known_hosts
from wardkeep.effects.shell.analysis import Analysis
from wardkeep.effects.shell.values import CREDENTIAL, ENVIRONMENT, carries_secret, names_secret, secret_variables
from wardkeep.fit import Fit
from wardkeep.hosts import UNRESOLVED_HOST, reaches_this_machine
from wardkeep.model import Trait

_SIGNS_IN = re.compile(r"(?i)authorization|[\w-]*(key|token|auth)[\w-]*:|[^:\s]*:\S*$")
_FROM_ENV_FILE = re.compile(rf"{CREDENTIAL}.\$(\w+)")
_TRAITS: dict[Fit, tuple[Trait, ...]] = {Fit.YES: (), Fit.PERHAPS: ("doubtful-host",), Fit.NO: ("secret",)}


def leak_traits(analysis: Analysis, host: str, content: Iterable[str], headers: Iterable[str] = ()) -> list[Trait]:
    fits = [_may_go(analysis, host, text, is_header=False) for text in content]
    fits += [_may_go(analysis, host, text, is_header=True) for text in headers]
    return list(_TRAITS[min(fits, default=Fit.YES)])


def _may_go(analysis: Analysis, host: str, text: str, *, is_header: bool) -> Fit:
    """A credential whose service is known goes only there. Another may also sign in anywhere."""
    if carries_secret(text) and (ENVIRONMENT in text or CREDENTIAL not in text):
        return Fit.NO  # The whole environment, or a whole secret file.
    signs_in = is_header and _SIGNS_IN.match(text) is not None
    if signs_in and reaches_this_machine(host):
        return Fit.YES
    if not carries_secret(text):
        # The agent's environment is not read, so it takes a well-known name to say that a variable is astray.
        return _well_known_belong(analysis, host, text, secret_variables(text))
    variables = re.findall(r"\$(\w+)", text)
    # What `gh auth token` prints is GitHub's.
    printers = [source.partition(" ")[0] for source in analysis.secret_paths(text) if not slashpath.isabs(source)]
    credentials = [*_FROM_ENV_FILE.findall(text), *filter(names_secret, variables), *printers]
    fit = _well_known_belong(analysis, host, text, credentials)
    if signs_in:
        return fit
    return min(fit, max((_belongs(analysis, host, text, name) for name in variables), default=Fit.NO))


def _well_known_belong(analysis: Analysis, host: str, text: str, names: list[str]) -> Fit:
    if host == UNRESOLVED_HOST:
        return Fit.YES
    return min((_belongs(analysis, host, text, name) for name in names if well_known_hosts(name)), default=Fit.YES)


def _belongs(analysis: Analysis, host: str, text: str, name: str) -> Fit:
    # As they are on disk: an address that this same call wrote there is not the user's choice.
    env_files = (analysis.env.machine.text_of(path) for path in analysis.secret_paths(text) if slashpath.isabs(path))
    configured = [known for env_file in env_files for known in hosts_beside(name, env_file or "")]
    return is_own_service(name, configured, host, analysis.env.credentials)
