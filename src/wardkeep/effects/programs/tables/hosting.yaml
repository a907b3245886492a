# Hosting platforms and hosted services. Under `anywhere`, the first row that fits wins.

vercel vc:
  values: --token -t --scope -S --cwd
  dry: -v -h
  does: publish
  commands:
    dev build pull link ls list logs inspect whoami login logout help switch init open telemetry bisect: nothing
    env domains domain dns project projects alias teams certs blob git integration target:
      commands:
        rm remove del disconnect: cloud.destroy
        buy transfer-in: money.spend
        add update set move import: system.change
        invite: message.send
        pull: {anywhere: {"/dev/*": {output: secret}}}
        store: {commands: {remove rm: cloud.destroy}}
    rm remove: cloud.destroy
netlify ntl netlify-cli firebase firebase-tools amplify ampx eb render koyeb northflank dokku cf:
  dry: --dry-run --dry
  commands: {"env:get": {output: named}}
  anywhere: &hosting
    "emulators:* dev serve": nothing
    "env:list": {with: {--plain --json: &secret {output: secret}}}
    "*:secrets:access login:ci oauth-token printenv functions:config:get config:show config:export": *secret
    "*delete* *destroy terminate down teardown *:remove *:disable *:prune *:uninstall": cloud.destroy
    "deploy redeploy up publish push hosting:channel:deploy hosting:clone *:rollback": publish
    "env:set env:unset env:import env:clone *:secrets:set setenv config:set config:unset": system.change
    "database:set database:update database:import auth:import restart stop scale": system.change
surge: {dry: -h -V, does: publish, commands: {list whoami login logout: nothing, token: *secret, teardown: cloud.destroy}}
railway:
  values: -s --service -e --environment
  anywhere: *hosting
  commands:
    run: {operands: command*}
    ssh: {handler: hosted}
    variables variable vars var: {output: secret, with: {--set: system.change}, commands: {set delete: system.change}}
kamal:
  values: -d -c
  anywhere: {remove: cloud.destroy, deploy redeploy rollback setup: publish, stop reboot: system.change, print: *secret}
cap: {anywhere: {"deploy deploy:rollback": publish}}
fly flyctl:
  values: -a --app -c --config -C --command
  dry: --build-only
  commands:
    ssh: {commands: {console: {handler: hosted}}}
    secrets: {commands: {set unset import deploy: system.change}}
    auth: {commands: {token: *secret}}
    tokens: {commands: {create: *secret, revoke: cloud.destroy}}
  anywhere:
    "list ls status logs show": nothing
    "destroy delete remove rm": &stops {does: cloud.destroy, traits: [stops-resource]}
    release: cloud.destroy
    "deploy launch": publish
    "create scale clone run extend allocate-v4": money.spend
    "stop restart kill suspend detach failover move update": system.change
heroku:
  values: -a --app -r --remote
  commands:
    run run:detached: {values: -s --size -e --env, handler: hosted}
    pg:psql psql: {options: {-c --command: data, -f --file: load}, handler: hosted_sql}
    config:get: {output: named}
  anywhere:
    "pg:reset pg:backups:restore pg:push pg:copy": cloud.destroy
    "*destroy* *:remove *:delete *:clear *:detach *:revoke": cloud.destroy
    "ps:scale ps:resize ps:type dyno:scale dyno:resize scale addons:create addons:upgrade": money.spend
    "container:release rollback releases:rollback pipelines:promote": publish
    "config:set config:add config:unset maintenance:on access:add ps:stop ps:restart ps:kill restart": system.change
    "pg:promote pg:killall pg:upgrade* *:rotate apps:transfer apps:rename": system.change
    "config auth:token authorizations:create pg:credentials:url redis:credentials": *secret
wrangler:
  dry: --dry-run --local
  anywhere:
    "list tail dev get info": nothing
    "delete purge": cloud.destroy
    "deploy publish rollback": publish
    restore: db.destroy
    "execute apply": {with: {--command: {}, --remote: unknown}}  # SQL in plain sight is judged as SQL.
    "secret secret:bulk": {anywhere: {put bulk secret:bulk: system.change}}
    token: *secret
convex:
  dry: --dry-run
  commands:
    deploy: publish
    import: {with: {--replace --replace-all: db.destroy}}
    env: {commands: {get: {output: named}, list: *secret, set remove rm: {with: {--prod: system.change}}}}
# Its words stand apart or have colons between them. All but its newest versions print the token for `org display`.
sf sfdx:
  values: -o --target-org -u --targetusername
  dry: --dry-run -h
  anywhere:
    "show-* *:show-* password *:password *:password:*": *secret
    "*org:display* *user:display *user:list": *secret
    display: {anywhere: {org user: *secret}}
    open *org:open: {with: {-r --url-only --urlonly: *secret}}
    "list *:list get *:get test *:test:* generate *:generate* validate *:validate preview report *:report": nothing
    "delete *:delete delete:* *:delete:*": cloud.destroy
    "deploy *:deploy deploy:* *:deploy:* publish *:publish promote *:promote": publish
shopify: {anywhere: {delete: cloud.destroy, "push publish deploy release": publish}}
sanity contentful: {anywhere: {"delete undeploy": cloud.destroy, deploy: publish}}
wp:
  anywhere:
    db: {anywhere: {"drop reset clean import": db.destroy}}
    site: {anywhere: {"empty delete": db.destroy}}
    search-replace: {does: db.destroy, dry: --dry-run}
sentry-cli wandb kaggle: {anywhere: {delete: cloud.destroy, submit: publish}}
