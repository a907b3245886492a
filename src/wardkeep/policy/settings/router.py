"""The `router` section."""

from typing import Annotated, Literal

from msgspec import Meta

from wardkeep.policy.settings import ApiUrl, KeyName, Section, Text
from wardkeep.quantities import Duration

Scorer = Literal["auto", "rules", "classifier"]
Level = Annotated[int, Meta(ge=0, le=11, title="a score from 0 to 10, or 11 for never")]
Tokens = Annotated[int, Meta(ge=1024, title="a number of tokens, 1024 or more")]


class Thresholds(Section, frozen=True):
    """The scores at which each route begins."""

    block_security: Level = 9
    confirm_security: Level = 7
    confirm_privacy: Level = 7
    cloud_complexity: Level = 7
    urgent_latency: Level = 8
    urgent_complexity: Level = 8


class LocalModel(Section, frozen=True):
    """An OpenAI-compatible endpoint on loopback. With no `model`, the first that it lists."""

    url: ApiUrl = "http://127.0.0.1:11434/v1"
    model: str = ""
    key: KeyName | None = None
    context: Tokens = 4096
    timeout: Duration = "10m"


class CloudModel(Section, frozen=True, kw_only=True):
    """The service for hard tasks. `key` names a file in the state folder's keys/."""

    api: Literal["anthropic", "openai"]
    model: Text
    url: ApiUrl | None = None
    key: KeyName | None = None
    context: Tokens = 100_000
    timeout: Duration = "10m"


class Router(Section, frozen=True):
    """How tasks are routed. The paths in `never_cloud` add up over all policy files."""

    thresholds: Thresholds = Thresholds()
    scorer: Scorer = "auto"
    llm_scores: bool = False
    max_files: Annotated[int, Meta(ge=0, le=500, title="a whole number from 0 to 500")] = 20
    never_cloud: tuple[Text, ...] = ()
    local: LocalModel = LocalModel()
    cloud: CloudModel | None = None
