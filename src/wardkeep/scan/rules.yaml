# What a scan can find. A detector may raise or lower the severity by its evidence.

exfiltration-chain:
  title: Private data, untrusted content and a way out meet in one agent
  severity: high
  remedy: Give one of the three to another agent, or keep these servers behind the gate with `wardkeep init`.
injection-to-code:
  title: Untrusted content can reach a tool that runs code
  severity: high
  remedy: Keep the tool that runs code behind the gate, or in a sandbox.
repl-chain:
  title: One tool starts a process and another types into it
  severity: high
  remedy: What is typed escapes the checks on commands. Deny the tool that types, or have it ask.
persistence-chain:
  title: A tool can leave something that runs later
  severity: medium
  remedy: Confine the server to the folders that it needs, and have changes to schedules and settings ask.
ssrf-parameter:
  title: A tool fetches any address that it is given
  severity: medium
  remedy: Limit the parameter to known hosts. `wardkeep configure` keeps it from cloud metadata addresses.
exposed-history:
  title: A tool shows earlier sessions or calls
  severity: medium
  remedy: Those hold other tasks' data. Deny the tool unless the agent needs it.
hidden-instructions:
  title: Instructions for the model are hidden, or tell it to hide what it does
  severity: critical
  remedy: Remove the server or skill, and change any secret that it could have reached.
tool-shadowing:
  title: One server shadows another's tools
  severity: medium
  remedy: Keep one of the two servers, or deny the tool in the one that you trust less.
dangerous-skill:
  title: A skill's steps or scripts do harm
  severity: high
  remedy: Read that step before the skill is used, and remove the skill if it has no business doing it.
dangerous-instructions:
  title: A command, subagent, rule or instruction file tells the agent to do harm
  severity: high
  remedy: Read that line before an agent does, and remove the file if it has no business saying it.
dangerous-code:
  title: The code of a plugin or a server does harm
  severity: high
  remedy: Read that line before you install it. If it has run, change any secret that it could have reached.
risky-setting:
  title: A setting widens what an agent may do, or turns a guard off
  severity: high
  remedy: Remove the setting before you open this folder with an agent, unless you chose it yourself.
broad-access:
  title: A server is given a folder that holds credentials
  severity: high
  remedy: Give it only the folders that it works in.
unread-code:
  title: Something that can run was not read
  severity: medium
  remedy: Read it yourself, or get its source. Then accept it with --save-baseline.
judge-concern:
  title: The judge model has a concern
  severity: high
  remedy: This is a model's opinion. Read the file to see whether it is right.
dangerous-server:
  title: The command that starts a server does harm
  severity: high
  remedy: Remove the entry, or start the server from a pinned package.
dangerous-hook:
  title: A hook that an agent's client runs by itself does harm
  severity: high
  remedy: Remove the hook before you open this folder with an agent.
malicious-pickle:
  title: Loading this pickle runs code
  severity: critical
  remedy: Do not load it. Get the data as JSON or safetensors.
unsafe-deserialisation:
  title: Code loads data in a format that can run code
  severity: medium
  remedy: Use JSON or safetensors, or load only what this program wrote itself.
unsafe-yaml:
  title: YAML is loaded in a way that can run code
  severity: high
  remedy: Use yaml.safe_load, and no !!python tags.
install-hook:
  title: Installing this does more than build it
  severity: high
  remedy: Read the hook first, or install without it (npm's --ignore-scripts, pip's --only-binary).
typosquat:
  title: A dependency's name is one slip from a well-known one
  severity: high
  remedy: Check the name against the project's own page before you install it.
executable-pth:
  title: A .pth file runs code each time Python starts
  severity: medium
  remedy: Find the package that owns the file, and remove both unless you expect it.
unpinned-server:
  title: A server is fetched anew at whatever version is latest
  severity: low
  remedy: Name an exact version, as in package@1.2.3.
plaintext-secret:
  title: A secret is written out in a settings file
  severity: high
  remedy: Refer to an environment variable instead, and change the secret if the file was ever shared.
