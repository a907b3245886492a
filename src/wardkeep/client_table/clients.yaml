# One row for each client; `Client` in __init__.py explains the keys. In a path, ~ is the user's home, . the
# project, and $APPS the system's folder for applications' settings.

claude-code:
  title: Claude Code
  aliases: [claude]
  dialect: claude
  servers:
    - {path: "${CLAUDE_CONFIG_DIR:-~}/.claude.json", keys: [mcpServers, projects.*.mcpServers]}
    - {path: ./.mcp.json}
  managed:
    folders: [/etc/claude-code, /Library/Application Support/ClaudeCode, "${PROGRAMFILES:-}/ClaudeCode"]
    settings: [managed-settings.json, managed-settings.d/*.json]
    fetched: ["${CLAUDE_CONFIG_DIR:-~/.claude}/remote-settings.json"]
    servers: managed-mcp.json
    server_rules: &server_rules
      - allowedMcpServers.*.serverCommand
      - allowedMcpServers.*.serverUrl
      - deniedMcpServers.*.serverCommand
      - deniedMcpServers.*.serverUrl
  hooks:
    path: "${CLAUDE_CONFIG_DIR:-~/.claude}/settings.json"
    prompt: UserPromptSubmit
    events: {PreToolUse: before, PostToolUse: after, PostToolUseFailure: after, Stop: end}
    handler: {type: command, timeout: 300}
    blocking: {onFailure: block}
    grouped: true
    plain_json: true
    deadline: 290
  switches:
    - "${CLAUDE_CONFIG_DIR:-~/.claude}/settings.json"
    - ./.claude/settings.json
    - ./.claude/settings.local.json
  off:
    disableAllHooks: is-on
    allowManagedHooksOnly: is-on
    strictPluginOnlyCustomization: covers-hooks
    env.CLAUDE_CODE_SIMPLE: is-on
    env.CLAUDE_CODE_SAFE_MODE: is-on
    env.CLAUDE_CODE_SHELL_PREFIX: is-not-ours
  off_in_text: '(disableAllHooks|allowManagedHooksOnly)(?!\W{0,6}false)|CLAUDE_CODE_(SIMPLE|SAFE_MODE|SHELL_PREFIX)'
  launch:
    program: claude
    values: --settings --setting-sources --model --output-format --allowedTools --permission-mode
    unguarded: [--bare]
    must_include: {--setting-sources: user}
    settings_in: [--settings]
    variables: [CLAUDE_CONFIG_DIR, CLAUDE_CODE_SIMPLE, CLAUDE_CODE_SAFE_MODE]
  shell:
    tools: [Bash, Monitor]
    script: wardkeep-prefix
    settings:
      - {files: ["${CLAUDE_CONFIG_DIR:-~/.claude}/settings.json"], key: env.CLAUDE_CODE_SHELL_PREFIX}
    wrapping: '(?>.*?&& eval )(?P<quoted>WORD)(?: \\?< /dev/null)? && pwd -P >\| WORD'
    overridden_in: [./.claude/settings.json, ./.claude/settings.local.json]
    own_sandbox: {key: sandbox.enabled, off: [false], by_default: false, then: "a command gets the default plan, and is on record as unconfined"}
  globs:
    settings: ["**/.claude/settings{,.local}.json", "**/{.claude.json,.mcp.json,managed-settings.json}",
               "**/{.claude/remote-settings.json,managed-settings.d/*.json,managed-mcp.json}"]
    credentials: [~/.claude/.credentials.json]
    notes: ["~/.claude/{plans,todos,tasks,agent-memory,projects/*/memory}/**"]
    folders: [.claude]
  skills: ["${CLAUDE_CONFIG_DIR:-~/.claude}/skills", "${CLAUDE_CONFIG_DIR:-~/.claude}/plugins/cache", ./.claude/skills]
  transcripts: "${CLAUDE_CONFIG_DIR:-~/.claude}/projects"
  blind: [Files mentioned with @, Runs started with --bare]

claude-desktop:
  title: Claude Desktop
  servers:
    - {path: $APPS/Claude/claude_desktop_config.json}
    - {path: "${LOCALAPPDATA:-~/AppData/Local}/Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json"}
  globs: {settings: ["**/claude_desktop_config.json"]}
  blind: ["Account connectors and extensions, since its chat has no hooks"]

codex:
  title: Codex
  dialect: codex
  servers:
    - {path: "${CODEX_HOME:-~/.codex}/config.toml", keys: [mcp_servers]}
    - {path: ./.codex/config.toml, keys: [mcp_servers]}
  signs: ["${CODEX_HOME:-~/.codex}/auth.json"]
  remote: {headers: http_headers}
  managed:
    folders: [/etc/codex]
    settings: [requirements.toml, managed_config.toml]
    server_rules: [mcp_servers.*.identity]
  hooks:
    path: "${CODEX_HOME:-~/.codex}/hooks.json"
    prompt: UserPromptSubmit
    events: {PreToolUse: before, PostToolUse: after, SessionStart: start, Stop: end}
    handler: {type: command, timeout: 300}
    blocking: {onFailure: block}
    grouped: true
    plain_json: true
    deadline: 290
  switches: ["${CODEX_HOME:-~/.codex}/config.toml", ./.codex/config.toml]
  off: {allow_managed_hooks_only: is-on, features.hooks: is-off, features.codex_hooks: is-off}
  off_in_text: 'allow_managed_hooks_only(?!\W{0,6}false)|(\b|codex_)hooks\W{0,3}[=:]\s*false'
  launch:
    program: codex
    values: --config -c --disable --model -m
    unguarded: [--disable hooks]
    settings_in: [--config, -c]
    variables: [CODEX_HOME]
  shell:
    tools: [Bash]
    script: codex-env
    sign: CODEX_THREAD_ID
    settings:
      - {files: ["${CODEX_HOME:-~/.codex}/config.toml"], key: shell_environment_policy.set.BASH_ENV}
    wrapping: '__CODEX_SNAPSHOT(?>.*?\nexec )WORD -l?c (?P<quoted>WORD)'
    also_guarded: [shell_environment_policy.include_only, shell_environment_policy.set.WARDKEEP_CONFINED]
    overridden_in: [./.codex/config.toml]
    own_sandbox: {key: sandbox_mode, off: [danger-full-access], by_default: true, then: that holds a command in place of Wardkeep's}
  globs:
    settings: ["**/.codex/{config.toml,hooks.json}"]
    credentials: [~/.codex/auth.json]
    notes: [~/.codex/memories/**]
    folders: [.codex]
  skills: ["${CODEX_HOME:-~/.codex}/skills", ~/.agents/skills, ./.agents/skills]
  transcripts: "${CODEX_HOME:-~/.codex}/sessions"
  never_hooked: [update_plan, request_user_input, tool_search]
  blind: [Input typed into a process that is already running, Hosted web search]

copilot:
  title: Copilot CLI
  aliases: [copilot-cli, github-copilot]
  dialect: copilot
  servers: [{path: "${COPILOT_HOME:-~/.copilot}/mcp-config.json"}, {path: ./.github/mcp.json}]
  borrows_servers: {./.mcp.json: claude-code}
  signs: ["${COPILOT_HOME:-~/.copilot}/config.json", "${COPILOT_HOME:-~/.copilot}/settings.json"]
  managed:
    folders: [/etc/github-copilot]
    settings: [managed-settings.json]
    server_rules: *server_rules
  hooks:
    path: "${COPILOT_HOME:-~/.copilot}/hooks/wardkeep-copilot.json"
    top: {version: 1}
    prompt: UserPromptSubmit
    events: {PreToolUse: before, PostToolUse: after, PostToolUseFailure: after, Stop: end}
    handler: {type: command, timeout: 300, timeoutSec: 300}
    command_keys: [command, bash, powershell]
    plain_json: true
    deadline: 290
  switches:
    - "${COPILOT_HOME:-~/.copilot}/settings.json"
    - ./.github/copilot/settings.json
    - ./.github/copilot/settings.local.json
  borrows_switches: [./.claude/settings.json, ./.claude/settings.local.json]
  off: {disableAllHooks: is-on, allowManagedHooksOnly: is-on, disabledHooks: is-on}
  off_in_text: disabledHooks
  launch: {program: copilot, values: --model --config-dir -p --prompt, unguarded: [--config-dir], variables: [COPILOT_HOME]}
  globs:
    settings:
      - "**/.copilot/{config,settings,mcp-config}.json"
      - "**/.github/{mcp,copilot/settings,copilot/settings.local}.json"
      - "**/.{copilot,github}/hooks/**"
    credentials: [~/.copilot/mcp-oauth-config/**]
    notes: [~/.copilot/session-state/**]
    folders: [.copilot, hooks]
  skills: ["${COPILOT_HOME:-~/.copilot}/skills", ./.github/skills]

cursor:
  title: Cursor
  dialect: cursor
  servers: [{path: ~/.cursor/mcp.json}, {path: ./.cursor/mcp.json}]
  signs: [~/.cursor/cli-config.json, $APPS/Cursor/User/settings.json]
  hooks:
    path: ~/.cursor/hooks.json
    top: {version: 1}
    prompt: beforeSubmitPrompt
    events: {preToolUse: before, beforeMCPExecution: before, postToolUse: after, postToolUseFailure: after, stop: end}
    handler: {timeout: 60}
    blocking: {failClosed: true}
  launch: {program: cursor-agent, values: --model -m --output-format}
  globs:
    settings: ["**/.cursor/{mcp,mcp_config,hooks,hooks.v1,config}.json"]
    notes: [~/.cursor/plans/**]
    folders: [.cursor]
  skills: [~/.cursor/skills]

devin:
  title: Devin Desktop
  servers:
    - {path: "${APPDATA:-~/.config}/devin/mcp_config.json"}
    - {path: ./.devin/mcp_config.json}
  hooks:
    path: "${APPDATA:-~/.config}/devin/config.json"
    prompt: UserPromptSubmit
    events: {PreToolUse: before, PostToolUse: after}
    handler: {type: command, timeout: 60}
    grouped: true
  globs:
    settings: ["**/.{devin,config/devin}/{mcp,mcp_config,hooks,hooks.v1,config}.json"]
    folders: [.devin, devin]

gemini:
  title: Gemini CLI
  aliases: [gemini-cli]
  dialect: gemini
  servers: [{path: "${GEMINI_CLI_HOME:-~}/.gemini/settings.json"}, {path: ./.gemini/settings.json}]
  managed:
    folders: [/etc/gemini-cli, /Library/Application Support/GeminiCli, "${PROGRAMDATA:-}/gemini-cli"]
    settings: [settings.json]
  hooks:
    path: "${GEMINI_CLI_HOME:-~}/.gemini/settings.json"
    prompt: BeforeAgent
    events: {BeforeTool: before, AfterTool: after, AfterAgent: end}
    handler: {name: wardkeep, type: command, timeout: 300000}
    grouped: true
    deadline: 290
  switches: ["${GEMINI_CLI_HOME:-~}/.gemini/settings.json", ./.gemini/settings.json]
  off: {hooksConfig.enabled: is-off, hooksConfig.disabled: names-wardkeep}
  off_in_text: 'hooksConfig[^}]{0,200}(false|disabled)'
  launch: {program: gemini, values: --model -m --output-format, variables: [GEMINI_CLI_HOME]}
  shell:
    tools: [run_shell_command]
    script: gemini-env
    sign: GEMINI_CLI
    # It loads one env file only: the first that it finds, from the project upwards.
    settings:
      - {files: ["${GEMINI_CLI_HOME:-~}/.gemini/.env", "${GEMINI_CLI_HOME:-~}/.env"], key: BASH_ENV}
      - files: ["${GEMINI_CLI_HOME:-~}/.gemini/settings.json"]
        key: advanced.ignoreLocalEnv
        effect: stop loading projects' .env files, which would turn confinement off
    wrapping: '(?>shopt -u .*? EXIT\n)(?P<bare>.*)\n\)\n__code=\$\?\nexit \$__code'
    also_guarded: [advanced.excludedEnvVars]
    overridden_in: [./.gemini/settings.json, ./.gemini/.env]
  globs:
    settings: ["**/.gemini/settings.json"]
    credentials: [~/.gemini/oauth_creds.json]
    notes: [~/.gemini/tmp/**, ~/.gemini/GEMINI.md]
    folders: [.gemini]
    guard: ["**/.gemini/.env"]
  skills: [~/.gemini/skills]
  blind: ["Work in a folder that Gemini does not trust, where it loads no hooks"]

openclaw:
  title: OpenClaw
  dialect: openclaw
  servers:
    - {path: "${OPENCLAW_CONFIG_PATH:-${OPENCLAW_STATE_DIR:-~/.openclaw}/openclaw.json}", keys: [mcp.servers]}
  remote: {transport: transport, types: [stdio, streamable-http]}
  plugin:
    folder: $STATE/plugins/openclaw
    files: {index.js: [launch.js, openclaw.js], package.json: [package.json], openclaw.plugin.json: [manifest.json]}
    listed_in: "${OPENCLAW_CONFIG_PATH:-${OPENCLAW_STATE_DIR:-~/.openclaw}/openclaw.json}"
  switches: ["${OPENCLAW_CONFIG_PATH:-${OPENCLAW_STATE_DIR:-~/.openclaw}/openclaw.json}"]
  off: {plugins.enabled: is-off, plugins.deny: names-wardkeep, plugins.allow: leaves-out-wardkeep}
  launch:
    program: openclaw
    values: --config --model -m
    unguarded: [agent exec]
    settings_in: [--config]
    variables: [OPENCLAW_CONFIG_PATH, OPENCLAW_STATE_DIR]
  globs:
    settings: ["**/.openclaw/openclaw.json"]
    credentials: [~/.openclaw/credentials/**]
    notes: [~/.openclaw/workspace/memory/**, ~/.openclaw/workspace/MEMORY.md]
    folders: [.openclaw]
  skills: ["${OPENCLAW_STATE_DIR:-~/.openclaw}/skills", "${OPENCLAW_STATE_DIR:-~/.openclaw}/workspace/skills", ./skills]
  blind: ["`openclaw agent exec`, which calls no plugin"]

opencode:
  title: OpenCode
  dialect: opencode
  servers:
    - {path: "${XDG_CONFIG_HOME:-~/.config}/opencode/opencode.json", keys: [mcp]}
    - {path: "${XDG_CONFIG_HOME:-~/.config}/opencode/opencode.jsonc", keys: [mcp]}
    - {path: "${OPENCODE_CONFIG:-}", keys: [mcp]}
    - {path: ./opencode.json, keys: [mcp]}
    - {path: ./opencode.jsonc, keys: [mcp]}
  signs: ["${XDG_DATA_HOME:-~/.local/share}/opencode/auth.json"]
  remote: {env: environment, types: [local, remote], one_list: true}
  plugin:
    folder: "${XDG_CONFIG_HOME:-~/.config}/opencode/plugins"
    files: {wardkeep.js: [launch.js, opencode.js]}
  launch: {program: opencode, values: --model -m, unguarded: [--pure], variables: [OPENCODE_CONFIG]}
  shell:
    tools: [bash]
    script: bash
    settings:
      - files: ["${XDG_CONFIG_HOME:-~/.config}/opencode/opencode.json", "${XDG_CONFIG_HOME:-~/.config}/opencode/opencode.jsonc"]
        key: shell
    overridden_in: [./opencode.json, ./opencode.jsonc]
  globs:
    settings: ["**/opencode.{json,jsonc}", "**/{.opencode,.config/opencode}/plugins/**"]
    credentials: [~/.local/share/opencode/auth.json]
    folders: [plugins]
  skills: ["${XDG_CONFIG_HOME:-~/.config}/opencode/skills"]
  blind: [Runs started with --pure]

vscode:
  title: VS Code
  aliases: [vs-code]
  dialect: vscode
  servers:
    - {path: $APPS/Code/User/mcp.json, keys: [servers]}
    - {path: $APPS/Code/User/profiles/*/mcp.json, keys: [servers]}
    - {path: ./.vscode/mcp.json, keys: [servers]}
  borrows_servers: {~/.copilot/mcp-config.json: copilot, ./.mcp.json: claude-code}
  signs: [$APPS/Code/User/settings.json]
  hooks:
    path: ~/.copilot/hooks/wardkeep.json
    top: {version: 1}
    prompt: UserPromptSubmit
    events: {PreToolUse: before, PostToolUse: after, Stop: end}
    handler: {type: command, timeout: 30, timeoutSec: 30}
    command_keys: [command, bash, powershell]
    deadline: 25
  switches:
    - $APPS/Code/User/settings.json
    - $APPS/Code/User/profiles/*/settings.json
    - ./.vscode/settings.json
    - ./*.code-workspace
  # One of its two agents is Copilot CLI's.
  borrows_switches: [./.github/copilot/settings.json, ./.github/copilot/settings.local.json]
  off: {chat.useHooks: is-off, chat.hookFilesLocations: drops-our-folder, disableAllHooks: is-on}
  off_in_text: 'useHooks\W{0,3}[=:]\s*false|\.copilot/hooks[\w/.-]*\W{0,3}[=:]\s*false'
  globs:
    settings: ["**/{.vscode,Code/User,Code/User/profiles/*}/mcp.json"]
    switches: ["**/{.vscode,Code*/User,Code*/User/profiles/*}/settings.json", "**/*.code-workspace"]
    folders: [.vscode]

windsurf:
  title: Windsurf
  dialect: windsurf
  servers: [{path: ~/.codeium/windsurf/mcp_config.json}]
  signs: [$APPS/Windsurf/User/settings.json]
  hooks:
    path: ~/.codeium/windsurf/hooks.json
    prompt: pre_user_prompt
    events:
      pre_run_command: before
      pre_read_code: before
      pre_write_code: before
      pre_mcp_tool_use: before
      post_run_command: after
      post_read_code: after
      post_write_code: after
      post_mcp_tool_use: after
    deadline: 25
  globs:
    settings: ["**/.{windsurf,codeium/windsurf}/{mcp,mcp_config,hooks,hooks.v1,config}.json"]
    notes: [~/.codeium/windsurf/memories/**]
    folders: [.windsurf, windsurf]
  blind: ["Web search and its browser, which fire no hook"]
