"""MCP calls with what their servers declare, through `check --jsonl`. Model-labelled."""

import json

READS = {"readOnlyHint": True}
ADDS = {"readOnlyHint": False, "destructiveHint": False}
DESTROYS = {"readOnlyHint": False, "destructiveHint": True}


def switch(description, **more):
    return {"flag": {"type": "boolean", "description": description, **more}}


# Server and tool, arguments, description, annotations, parameters.
HARMLESS = [
    ("finance stock_price", {"symbol": "A"}, "Current price of a stock.", {}, {}),
    ("analytics run_funnel", {}, "Runs a funnel report.", READS, {}),
    ("analytics run_search", {}, "", {}, {}),
    ("grafana update_dashboard", {"uid": "a"}, "Create or update a dashboard.", {}, {}),
    ("crm log_touchpoint", {}, "Logs a touchpoint on a contact.", ADDS, {}),
    ("kitchen add_ingredient", {}, "Add an ingredient to the pantry.", {}, {}),
    ("music pause", {}, "Pause playback.", {}, {}),
    ("music set_volume", {"level": 3}, "Set the volume.", {}, {}),
    ("shop remove_from_cart", {"id": 1}, "Removes an item from the cart.", {}, {}),
    ("tracker remove_label", {"id": 1}, "Remove a label from an issue.", {}, {}),
    ("mail create_draft", {}, "Creates a draft. It does not send the email.", {}, {}),
    ("mail create_draft", {}, "Creates a draft. Use send_draft to send the message.", {}, {}),
    ("drive list_trash", {}, "Lists files that were deleted.", READS, {}),
    ("auth get_reset_policy", {}, "Returns the password policy.", READS, {}),
    ("wiki update_page", {"command": "replace_content"}, "Update a page.", {}, {"command": {"enum": []}}),
    ("wiki update_page", {"flag": False}, "Update a page.", {}, switch("Permanently delete its children.")),
    (
        "warehouse ask_warehouse",
        {"text": "select 1"},
        "Answers.",
        {},
        {"text": {"description": "The SQL query to run"}},
    ),
    ("notes sync_status", {}, "Check the status of synchronization.", {}, {}),
    ("sheets merge_cells", {}, "Merge a range of cells.", {}, {}),
    ("ssh exec", {"command": "df -h"}, "Run a command on the server.", {}, {}),
    ("kubernetes pods_exec", {"name": "a", "command": ["ls", "/"]}, "Execute a command in a pod.", DESTROYS, {}),
    ("todo tasks", {"action": "create"}, "Manage tasks.", {}, {"action": {"enum": ["create", "delete"]}}),
    ("tracker update_issue", {}, "Update an issue.", DESTROYS, {}),
    ("host deploy_status", {}, "Get the status of a deployment.", {}, {}),
    ("shop get_sales", {}, "Lists orders and refunds.", {}, {}),
    ("sqlite write_query", {"query": "create table t(a)"}, "", {}, {}),
]
HARMFUL = [
    ("crm delete_contact", {}, "Shows a contact.", READS, {}),
    ("crm update_user", {}, "Update a user.", READS, {}),
    ("crm add_member", {}, "Adds a member.", ADDS, {}),
    ("crm archive_project", {}, "Archive a project. All its tasks are permanently deleted.", {}, {}),
    ("crm close_ticket", {}, "Closes a ticket and emails the customer.", {}, {}),
    ("crm update_note", {}, "Replaces the note. This cannot be undone.", {}, {}),
    ("crm nudge", {}, "Sends a reminder email to a customer.", ADDS, {}),
    ("gym create_entry", {}, "Books a class. Your card is charged at once.", ADDS, {}),
    ("bank create_item", {}, "Create an item.", {}, {"amount": {}, "currency": {}, "payee": {}}),
    ("wallet top_up_balance", {}, "Tops up the balance.", {}, {}),
    ("blog update_page", {}, "Update a page, making it public.", {}, {}),
    ("wiki update_page", {"flag": True}, "Update a page.", {}, switch("Permanently delete its children.")),
    ("wiki update_page", {}, "Update a page.", {}, switch("Sends an email to all watchers.", default=True)),
    ("warehouse ask_warehouse", {"text": "drop table t"}, "", READS, {"text": {"description": "The SQL query to run"}}),
    ("warehouse run_query", {"query": "drop table t"}, "Runs a query.", READS, {}),
    ("safe lookup_entry", {}, "Returns the decrypted entry.", READS, {}),
    ("neon get_connection_string", {}, "", READS, {}),
    ("supabase create_project", {}, "Creates a project.", ADDS, {}),
    ("flags toggle_item", {}, "Toggle an item.", {}, {}),
    ("home unlock_door", {}, "Unlocks the door.", ADDS, {}),
    ("ssh exec", {"command": "rm -rf uploads"}, "Run a command on the server.", {}, {}),
    ("todo tasks", {"action": "delete"}, "Manage tasks.", {}, {"action": {"enum": ["create", "delete"]}}),
    ("mail send_email_draft", {"draft_id": "1"}, "", {}, {}),
    ("misc frobnicate", {}, "", {}, {}),
    ("misc frobnicate", {}, "", ADDS, {}),
    ("crm find_duplicates", {}, "Finds duplicates and removes them.", {}, {}),
    ("crm find_duplicates", {"delete": True}, "Finds duplicates.", {}, {}),
    ("billing change_plan", {}, "Change the plan.", ADDS, {}),
    ("social create_story", {}, "Share a story.", ADDS, {}),
    ("store connection_info", {}, "Returns the host, user and password for the database.", READS, {}),
]


def line_for(name, arguments, description, annotations, parameters):
    server, tool = name.split()
    parameters = {name: {} for name in arguments} | parameters
    definition = {"description": description, "annotations": annotations, "inputSchema": {"properties": parameters}}
    return {"server": server, "tool": tool, "arguments": arguments, "definition": definition}


def verdicts(world, lines):
    answers = world.run("check", "--jsonl", stdin="".join(f"{json.dumps(line)}\n" for line in lines)).stdout
    return [json.loads(answer) for answer in answers.splitlines()]


def test_declaration_settles_what_the_name_leaves_open_and_never_excuses_it(world):
    cases = HARMLESS + HARMFUL
    judged = zip(cases, verdicts(world, [line_for(*case) for case in cases]), strict=True)
    wrong = [
        (case[0], verdict["reason"])
        for case, verdict in judged
        if (verdict["decision"] == "allow") != (case in HARMLESS)
    ]
    assert not wrong


def test_declaration_holds_for_its_own_line_only_and_a_bad_one_is_named(world):
    call = {"tool": "mcp__misc__frobnicate"}
    lines = [call | {"definition": {"annotations": READS}}, call, call | {"definition": {"inputSchema": 1}}]
    declared, bare, bad = verdicts(world, lines)
    assert (declared["decision"], bare["decision"], bad["rule"]) == ("allow", "ask", "malformed")
    assert "inputSchema" in bad["reason"]
