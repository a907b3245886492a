# Clients' own tools, beyond the common ones in known.yaml. The first group that fits a call decides.
# `clients` keeps a group to those clients, for names that mean something else elsewhere. `when` keeps it to calls
# whose argument has one of these values. `by_words` lists tools that are rightly judged by their name and arguments.

# Claude Code
- actions:
    nothing: [SendMessage, ListAgents, TeamDelete, CronCreate, CronDelete, PushNotification, ReadNotifications,
              ProposeSkills, ShowOnboardingRolePicker, OfferChromeSetup, SendUserMessage, Sleep, WaitForMcpServers]
  by_words: [Artifact, Projects, RemoteTrigger]

# Codex. Its hook puts a group's name straight before a tool's.
- actions:
    nothing: [multi_agent_v1spawn_agent, multi_agent_v1send_input, multi_agent_v1wait_agent, multi_agent_v1close_agent,
              multi_agent_v1resume_agent, list_agent_models, list_agents, followup_task, interrupt_agent, get_goal]
    read: [list_mcp_resources, list_mcp_resource_templates, read_mcp_resource]
- when: {chars: [""]}
  actions:
    nothing: [write_stdin]

# Copilot CLI. `sql` is its own to-do list.
- actions:
    nothing: [read_bash, stop_bash, list_bash, read_powershell, stop_powershell, list_powershell, read_agent,
              write_agent, fetch_copilot_cli_documentation, session_store_sql, store_memory, vote_memory, update_todo,
              task_complete, tool_search_tool, tool_search_tool_regex]
    run: [write_bash, write_powershell]
    search: [rg]
    list: [show_file]
- clients: [copilot, vscode]
  actions:
    nothing: [sql]

# Cursor
- actions:
    nothing: [ReadLints, SemanticSearch, SwitchMode, CreatePlan, AskQuestion, Await]

# Devin. `request_scope` only puts a question to the person.
- actions:
    nothing: [run_subagent, read_subagent, get_output, kill_shell, todo_write, ask_user_question, request_scope,
              mcp_list_servers, mcp_list_tools, find_code_context]
    read: [notebook_read, mcp_read_resource]
    edit: [notebook_edit]
    run: [write_to_process]

# Gemini CLI
- actions:
    nothing: [tracker_create_task, tracker_update_task, tracker_get_task, tracker_list_tasks, tracker_add_dependency,
              tracker_visualize, list_background_processes, read_background_output, complete_task, get_internal_docs]

# OpenClaw. What is typed into a process could do anything, so only looking and stopping pass.
- when: {action: [list, poll, log, kill, clear, remove]}
  actions:
    nothing: [process]
- actions:
    nothing: [agents_wait, conversations_list, sessions_history, sessions_list, sessions_search, sessions_send,
              talk_voice, tool_search_code]
    read: [x_search]
    send: [conversations_send, conversations_turn]
  by_words: [automations, browser, dir_fetch, dir_list, file_fetch, file_write, gateway, message, mobile_ui,
             node_inference, nodes, openclaw, plugins, portal, secrets, sessions, skill_workshop, terminal, transcripts]
- clients: [openclaw]
  actions:
    nothing: [canvas, dashboard, intent, screen, theme, tts, wait]

# OpenCode
- actions:
    read: [websearch, codesearch]
    list: [lsp]
    edit: [multiedit]
    nothing: [plan_enter, plan_exit]

# VS Code. `memory` holds the agent's own notes.
- actions:
    nothing: [memory, resolve_memory_file_uri, run_task, get_task_output, test_failure, testFailure, runTests,
              run_tests, test_search, get_terminal_output, await_terminal, kill_terminal, terminal_selection,
              terminal_last_command, get_errors, get_changed_files, get_search_view_results, get_vscode_api,
              get_project_setup_info, read_project_structure, semantic_search, search_workspace_symbols,
              list_code_usages, vscode_listCodeUsages, search_subagent, explore_subagent, execution_subagent,
              switch_agent, vscode_askQuestions, vscode_reviewPlan, vscode_get_confirmation,
              vscode_get_confirmation_with_options, vscode_get_terminal_confirmation, copilot_getNotebookSummary,
              read_notebook_cell_output, run_notebook_cell]
    read: [github_repo, github_text_search]
    edit: [insert_edit_into_file, edit_notebook_file]
    run: [send_to_terminal, create_and_run_task]

# Windsurf reads all that is in a folder.
- clients: [windsurf]
  actions:
    search: [Read]
