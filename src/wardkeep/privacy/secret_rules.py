"""The rules for keys, tokens and passwords. Where two find the same text, the earlier names it."""

from collections.abc import Callable

from wardkeep.privacy.checks import (
    is_bare_password,
    is_default_password,
    is_env_line_password,
    is_env_password,
    is_issued_key,
    is_key,
    is_password_in_url,
    is_password_to_line_end,
    is_password_within_line,
    is_quoted_password,
    is_random,
    is_random_key,
    is_real,
    is_strong_password,
    is_variables_password,
)
from wardkeep.privacy.rule import Category, Rule

_KEY = r"(?:secret|(?:api|access|private|secret|account|auth|app|signing|encryption|master|subscription)[ _-]?key)"
_KEY_ABROAD = r"(?:api[ _-]?schlussel|(?:cle|clave|chave|chiave) (?:d'|de |da )?api|api ?(?:密钥|キー))"
_TOKEN = r"(?:token|credentials?)"
_PASSWORD = r"(?:passw(?:or)?[dt]|passphrase|[_.]pass|(?:\b|_)pwd)"
SECRET_NAME = rf"(?:{_KEY}|{_TOKEN}|{_PASSWORD})(?:_?key)?"

_IS = r"""(?:_?key(?:_base)?)?["']{0,2}\]?[ \t]*(?::=|=>|\?=|\|\|=|\?\?=|[=:])[ \t]*"""
# A name and its value as two arguments, or after a type.
_APART = r"""(?:["']{1,2}, ?|: (?:str|string) = )"""
_QUOTE = r"""["'`]{1,2}"""
_LINE_END = r"""(?:[ \t]*(?:\r?\n|$)|[ \t]+[#;]|")"""
_UNQUOTED = r"""[^\s"'`=](?:[^\s"]|"[A-Za-z\d])*"""
_BARE = r"""[^\s"'`$&;,(){}<>\[\]=-][^\s"'`&;,(){}<>]*"""
_IN_XML = r"""(?:>|["']{1,2} value=["']{1,2})"""
_IN_CODE = r"[(<]"
_CURSOR = r"(?i:(?:page|next|progress|continuation|cursor|sync)[_-]?token\W*)"
_PUBLIC = r"(?:PUB(?:LIC)?|PUBLISHABLE|SITE|CACHE|IDEMPOTENCY)_KEY\W*"
_PEM = r"-----{} [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----"

# The prefixes that services give their keys, and the hosts that those keys are meant for.
ISSUERS = {
    r"(?:AKIA|ASIA)[A-Z0-9]{16}": "amazonaws.com",
    r"(?:gh[pousr]_|github_pat_)\w{20,}": "github.com githubusercontent.com ghcr.io",
    r"gl(?:pat|rt|dt)-[\w.-]{19,}\w": "gitlab.com",
    r"sk-ant-[\w-]{16,}": "anthropic.com",
    r"sk-or-[\w-]{16,}": "openrouter.ai",
    r"sk-[\w-]{16,}": "openai.com deepseek.com",
    r"(?:[sr]k_(?:live|test)_|whsec_)\w{16,}": "stripe.com",
    r"(?:xox[a-z]|xapp)-[\w-]{16,}": "slack.com",
    r"(?:AIza|ya29\.|GOCSPX-)[\w-]{16,}": "googleapis.com google.com",
    r"SG\.[\w-]{16,}(?:\.[\w-]+)?": "sendgrid.com",
    r"hf_[A-Za-z0-9]{20,}": "huggingface.co",
    r"npm_[A-Za-z0-9]{20,}": "",
    r"pypi-[\w-]{32,}": "",
    r"rpa_\w{20,}": "runpod.io runpod.ai",
    r"do[opr]_v1_\w{20,}": "digitalocean.com",
    r"shp(?:at|ss|ca)_\w{20,}": "myshopify.com",
    r"gsk_\w{32,}": "groq.com",
    r"xai-\w{32,}": "x.ai",
    r"r8_\w{32,}": "replicate.com",
    r"lin_api_\w{32,}": "linear.app",
    r"ntn_\w{32,}": "notion.com",
    r"sbp_\w{32,}": "supabase.com",
    r"dckr_pat_[\w-]{20,}": "docker.com docker.io",
    r"SK[0-9a-f]{32}\b": "twilio.com",
    r"key-[0-9a-f]{32}\b": "mailgun.net",
    r"wkt_[0-9]{1,20}_[0-9a-f]{32}": "",  # Wardkeep's own tickets.
    r"hv[sb]\.[\w-]{24,}": "",
}


def _quoted(lead: str, rule: Rule) -> list[Rule]:
    """The rule, for a value in either kind of quotes."""
    return [
        rule._replace(lead=f'{lead}"{{1,2}}', value=r'[^"$\s,}][^"\n]*'),
        rule._replace(lead=f"{lead}'", value=r"[^'\s,}][^'\n]*"),
    ]


def _assigned(name: str, rule: Rule) -> list[Rule]:
    """The rule, for a value given to a variable, a field or an option of this name."""
    lead = rf"(?i:{name}{_IS}|--[\w-]{{0,24}}{name} +)"
    quoted = rule._replace(check=is_quoted_password) if rule.category == "password" else rule
    return [*_quoted(lead, quoted), rule._replace(lead=lead, value=_BARE, not_before=_IN_CODE)]


# The value to use when a variable is not set, in a shell, Compose or Spring, and then in code and templates.
_OR_IN_BRACES = rf"(?:\$\{{[\w.-]*{{name}}|{{name}}{_IS}[\"']*\$\{{[\w.]+)(?::?[=-]|:)"
_OR_IN_CODE = (
    r"""(?:\|\||\?\?|\?:|\bor\b|\bdefault\b ?[=:(]?|\.(?:unwrap_or|orElse|getOrElse)\(|_or_else\(\|_?\||["']\) ?\{)"""
)
_FEW_WORDS = r"""(?:["'()\[\] :=,.|{]+\w+){0,5}?["')\] ,|=]*"""
_SETTER = r"(?:\b(?:env|ARG|[Ss]et[Ee]nv|setx|fastcgi_param|set(?: -\w+)?)|#define) +"
# One field of a record names a setting, and another holds it.
_VALUE_FIELD = r"""(?i:\b(?:parameter|option|secret)?_?(?:value|secretstring))["']{0,2} ?(?:=>|[:=> ]) *["']{0,2}"""
_NAME_FIELD = r"""(?i:(?:name|key))["']{0,2} ?(?:=>|[:=> ]) *["']{0,2}[\w./:-]*"""
_TO_NEXT_FIELD = r"""["']{0,2}(?:</\w+>)?[,;\s][\s"'<]*(?:--)?|</\w+><"""
_OTHER_FIELDS = r"""(?:\w+["']{0,2} ?[:=] *(?:"{1,2}[^"\n]*"{1,2}|'[^'\n]*'|[\w.:/+-]*)[,\s][\s"']*){0,3}"""
_BETWEEN_FIELDS = rf"(?:{_TO_NEXT_FIELD}){_OTHER_FIELDS}"
_GETTER = r"""(?i:env|get|fetch|config|default|property)\(["']{1,2}[\w.]*"""


def _away_from_name(name: str, rule: Rule, in_variable: Callable[[str], bool] | None = None) -> list[Rule]:
    """The rule, for a value that does not follow its name at once. Code has these shapes too, so all are checked.

    `in_variable` is the check to use where the value is surely an environment variable's.
    """
    name = rf"(?:{name}(?i:_?key(?:_base)?)?)"
    in_quotes, bare = r"""[^\s"'`]+""", r"""[^\s"'`]*[^\s"'`,;)}\]]"""
    rule = rule._replace(not_after=rf"(?:{_CURSOR}|{_PUBLIC}).*", context=60, is_loose=True)
    variable = rule._replace(check=in_variable or rule.check)
    return [
        variable._replace(lead=_OR_IN_BRACES.replace("{name}", name) + "[\"']*", value=r"""[^\s"'}?+-][^\s"'}]*"""),
        variable._replace(lead=rf"\bENV +\w*{name}[ \t]+(?:{_QUOTE})?", value=in_quotes),
        rule._replace(lead=rf"{name}{_FEW_WORDS}{_OR_IN_CODE}\s*{_QUOTE}", value=in_quotes, trail=_QUOTE),
        rule._replace(lead=rf"{_GETTER}{name}{_QUOTE},\s*{_QUOTE}", value=in_quotes),
        rule._replace(lead=rf'variable "+\w*{name}"+ \{{[^{{}}]*?default *= *"+', value=in_quotes),
        rule._replace(lead=rf"""{_SETTER}["']*[\w.:-]*{name}["']*[ \t]+["']{{0,2}}""", value=bare),
        rule._replace(lead=f"{name}{_BETWEEN_FIELDS}{_VALUE_FIELD}", value=r"""[^\s"'`<]*[^\s"'`<,;)}\]]"""),
        rule._replace(lead=_VALUE_FIELD, value=bare, trail=rf"{_BETWEEN_FIELDS}{_NAME_FIELD}{name}\b"),
    ]


def _with_punctuation(name: str, category: Category) -> list[Rule]:
    """The rules for an unquoted value that holds what would end it in code, as a generated password does."""
    rule = Rule(category, _UNQUOTED, f"(?i:{name}{_IS})", is_loose=True, not_after=r"\b(?:OLD)?PWD=|\$\{[\w.]*:?=?")
    return [
        rule._replace(check=is_password_to_line_end, trail=_LINE_END),
        rule._replace(check=is_password_within_line),
        rule._replace(lead=f'{rule.lead}"{{1,2}}', value=r'\$[^\s"]+', check=is_password_within_line),
        # With a quote of its own kind in it, escaped.
        rule._replace(lead=f'{rule.lead}"', value=r'[^\s"]+(?:""[^\s",]+)+', check=is_password_within_line),
        rule._replace(lead=f"{rule.lead}'", value=r"[^\s']+(?:(?:''|\\')[^\s',]+)+", check=is_password_within_line),
        rule._replace(lead=rf"(?i:--[\w-]{{0,24}}{name}) +", check=is_password_within_line),
        rule._replace(lead=f"(?i:{name})>", value=r"[^\s<]+", trail="</", check=is_password_to_line_end),
    ]


_AS_PASSWORD = (
    r"(?:(?i:identified by +|with password +)|sshpass -p *|curl [^\n|;]*(?:-u|--user) *[^\s:]+:"
    r"|(?:mysql|mysqldump|mariadb) (?:[^\n|;]* )?-p|(?:docker|podman) login (?:[^\n|;&]* )?-p +"
    r"|redis-cli (?:[^\n|;&]* )?-a +|\blogin \S+\s+password +|\b(?:requirepass|masterauth) +)"
)
_PASSWORD_FIELD = rf"""{_NAME_FIELD}(?i:{_PASSWORD}){_BETWEEN_FIELDS}(?i:value)"{{0,2}} ?[:=] *"{{1,2}}"""
_ENV_LINE = r"(?m:^)(?:export )?[A-Z\d_]*(?:PASSW(?:OR)?D|_PASS|SECRET|SECRET_KEY)="
_FROM_LITERAL = r"""--from-literal[= ]["']?[\w.-]+=["']?"""

SECRET_RULES = [
    Rule(
        "private_key",
        rf"{_PEM.format('BEGIN')}(?:\s+[A-Za-z-]+: [^\n]*)*[\w\s+/=]*[\w+/=](?:\s*{_PEM.format('END')})?",
        check=lambda key: "END" in key or len(key) > 60,
    ),
    # age's, and a PEM block in base64, as a kubeconfig has it.
    Rule("private_key", r"\bAGE-SECRET-KEY-1[A-Z\d]{50,}"),
    Rule("private_key", r"LS0tLS1CRUdJTi[\w+/]{16,}=*", r"""(?:[.-]key(?:-data)?)["']{0,2}: ["']{0,2}"""),
    Rule("api_key", rf"\b(?:{'|'.join(ISSUERS)})", check=is_issued_key),
    Rule("token", r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
    Rule("token", r"[\w/:-]{16,}", r"hooks\.slack\.com/services/|discord\.com/api/webhooks/|telegram\.org/bot", is_key),
    Rule("token", r"[\w.~+/=-]{8,}", r"(?i:authorization\W{1,6}(?:basic|token) |\bbearer )", is_key),
    Rule("token", r"[A-Za-z0-9+/]{8,}={0,2}", r"(?i:authorization\W{1,6}basic )", is_real),
    Rule("token", r"[\w%.~+/=-]{16,}", r"(?:[?&]|&amp;|u0026)(?i:key|sig|(?:x-\w+-)?signature|auth)=", is_key),
    Rule("token", r"[\w%.~+/=-]{16,}", r"(?i:\bcookie: (?:[^\n;]*; )*[\w.-]*(?:sess|sid|auth)[\w.-]*=)", is_key),
    Rule("token", r"[A-Za-z\d+/]{16,}={0,2}", r'"auth"{1,2}: ?"{1,2}', is_key),
    Rule("token", r"[\w-]{20,}", r"https?://", is_key, trail="@"),
    Rule("password", r"[^\s/$][^\s/]*", r"://[^\s/:@]*:", is_real, trail="@"),
    Rule("password", r"""[^\s"]+""", r"://[\w.%+@-]*:", is_password_in_url, trail=r"@[\w\[$]", is_loose=True),
    Rule("password", r"""[^\s"'$]+""", r"\w:", is_default_password, trail=r"@tcp\(", is_loose=True),
    *_assigned(_KEY, Rule("api_key", "", check=is_key)),
    Rule("api_key", r"[\w+/=-]{16,}", rf"""(?i:{_KEY_ABROAD}) ?[:=] ?["']?""", is_key),
    Rule("api_key", r"[A-Za-z\d]{20,}\b", r"""[A-Z]_KEY["']{0,2} ?[:=] ?["']{0,2}""", is_random, not_after=_PUBLIC),
    Rule("api_key", r"[A-Za-z\d+/-]{16,}\b", rf"""(?i:{_KEY}|{_TOKEN}){_APART}["']{{0,2}}""", is_random),
    Rule("password", r"""[^\s"'$]*\d[^\s"']*""", rf"""(?i:{_PASSWORD}){_APART}["']{{0,2}}""", is_strong_password),
    Rule("password", r"""[^\s"'$]*\d[^\s"']*""", r"(?i:\b(?:pw|pass): )", is_strong_password),
    Rule("api_key", _BARE, rf"(?i:{_KEY}){_IN_XML}", is_key),
    Rule("password", _BARE, rf"(?i:{_PASSWORD}){_IN_XML}", is_bare_password),
    *_assigned(_TOKEN, Rule("token", "", check=is_key, not_after=_CURSOR)),
    *_assigned(_PASSWORD, Rule("password", "", check=is_bare_password, not_after=r"\b(?:OLD)?PWD=")),
    # An ampersand ends the value only where another parameter follows.
    Rule("password", rf"{_BARE}(?:&[\w!@#%^*]+)+", f"(?i:{_PASSWORD}{_IS})", is_bare_password, not_before="="),
    Rule("password", _BARE, r"(?:PASSW(?:OR)?D|_PASS|SECRET)=", is_env_password, not_before=r"""[(,)]|(?<=\[)["']"""),
    *_quoted(_AS_PASSWORD, Rule("password", "", check=is_real)),
    Rule("password", _BARE, _AS_PASSWORD, is_bare_password),
    Rule("api_key", r"[\w+/=-]{16,}", rf"""(?i:(?:{_KEY}|\btoken)(?: is| was)? ["'`]?)""", is_key),
    Rule("password", r"""[^\s"'`]{5,}[^\s"'`.,]""", r"""(?i:\bpassword (?:is|was):? ["'`]?)""", is_bare_password),
    *_away_from_name(f"(?i:{_KEY})", Rule("api_key", "", check=is_key)),
    *_away_from_name(f"(?i:{_TOKEN})", Rule("token", "", check=is_key)),
    *_away_from_name(f"(?i:{_PASSWORD})", Rule("password", "", check=is_default_password), is_variables_password),
    *_away_from_name("_KEY", Rule("api_key", "", check=is_random_key)),
    Rule("password", r'[^"$\s,}][^"\n]*', _PASSWORD_FIELD, is_quoted_password, is_loose=True),
    Rule("password", r"""[^\s"']\S*""", _ENV_LINE, is_env_line_password, trail=r"[ \t]*(?:\r?\n|$)", is_loose=True),
    Rule("password", _UNQUOTED, _AS_PASSWORD, is_password_within_line, is_loose=True),
    Rule("password", r"""[^\s"'$]+""", _FROM_LITERAL, is_default_password, is_loose=True),
    Rule("token", _UNQUOTED, "TOKEN=", is_password_within_line, is_loose=True),
    *_with_punctuation(_PASSWORD, "password"),
    *_with_punctuation(_KEY, "api_key"),
]
