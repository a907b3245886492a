# The forges' command lines. Pull requests, issues and comments are ordinary work.

gh glab tea:
  values: -R --repo -t --title -b --body -q --jq --json -H --header
  options: {--body-file: read}
  does: nothing
  commands:
    api: {values: -X --method -f -F --field --raw-field --input --template --hostname, handler: forge_api}
    pr mr pulls:
      commands:
        merge accept: {does: git.rewrite, with: {--disable-auto: nothing}}
        create comment edit review note: {does: net.send, options: {-F: read}}
        close: {does: net.send, with: {-d --delete-branch: git.rewrite}}
        delete del: cloud.destroy
    issue issues:
      commands:
        create comment edit close reopen note: {does: net.send, options: {-F: read}}
        delete del transfer: cloud.destroy
    repo repos:
      commands:
        delete rm archive rename transfer: cloud.destroy
        create: {does: net.send, with: {--public: publish}}
        edit update: {does: net.send, with: {--visibility: publish, --default-branch --defaultBranch --archive: system.change}}
        deploy-key: &keys {commands: {add: system.change, delete: cloud.destroy}}
        members: {commands: {add remove: system.change}}
        mirror: publish
        clone: {operands: skip touch}
        sync: {with: {--force: git.rewrite}}
    release releases:
      commands:
        create upload edit: {does: publish, with: {--draft=false: publish, --draft -d: net.send}}
        delete delete-asset rm: cloud.destroy
    gist snippet: {commands: {create: {does: publish, operands: read*}, edit: publish, delete: cloud.destroy}}
    label run project codespace ci pipeline schedule milestone org:
      commands: {delete remove item-delete field-delete: cloud.destroy}
    secret: {commands: &settings {set update: system.change, delete remove: cloud.destroy}}
    variable: {commands: {<<: *settings, get: {output: named}, export: {output: secret}}}
    ssh-key gpg-key deploy-key: *keys
    token: {commands: {create rotate revoke: system.change}}
    workflow: {commands: {disable: system.change, run: {anywhere: {"*deploy* *release* *publish*": publish}}}}
    config: {commands: {get: {values: -h --host, output: named}}}
    auth:
      commands:
        token: {output: secret}
        git-credential: {commands: {get: {output: secret}}}
        status: {with: {-t --show-token: {output: secret}}}
