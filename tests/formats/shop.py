"""An app whose refunds wait for a later answer. It prints the tickets that it was given, and each call's result."""

import json
import subprocess
import sys

import wardkeep


def refund(world, customer, ticket=""):
    """Runs the app once. With a `ticket`, it first answers that question for the whole session."""
    command = [sys.executable, "-P", __file__, customer, ticket]
    env = world.env | {"WARDKEEP_APP": "shop"}
    return json.loads(subprocess.check_output(command, cwd=world.project, env=env))


def main(customer, ticket):
    questions = []

    @wardkeep.guard(effect="money.spend", target="order", amount="cents", on_ask=questions.append, on_refusal=str)
    def give_back(order, cents):
        return "done"

    if ticket:
        wardkeep.answer(ticket, "session", by="maria")
    with wardkeep.session(customer):
        result = give_back("1001", 4200)
    print(json.dumps({"result": result, "tickets": [question.ticket for question in questions]}))


if __name__ == "__main__":
    main(*sys.argv[1:])
