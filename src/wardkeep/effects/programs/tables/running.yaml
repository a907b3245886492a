# Shells, interpreters, task runners, and programs that only wrap another.

sh bash zsh dash ksh ash fish mksh pdksh oksh lksh loksh yash posh rbash csh tcsh osh nu elvish xonsh:
  {values: -o -O --rcfile, operands: command*, handler: shell, dry: -n}
python pypy py ipython: {values: -W -X, operands: command*, handler: python}
node nodejs tsx ts-node zx:
  {values: -e --eval -r --require --import --loader --env-file, operands: command*, handler: node, dry: --check -c}
deno:
  commands:
    run: {operands: command*, handler: node}
    eval: {operands: command*, handler: node}
    publish: {does: publish, dry: --dry-run}
perl ruby: {values: -e -E -I -M, handler: other_language}
php: {values: -r -d, operands: command*, handler: other_language, dry: -l}
osascript: {values: -e -l, handler: applescript}
powershell pwsh cmd: {handler: powershell}

make gmake:
  values: -f --file --makefile -I -o -W
  options: {-C --directory: dir}
  dry: -n --dry-run --just-print -q
  handler: make
cmake: {leading: 1, anywhere: {"rm remove_directory remove": {operands: skip delete*}}}
just: {values: -f --justfile, dry: -n --dry-run -l --list --show, handler: just}

sudo doas pkexec run0:
  {values: -u --user -g -h -p -C -U, options: {-D: dir}, operands: command*, does: process.run, traits: [privileged]}
su runuser: {options: {-c --command: line}, does: process.run, traits: [privileged]}
chroot nsenter: {operands: skip command*, does: process.run, traits: [privileged]}
env: {values: -u --unset -S --split-string, options: {-C --chdir: dir}, operands: command*, handler: env}
command: {operands: command*, with: {-v -V: {handler: which}}}
timeout gtimeout: {values: -s --signal -k --kill-after, operands: skip command*}
taskset chrt: {operands: skip command*}
flock: {values: -w -E, options: {-c --command: line}, operands: skip command*}
builtin nohup setsid busybox shx unbuffer chronic noglob nocorrect toybox cross-env torsocks proxychains valgrind unshare:
  {operands: command*}
fakeroot eatmydata firejail catchsegv prlimit setpriv dbus-run-session systemd-inhibit rlwrap winpty: {operands: command*}
arch: {single_dash: true, values: -arch -e -d, operands: command*}
setarch faketime repeat: {operands: skip command*}
sandbox-exec taskpolicy: {values: -f -p -n -D -c, operands: command*}
sg: {options: {-c: line}}
entr watchexec: {values: -e -w -i --exts --watch --ignore, operands: command*}
nodemon: {options: {-x --exec: line}}
exec: {values: -a, operands: command*}
caffeinate: {values: -t -w, operands: command*}
xvfb-run: {values: -n -s -e -f --server-args, operands: command*}
time: {values: -o -f --output --format, operands: command*}
nice ionice stdbuf: {values: -n --adjustment -c --class -i -o -e -p, operands: command*}
strace ltrace systemd-run: {values: -o -e -p -s -u -E --unit, operands: command*}
dotenv dotenvx env-cmd: {values: -e -f -v -c --file, operands: command*, commands: {run: {operands: command*}}}
watch: {values: -n --interval, operands: line*}
script: {options: {-c --command: line}, operands: touch command*}
concurrently hyperfine: {values: -n --names -w --warmup -r --runs, options: {--prepare: line}, handler: each_line}
tmux screen:
  values: -t -s -n -c -S -L
  handler: each_line
  commands: {kill-server: {does: system.change, with: {-L -S: nothing}}}  # Without a socket of its own, the person's.
xargs parallel:
  values: -I -J -n --max-args -P --max-procs -L -d --delimiter -s -E -a --arg-file -j --jobs
  operands: command*
  handler: xargs

# Their operands name files or topics, so `mypy deploy` deploys nothing.
mypy pyright pylint flake8 ruff bandit biome rubocop golangci-lint shellcheck yamllint hadolint tflint ansible-lint: {}
man: {options: {-P --pager: line}, hooks: MANPAGER PAGER}
tldr cloc tokei kustomize nm otool objdump: {}
sql-formatter sqlfmt sqlformat sqlfluff sqlglot pg_format: nothing
# What they end, delete or deploy is a process, a build, generated code or an emulator's.
xcrun: {commands: {devicectl: {handler: as_subcommand}}}
supervisorctl simctl stack hanami yalc awslocal cdklocal samlocal tflocal: {}
pm2 ember: {commands: {deploy: publish, env: {output: environment}}}
code: {commands: {tunnel: {does: publish, anywhere: {status kill: nothing}}}}

# Version managers. They print shell code for `eval`, or run a command with other tools on the path.
pyenv rbenv nodenv goenv jenv plenv phpenv tfenv swiftenv fnm nvm asdf volta: {output: setup, commands: {exec: {operands: command*}}}
direnv: {output: setup, commands: {exec: {operands: skip command*}}}
mise rtx: {output: setup, commands: {exec x: {handler: after_dashes}}}
ssh-agent zoxide starship dircolors opam keychain fzf atuin mcfly oh-my-posh thefuck luarocks docker-machine path_helper:
  {does: nothing, output: setup}
register-python-argcomplete lesspipe: {does: nothing, output: setup}
nix nix-shell devbox: {options: {--run: line}}
