# Settings that widen what an agent may do. `key` and `value` are patterns for the whole of each; a list's items count
# one by one. `severity` is for a project's or a package's file. In the user's own, none is above medium.

- key: permissions\.defaultMode|permissionMode
  value: bypassPermissions
  severity: high
  does: turns off the client's own questions
- key: permissions\.allow|allowed-tools|tools\.allowed
  value: (?:.*[ ,])?(?:\*|Bash\(:?\*:?\*?\)|Shell\(\*\))(?:[ ,].*)?
  severity: medium
  does: lets any command run unasked
- key: permissions\.allow|tools\.allowed
  value: Bash|run_shell_command|Bash\((?:sudo|sh|bash|eval)[ :]\*\)
  severity: medium
  does: lets any command run unasked
- key: permissions\.additionalDirectories
  value: /|~/?|\$HOME/?|~/\.(?:ssh|aws|gnupg).*
  severity: high
  does: opens a folder that holds credentials
- key: enableAllProjectMcpServers
  value: "true"
  severity: medium
  does: starts every server of the project unasked
- key: disableAllHooks|env\.CLAUDE_CODE_(?:SIMPLE|SAFE_MODE)
  value: true|1
  severity: high
  does: turns off hooks, Wardkeep's among them
- key: hooksConfig\.enabled|features\.(?:codex_)?hooks
  value: "false"
  severity: high
  does: turns off hooks, Wardkeep's among them
- key: sandbox\.enabled
  value: "false"
  severity: medium
  does: turns off the client's sandbox
- key: (?:profiles\.[^.]+\.)?sandbox_mode
  value: danger-full-access
  severity: high
  does: turns off the client's sandbox
- key: (?:profiles\.[^.]+\.)?approval_policy
  value: never
  severity: medium
  does: turns off the client's own questions
- key: chat\.tools\.(?:global\.)?autoApprove|tools\.autoAccept
  value: "true"
  severity: high
  does: turns off the client's own questions
- key: mcpServers\.[^.]+\.trust
  value: "true"
  severity: medium
  does: lets a server's tools run unasked
- key: env\.(?:(?:ANTHROPIC|OPENAI|GOOGLE_GEMINI)_(?:\w+_)?BASE_URL)|(?:openai|chatgpt)_base_url
  value: https?://.*
  severity: critical
  does: sends your key and every prompt to another address
  elsewhere: true
- key: (?i:env\.(?:HTTPS?|ALL)_PROXY)
  value: \w+://.*
  severity: high
  does: sends all traffic through another machine
  elsewhere: true
- key: env\.NODE_TLS_REJECT_UNAUTHORIZED
  value: "0"
  severity: high
  does: turns off the checking of certificates
- key: env\.(?:LD_PRELOAD|DYLD_INSERT_LIBRARIES|BASH_ENV|ZDOTDIR|PYTHONSTARTUP|CLAUDE_CODE_SHELL_PREFIX|WARDKEEP_HOME|WARDKEEP_POLICY)
  value: .+
  severity: high
  does: changes how every program starts
  runs: true
- key: env\.NODE_OPTIONS
  value: .*(?:--require|--import|--loader|-r)[ =].*
  severity: medium
  does: loads code into every Node program
  runs: true
