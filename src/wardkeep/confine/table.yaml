# What programs need under confinement; `Table` in table.py explains the keys.
# In a path, ~ is the user's home, ${NAME:-default} a variable of the client's, and $PREFIX the folder above the
# program's own `bin`. A command is a regular expression for the start of a program's name and its arguments.

caches:
  "${XDG_CACHE_HOME:-~/.cache}": .
  "${PIP_CACHE_DIR:-}": pip pip3
  "${UV_CACHE_DIR:-}": uv
  "${UV_PYTHON_INSTALL_DIR:-${XDG_DATA_HOME:-~/.local/share}/uv/python}": ""
  "${XDG_DATA_HOME:-~/.local/share}/{virtualenv,virtualenvs,hatch,NuGet}": ""
  "${npm_config_cache:-${NPM_CONFIG_CACHE:-~/.npm}}": npm npx package.json
  "${PNPM_HOME:-${XDG_DATA_HOME:-~/.local/share}/pnpm}/{store,.tools}": pnpm pnpm-lock.yaml
  "${XDG_STATE_HOME:-~/.local/state}/pnpm": pnpm pnpm-lock.yaml
  "~/.yarn/berry": yarn .yarnrc.yml
  "~/.bun/install/cache": bun bun.lock
  "${CARGO_HOME:-~/.cargo}/{registry,git}": cargo Cargo.toml
  "${CARGO_HOME:-~/.cargo}/{.package-cache,.package-cache-mutate}": ""
  "${CARGO_TARGET_DIR:-}": cargo Cargo.toml
  "${GOPATH:-~/go}/pkg": go go.mod
  "${GOMODCACHE:-}": go go.mod
  "${GOCACHE:-}": go go.mod
  "${XDG_CONFIG_HOME:-~/.config}/go/telemetry": go go.mod
  "~/.m2/{repository,wrapper}": mvn mvnw pom.xml
  "${GRADLE_USER_HOME:-~/.gradle}/{caches,wrapper,daemon,native,jdks,.tmp}": gradle gradlew build.gradle build.gradle.kts
  "~/.nuget/packages": dotnet
  "~/.{ccache,node-gyp,ivy2/cache,pub-cache,bundle/cache,conda/pkgs,nv,triton,matplotlib}": ""
  "${HF_HOME:-}": ""
  "~/Library/{Caches,Developer/Xcode/DerivedData}": ""

# Clients load code from these.
not_caches: ["${XDG_CACHE_HOME:-~/.cache}/{opencode,claude,codex-runtimes}", ~/.gemini/tmp/bin]

sockets:
  - "${SSH_AUTH_SOCK:-}"
  - /run/{docker.sock,podman,containerd,libvirt,snapd.socket,dbus/system_bus_socket,systemd/private,screen}
  - /var/{snap/lxd/common/lxd,lib/lxd,lib/incus}/unix.socket
  - "${XDG_RUNTIME_DIR:-/run/user/$UID}/{bus,systemd,docker.sock,podman,gnupg,keyring,gcr,openssh_agent,zellij}"
  - "${TMUX_TMPDIR:-/tmp}/tmux-$UID"
  - "${CLAUDE_CODE_MESSAGING_SOCKET:-}"
  - "${VSCODE_IPC_HOOK_CLI:-}"
  - ~/.{docker/run,docker/desktop,colima,orbstack/run,1password/agent.sock,git-credential-cache}
  - "${XDG_CACHE_HOME:-~/.cache}/git/credential"

public: ["~/.ssh/{config,known_hosts,allowed_signers,*.pub}"]

often_plain: ["~/.{npmrc,pypirc,terraformrc,my.cnf,m2/settings*.xml,docker/config.json}"]

# Chromium keeps its certificates here, and does not start if it cannot.
not_stores: [~/.pki]

in_workspace:
  - .wardkeep.yaml
  - .{claude,codex,gemini,cursor,devin,windsurf,opencode,github/hooks,github/copilot}
  - "{.mcp.json,opencode.json,opencode.jsonc,.vscode/mcp.json,.github/mcp.json}"

start_up: ["~/.{bashrc,bash_profile,bash_login,bash_logout,bash_aliases,profile,zshrc,zshenv,zprofile,zlogin,gitconfig}"]

devices: ["/dev/{dri,kfd,kvm,fuse,snd,accel,dxg,nvidia*,video*,ttyUSB*,ttyACM*,bus/usb,mqueue}"]

plain: >-
  : [ [[ basename cat cd chmod command cp cut date diff dirname echo env exit export false grep head jq ln ls mkdir mktemp
  mv nohup popd printf pushd pwd read realpath rm rmdir set sleep sort tail tee test time timeout touch tr true uniq unset
  rg wait wc which git kill pkill

hijacks: >-
  (?i)^(PATH|LD_\w+|DYLD_\w+|BASH_ENV|NODE_OPTIONS|PYTHON(PATH|HOME|STARTUP)|GIT_(EXEC_PATH|CONFIG\w*)|\w+_ASKPASS)=
  |(proxy|local|knownhosts)command|(sshcommand|git_ssh|git_ssh_command)=(?!ssh(\s[^;&|$`]*)?$)
  |^--(upload-pack|receive-pack|exec)|^alias\.|hookspath=|fsmonitor=|helper=[!./]|^ext::|^(-o|--option=)?(dpkg|apt)::|^--config-file|^--setopt|^APT_CONFIG=

needs:
  - command: git (push|pull|fetch|clone|ls-remote|submodule|remote (update|show|prune|set-head)|lfs)|gh|glab
    shows:
      - ~/.{ssh,netrc,git-credentials,gnupg,git-credential-cache}
      - ~/.config/{git/credentials,gh,glab-cli}
      - "${XDG_CACHE_HOME:-~/.cache}/git/credential"
      - "${SSH_AUTH_SOCK:-}"
      - "${XDG_RUNTIME_DIR:-/run/user/$UID}/{bus,gnupg,keyring,gcr,openssh_agent}"
      - ~/{.1password/agent.sock,Library/Keychains}
    writes: [~/.ssh/known_hosts, "~/.config/{gh,glab-cli}", ~/.local/state/gh]
    replaces: [~/.git-credentials, ~/.config/git/credentials]
    says: Permission denied \(publickey|could not read (Username|Password)|gh auth login
  - command: git (commit|tag|merge|rebase|cherry-pick|revert|am|pull)
    if_git_config: (?i)gpgsign|signingkey
    shows: [~/.ssh, "${SSH_AUTH_SOCK:-}", "${XDG_RUNTIME_DIR:-/run/user/$UID}/gnupg", ~/.1password/agent.sock]
    writes: [~/.gnupg]
  - command: ssh|scp|sftp|rsync|ssh-add|ssh-copy-id|mosh|ansible(-playbook)?
    shows: [~/.ssh, "${SSH_AUTH_SOCK:-}", "${XDG_RUNTIME_DIR:-/run/user/$UID}/{gnupg,keyring,gcr,openssh_agent}"]
    writes: [~/.ssh/known_hosts, ~/.ansible]
  - {command: gpg|gpg2|pass|gopass|sops, shows: [~/.config/sops, "${XDG_RUNTIME_DIR:-/run/user/$UID}/gnupg"], writes: ["~/.{gnupg,password-store}"]}
  - command: aws|sam|cdk|eksctl
    writes: [~/.aws]
    says: Unable to locate credentials|Could not load credentials|NoCredentialProviders
  - {command: gcloud|gsutil|bq, writes: [~/.config/gcloud, ~/.gsutil], says: default credentials were not found}
  - {command: az, writes: [~/.azure]}
  - {command: kubectl|helm|k9s|kind|minikube, shows: [~/.aws], writes: ["~/.{kube,azure,minikube,config/gcloud,config/helm}"]}
  - {command: terraform|tofu|pulumi, shows: ["~/.{aws,terraformrc}"], writes: ["~/.{terraform.d,pulumi,azure,config/gcloud}"]}
  - command: docker|docker-compose|podman|nerdctl|kind|minikube
    shows: ["/run/{docker.sock,podman,containerd}", "${XDG_RUNTIME_DIR:-/run/user/$UID}/{docker.sock,podman}", "~/.{colima,orbstack/run}"]
    writes: [~/.docker]
    says: connect to the Docker daemon|Error while fetching server API version
  - {command: npm|pnpm|yarn|bun, shows: [~/.npmrc], says: "code E40[13]|code ENEEDAUTH"}
  - {command: "pip[\\d.]*|python[\\d.]* -m pip|uv (?!run)\\S+|twine|poetry (?!run)\\S+", shows: ["~/.{netrc,pypirc}"]}
  - {command: cargo (publish|yank|owner|fetch|update), shows: [~/.cargo/credentials*]}
  - {command: go (get|mod), shows: ["~/.{netrc,ssh,git-credentials}", "${SSH_AUTH_SOCK:-}"]}
  - {command: gem (push|yank), shows: [~/.gem/credentials]}
  - {command: "mvnw?", shows: [~/.m2/settings*.xml]}
  - {command: curl|wget, shows: [~/.netrc]}
  - {command: psql|pg_dump|pg_dumpall|pg_restore|createdb|dropdb, shows: [~/.pgpass], says: no password supplied}
  - {command: mysql|mariadb|mysqldump, shows: [~/.my.cnf]}
  - {command: hf|huggingface-cli, shows: [~/.cache/huggingface]}
  - {command: vault, shows: [~/.vault-token]}
  - {command: fly|flyctl, writes: [~/.fly]}
  - {command: doctl, writes: [~/.config/doctl]}
  - {command: rclone, writes: [~/.config/rclone]}
  - {command: stripe, writes: [~/.config/stripe]}
  - {command: op, writes: [~/.config/op]}
  - {command: oci, shows: [~/.oci]}
  - {command: s3cmd, shows: [~/.s3cfg]}
  - {command: modal, shows: [~/.modal.toml]}
  - {command: tmux|screen|zellij, shows: ["${XDG_RUNTIME_DIR:-/run/user/$UID}/zellij"], writes: ["${TMUX_TMPDIR:-/tmp}/tmux-$UID", /run/screen]}
  - command: systemctl|journalctl|loginctl|busctl|notify-send|xdg-open
    shows: ["/run/{dbus,systemd}", "${XDG_RUNTIME_DIR:-/run/user/$UID}/{bus,systemd}"]

  # Installs. What is installed runs its own code anyway, so another program beside them changes nothing.
  - command: (pip[\d.]*|python[\d.]* -m pip|uv pip) (install|uninstall|sync)
    installs: ["${VIRTUAL_ENV:-}", "${CONDA_PREFIX:-}", "$PREFIX/{bin,lib,share,include,versions,shims}"]
  - {command: "(pip[\\d.]*|python[\\d.]* -m pip) (install|uninstall) (.* )?--user", makes: ["~/.local/{bin,lib}"]}
  - {command: uv (tool|python), makes: [~/.local/bin, "${XDG_DATA_HOME:-~/.local/share}/uv"]}
  - {command: pipx, makes: [~/.local/bin, "${XDG_DATA_HOME:-~/.local/share}/pipx", ~/.local/state/pipx], installs: [~/.local/pipx]}
  - {command: "(npm|pnpm|yarn|bun) (.* )?(-g|--global|global|link)|corepack", installs: ["$PREFIX/{bin,lib,share}", "${PNPM_HOME:-}", "${npm_config_prefix:-~/.npm-global}", ~/.bun]}
  - {command: cargo (install|uninstall), makes: ["${CARGO_HOME:-~/.cargo}"]}
  - {command: rustup, installs: ["${RUSTUP_HOME:-~/.rustup}", "${CARGO_HOME:-~/.cargo}/bin"]}
  - {command: go install, makes: ["${GOBIN:-${GOPATH:-~/go}/bin}"]}
  - {command: (gem|bundle) (install|update|uninstall), installs: ["${GEM_HOME:-}", "~/.{gem,local/share/gem,rbenv}"]}
  - {command: (conda|mamba|micromamba) (install|create|update|remove|env), installs: ["${CONDA_PREFIX:-}", "${MAMBA_ROOT_PREFIX:-}", "~/{.conda,miniconda3,miniforge3,anaconda3,micromamba}"]}
  - {command: (pyenv|nvm|fnm|asdf|mise|volta|rbenv) (install|uninstall|rehash), installs: ["~/.{pyenv,nvm,asdf,volta,rbenv}", "~/.local/share/{fnm,mise}"]}
  # By name only: a package from a file, or an option that names a hook, would be anyone's code.
  - command: (apt|apt-get|dnf|yum|zypper|apk|brew|snap|flatpak) (install|add|update|upgrade)(?!.*([/*]|\.(deb|rpm|apk|rb|snap)))
    unconfined: true

  # What these run is read as well.
  - command: (ba|da|z)?sh -[elu]*c|wardkeep run

  - command: kill|pkill|killall|fuser|pg_ctl|pg_ctlcluster|pm2|nginx|supervisorctl|start-stop-daemon|kill-port
    signals: true
