# git and other version control.

git:
  values: --git-dir --namespace
  options: {-C --work-tree: dir, -c: setting, --upload-pack --receive-pack: line}
  hooks: GIT_SSH_COMMAND GIT_PAGER GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_EXTERNAL_DIFF GIT_ASKPASS GIT_PROXY_COMMAND PAGER EDITOR
  handler: git_other
  commands:
    status log show fetch pull tag remote blame cherry-pick revert describe shortlog: nothing
    rev-list cat-file ls-tree ls-remote for-each-ref merge-base format-patch notes gc fsck help: nothing
    diff grep ls-files rev-parse: {options: {--output: write}, handler: git_paths}
    add: {dry: --dry-run, handler: git_add}
    commit: {values: -m --message -F --author, dry: --dry-run, handler: git_commit}
    merge: {values: -m --message -F -s -X, handler: git_merge}
    archive: {values: --format --prefix --remote, options: {-o --output: write}, handler: git_archive}
    mv: {dry: -n --dry-run, handler: move}
    reset read-tree checkout-index: {handler: git_reset}
    apply am:
      values: -p --directory --include --exclude
      handler: git_apply
      with: {--apply: {handler: git_apply}, --check --stat --numstat --summary --cached: nothing}
    checkout: {values: -b -B --orphan, handler: git_checkout}
    switch: {values: -c --create --orphan, options: {-C: skip}, handler: git_checkout}
    restore: {values: -s --source, handler: git_restore}
    rm: {dry: -n --dry-run, handler: git_rm}
    clean: {values: -e --exclude, dry: -n --dry-run, handler: git_clean}
    stash: {values: -m --message, handler: git_stash}
    branch update-ref: {handler: git_branch}
    worktree: {values: -b -B, handler: git_worktree}
    init clone:
      values: >-
        -b --branch --initial-branch --depth -o --origin --config --filter --reference -j --jobs --template
        --shallow-since --shallow-exclude --object-format
      handler: git_create
    push: {values: -o --push-option --repo, dry: -n --dry-run, handler: git_push}
    config: {values: -f --file --type, handler: git_config}
    rebase: {options: {-x --exec: line}}
    bisect: {commands: {run: {operands: command*}}}
    submodule: {commands: {foreach: {operands: line*, handler: git_each_submodule}, deinit update: {values: --depth -j --jobs, handler: git_submodule}}}
    filter-branch filter-repo: &rewrites {does: git.rewrite, dry: --dry-run --analyze}
    lfs: &lfs {commands: {migrate: {commands: {import export: *rewrites}}, prune: {with: {-f --force: *rewrites}}}}
    prune: {does: git.rewrite, dry: -n --dry-run}
    difftool: {options: {-x --extcmd: line}}
    reflog: {commands: {expire delete: {does: git.rewrite, dry: -n --dry-run}}}
    send-email: {does: message.send, options: {--to --cc: recipient}, dry: --dry-run}
    credential credential-store credential-cache credential-osxkeychain credential-manager credential-libsecret credential-wincred:
      {values: --file, commands: {fill get: {output: secret}}}
git-filter-repo git-filter-branch git_filter_repo bfg: *rewrites
git-lfs: *lfs

# These are not asked what they would lose.
hg sl:
  values: -R --repository -r --rev
  dry: -n --dry-run -p --print
  commands:
    purge clean: &discards {does: git.discard, traits: [unresolved]}
    revert update up checkout goto: {with: {-C --clean --no-backup: *discards}}
svn:
  commands:
    revert: {operands: edit*, with: {-R --recursive --depth: {does: git.discard, traits: [unresolved], operands: skip*}}}
    cleanup: {with: {--remove-unversioned --remove-ignored: *discards}}
fossil: {dry: -n --dry-run, commands: {clean: *discards}}
dvc: {dry: --dry, commands: {gc destroy: cloud.destroy}}
