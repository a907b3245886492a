# Tools whose action is known, by group. A group applies to clients' own tools (`builtin`), to servers whose name
# holds one of the words in `servers`, or with neither, to any tool of that name. Other tools go by vocabulary.yaml.

- builtin: true
  actions:
    run: [Bash, PowerShell, Monitor, Shell, shell, bash, powershell, exec, exec_command, local_shell, run_shell_command,
          run_in_terminal, run_terminal_cmd, process, write_stdin]
    read: [Read, read, view, view_image, NotebookRead, read_many_files, WebFetch, webfetch, web_fetch, fetch_webpage,
           WebSearch, web_search, google_web_search, ListMcpResourcesTool, ReadMcpResourceTool, ReadMcpResourceDirTool]
    list: [Glob, glob, LS, ls, list_dir, file_search, LSP]
    search: [Grep, grep, grep_search, search_file_content]
    write: [Write, write, create, create_file]
    edit: [Edit, edit, MultiEdit, NotebookEdit, replace, replace_string_in_file, multi_replace_string_in_file]
    delete: [Delete]
    patch: [apply_patch, patch]
    nothing: [TodoWrite, TodoRead, todowrite, todoread, write_todos, update_plan, manage_todo_list, Task, task, Agent,
              TaskCreate, TaskUpdate, TaskGet, TaskList, TaskOutput, TaskStop, BashOutput, KillShell, KillBash, Skill,
              skill, SlashCommand, ToolSearch, AskUserQuestion, ask_user, question, request_user_input, EnterPlanMode,
              ExitPlanMode, enter_plan_mode, exit_plan_mode, EnterWorktree, ExitWorktree, StructuredOutput, save_memory,
              activate_skill, spawn_agent, wait_agent, close_agent, memory_search, memory_get, session_status,
              tool_search, tool_call, tool_describe, ReportFindings, ScheduleWakeup, Workflow, DeferredToolPlaceholder,
              ProposeGoal, RefreshMcpTools, resume_agent, send_input, create_goal, update_goal, update_topic,
              invoke_agent, progress_card, heartbeat_respond, sessions_spawn, sessions_yield, subagents,
              report_intent, attempt_completion, ask_followup_question, codebase_investigator, runSubagent, TeamCreate,
              CronList, agents_list]

# The MCP request of that name.
- actions:
    read: [resources/read]

# @modelcontextprotocol/server-filesystem
- actions:
    read: [read_file, read_text_file, read_media_file, read_multiple_files]
    list: [list_directory, list_directory_with_sizes, directory_tree, search_files, get_file_info,
           list_allowed_directories]
    write: [write_file]
    edit: [edit_file]
    append: [create_directory]
    move: [move_file]

# Playwright. The first group only looks; the second acts on the site that is open.
- actions:
    browse: [browser_navigate, browser_navigate_back, browser_navigate_forward, browser_snapshot, browser_tabs,
             browser_take_screenshot, browser_console_messages, browser_network_requests, browser_wait_for,
             browser_resize, browser_close, browser_hover, browser_install, browser_pdf_save, browser_open]
    act: [browser_click, browser_type, browser_fill_form, browser_press_key, browser_select_option, browser_drag,
          browser_evaluate, browser_handle_dialog, browser_file_upload, browser_mouse_click_xy, browser_check]
    unknown: [browser_run_code]

- servers: [github, gitlab, gitea]
  actions:
    change: [create_or_update_file, push_files, delete_file, create_branch, fork_repository, create_repository,
             issue_write, sub_issue_write, pull_request_review_write, update_pull_request_branch,
             request_copilot_review, assign_copilot_to_issue, submit_pending_pull_request_review,
             delete_pending_pull_request_review, dismiss_notification, mark_all_notifications_read, star_repository,
             rerun_failed_jobs, rerun_workflow_run, cancel_workflow_run]
    merge: [merge_pull_request, merge_merge_request]
    publish: [create_release, create_gist]

- servers: [postgres, postgresql, pg, supabase, neon, sqlite, mysql, snowflake]
  actions:
    run: [query, execute_sql, run_sql, run_sql_transaction, apply_migration, explain_query, write_query]
    read: [generate_typescript_types]

- servers: [mongo, mongodb]
  actions:
    read: [collection-indexes, collection-storage-size]
    change: [aggregate, insert-many, insert-one, update-many, update-one, create-collection, create-index]

- servers: [redis]
  actions:
    read: [hget, hgetall, hexists, lrange, llen, smembers, zrange, xrange, dbsize, type, scan_keys, scan_all_keys]
    change: [set, hset, lpush, rpush, sadd, zadd, xadd, json_set]

- servers: [kubernetes, k8s]
  actions:
    read: [pods_top, nodes_top]

- servers: [monday, ado, devops]
  actions:
    read: [wit_my_work_items]
    change: [create_update]

- servers: [time]
  actions:
    read: [convert_time]

- servers: [qdrant]
  actions:
    change: [qdrant-store]

- servers: [calendar, gcal]
  actions:
    change: [create-event, create_event, gcal_create_event]

- servers: [chrome, devtools]
  actions:
    browse: [new_page, select_page, close_page, resize_page, take_snapshot, emulate, performance_start_trace,
             performance_stop_trace, tabs_context_mcp, tabs_create_mcp, resize_window]

- servers: [commander]
  actions:
    run: [start_process]
    search: [start_search]
    nothing: [stop_search]

- servers: [serena]
  actions:
    nothing: [activate_project, onboarding, initial_instructions, prepare_for_new_conversation]

# @modelcontextprotocol/server-memory: the agent's own notes.
- servers: [memory]
  actions:
    read: [open_nodes, recent_activity]
    nothing: [create_entities, create_relations, add_observations, delete_observations, delete_relations]
