"""The order of a task's steps, as a LangGraph graph."""

from collections.abc import Callable, Mapping
from typing import Any, TypedDict, cast

from langgraph.graph import END, START, StateGraph
from langsmith import tracing_context

from wardkeep.router.parser import Parsed
from wardkeep.router.planning import Plan
from wardkeep.router.relevance import Candidate
from wardkeep.router.repository import Tree
from wardkeep.router.scores import Routing

RUNNERS = ("local_answer", "local_coding", "cloud")


class State(TypedDict, total=False):
    task: str
    repo: str
    tree: Tree
    candidates: list[Candidate]
    left_out: dict[str, str]
    parsed: Parsed
    routing: Routing
    plan: Plan
    files: list[str]
    """Those that the model is sent, whole or in part."""
    runner: str
    answer: str
    patch: str
    applied: bool


Step = Callable[[State], State]


def run_graph(steps: Mapping[str, Step], start: State) -> State:
    graph: Any = StateGraph(State)
    for name, step in steps.items():
        graph.add_node(name, step)
    graph.add_edge(START, "repository")
    graph.add_edge("repository", "parser")
    graph.add_edge("parser", "router")
    graph.add_conditional_edges("router", _after_router, [*RUNNERS, "confirm", "blocked"])
    graph.add_conditional_edges("confirm", _after_confirm, list(RUNNERS))
    for last in (*RUNNERS, "blocked"):
        graph.add_edge(last, END)
    # With LANGSMITH_TRACING in the environment, LangGraph would upload the state, private or not.
    with tracing_context(enabled=False):
        return cast("State", graph.compile().invoke(start))


def _after_router(state: State) -> str:
    return {"CONFIRM": "confirm", "BLOCKED": "blocked"}.get(state["routing"].route, state["runner"])


def _after_confirm(state: State) -> str:
    return state["runner"]
