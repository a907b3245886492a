# Which files a client would load, by the end of their paths. Globs ignore case.

# The file that makes its folder a package. In a package, every page and every program counts.
manifests:
  SKILL.md: skill
  .claude-plugin/plugin.json: plugin
  .claude-plugin/marketplace.json: plugin
  .codex-plugin/plugin.json: plugin
  .cursor-plugin/plugin.json: plugin
  gemini-extension.json: plugin
  openclaw.plugin.json: plugin

parts:
  # Loaded into the model's context, with or without a package around them.
  page:
    - "**/{CLAUDE,CLAUDE.local,AGENTS,AGENTS.override,GEMINI,SOUL,HEARTBEAT,copilot-instructions}.md"
    - "**/{.cursorrules,.windsurfrules,.clinerules}"
    - "**/*.mdc"
    - "**/*.{instructions,prompt,agent,chatmode}.md"
    - "**/{.claude,.codex,.cursor,.gemini,.opencode,.windsurf,.agents}/{agents,agent,commands,command,prompts,rules,workflows,output-styles}/**/*.md"
    # A plugin's manifest is optional.
    - "**/{agents,commands}/*.md"
  # Gemini's commands are prompts in TOML.
  prompt:
    - "**/commands/**/*.toml"
  settings:
    - "**/{settings,settings.local,managed-settings,hooks,plugin,marketplace,gemini-extension,openclaw,.lsp}.json"
    - "**/{hooks,monitors}/*.json"
    - "**/opencode.{json,jsonc}"
    - "**/.cursor/cli.json"
    - "**/.codex/config.toml"
  # Clients import these by themselves.
  program:
    - "**/{.opencode,opencode}/{plugin,plugins,tool,tools}/*.{js,ts}"

# What is loaded on this machine, beside the hooks, servers and skills in client_table/clients.yaml.
loaded:
  - "${CLAUDE_CONFIG_DIR:-~/.claude}/CLAUDE.md"
  - "${CLAUDE_CONFIG_DIR:-~/.claude}/agents"
  - "${CLAUDE_CONFIG_DIR:-~/.claude}/commands"
  - "${CLAUDE_CONFIG_DIR:-~/.claude}/rules"
  - "${CLAUDE_CONFIG_DIR:-~/.claude}/output-styles"
  - "${CODEX_HOME:-~/.codex}/AGENTS.md"
  - "${CODEX_HOME:-~/.codex}/prompts"
  - "${CODEX_HOME:-~/.codex}/plugins/cache"
  - "${GEMINI_CLI_HOME:-~}/.gemini/GEMINI.md"
  - "${GEMINI_CLI_HOME:-~}/.gemini/commands"
  - "${GEMINI_CLI_HOME:-~}/.gemini/extensions"
  - "${OPENCLAW_STATE_DIR:-~/.openclaw}/extensions"
  - "${OPENCLAW_STATE_DIR:-~/.openclaw}/workspace/AGENTS.md"
  - "${OPENCLAW_STATE_DIR:-~/.openclaw}/workspace/SOUL.md"
  - ./CLAUDE.md
  - ./CLAUDE.local.md
  - ./AGENTS.md
  - ./GEMINI.md
  - ./.claude/CLAUDE.md
  - ./.claude/agents
  - ./.claude/commands
  - ./.claude/rules
  - ./.cursorrules
  - ./.cursor/rules
  - ./.cursor/commands
  - ./.cursor/hooks.json
  - ./.gemini/commands
  - ./.windsurfrules
  - ./.windsurf/rules
  - ./.github/copilot-instructions.md
  - ./.github/instructions
  - ./.github/hooks
  - ./.opencode/plugins
