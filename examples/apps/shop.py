"""What the three example support bots share: the shop's tools, and a command line. It writes to the working folder.

    python with_langgraph.py ask ana "Please refund order 1001"
    python with_langgraph.py answer ana once maria

Each command is a process of its own, so the bot has restarted by the time that its question is answered.
"""

import argparse
import asyncio
import json
from pathlib import Path

import wardkeep

# The scripted models make these calls, so the examples need no API key.
LOOK_UP = {"order": "1001"}
REFUND = {"order": "1001", "cents": 4200}

EFFECTS = {
    "find_order": "db.read",
    "refund": {"effect": "money.spend", "target": "order", "amount": "cents"},
}


def find_order(order: str) -> str:
    """Look an order up."""
    return f"Order {order}: a kettle, 4200 cents, paid with card 4539 1488 0343 6467."


def refund(order: str, cents: int) -> str:
    """Give a customer their money back."""
    with Path("refunds.jsonl").open("a") as refunds:
        print(json.dumps({"order": order, "cents": cents}), file=refunds)
    return f"Refunded {cents} cents."


def main(ask, resume):
    """`ask` and `resume` each return the run's result, and its last words."""
    parser = argparse.ArgumentParser(description="A support bot whose refunds need a yes.")
    commands = parser.add_subparsers(dest="command", required=True)
    asking, answering = commands.add_parser("ask"), commands.add_parser("answer")
    asking.add_argument("customer")
    asking.add_argument("message")
    answering.add_argument("customer")
    answering.add_argument("choice", choices=["once", "deny"])
    answering.add_argument("by")
    given = parser.parse_args()

    # A real app keeps tickets in its database, where neither the model nor the customer can read them.
    waiting = Path(f"{given.customer}.tickets.json")
    with wardkeep.session(given.customer):
        if given.command == "ask":
            result, words = asyncio.run(ask(given.customer, given.message))
        else:
            tickets = json.loads(waiting.read_text())
            for ticket in tickets:
                wardkeep.answer(ticket, given.choice, by=given.by)
            result, words = asyncio.run(resume(given.customer, given.choice == "once"))

    questions = wardkeep.questions_in(result)
    waiting.write_text(json.dumps([question.ticket for question in questions]))
    for question in questions:
        print(f"Waiting for approval: {question.reason}")
    if not questions:
        print(words)
