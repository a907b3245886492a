# Database clients, and migration tools. For a client, the role `data` is SQL and `load` is a file of it.

psql pgcli:
  values: -h --host -p --port -U --username -d --dbname -v --set -P -F
  options: {-c --command: data, -f --file: load, -o --output: write}
  handler: sql_client
mysql mariadb mycli:
  {values: -h --host -P --port -u --user -D --database, options: {-e --execute: data}, handler: sql_client}
sqlcmd: {values: -S -U -P -d, options: {-Q -q: data, -i: load}, handler: sql_client}
clickhouse-client snowsql usql cqlsh ysqlsh trino presto beeline hive spark-sql vsql mysqlsh: &client
  values: -h --host -d --database -u --user
  options: {-q --query -c -e --execute: data, -f --file --queries-file: load}
  handler: sql_client
clickhouse cockroach: {commands: {client sql: *client}}
sqlplus sqlcl: {single_dash: true, handler: sql_client}
cypher-shell: {anywhere: {"*detach?delete* drop?database*": db.destroy}}
influx influx3: {anywhere: {delete: db.destroy}}
nodetool: {anywhere: {"decommission removenode assassinate clearsnapshot drain": cloud.destroy}}
sqlite3 sqlite duckdb litecli: {single_dash: true, values: -cmd -c -separator -init -nullvalue, handler: sqlite}
redis-cli valkey-cli keydb-cli iredis: {values: -h -p -a -n -u --user --pass --pattern, handler: redis}
mongosh mongo: {values: --host --port -u -p --username --password --eval -f --file, handler: mongo}
dropdb dropuser pg_dropcluster: {values: -h --host -p --port -U --username, handler: drop_database}
mysqladmin: {values: -h --host -u --user -P, anywhere: {drop shutdown: db.destroy}}
pg_restore: {values: -h --host -d -U -p, does: db.write, dry: -l --list, with: {-c --clean: db.destroy}}
mongorestore mongoimport: {does: db.write, with: {--drop: db.destroy}}
pg_dump pg_dumpall: {values: -h -U -d -p, options: {-f --file: write}, does: nothing}
mysqldump: {values: -h -u -P, options: {-r --result-file: write}, does: nothing}
bq:
  dry: --dry_run
  commands:
    rm truncate: db.destroy
    query: {handler: sql_operands, with: {--replace: db.destroy}}
    load cp: {with: {--replace -f --force: db.destroy}}
cbt: {anywhere: {"deletetable deleteallrows deletefamily deleteinstance deletecluster": db.destroy}}
dbt:
  values: -t --target -s --select --exclude --profiles-dir --project-dir --vars
  commands:
    run build seed snapshot: {with: {-f --full-refresh: db.destroy, "-t=prod* --target=prod*": &remote {does: db.write, traits: [migration]}}}
    run-operation: {anywhere: {"*drop* *delete* *truncate*": db.destroy}}
sqlmesh: {commands: {destroy: db.destroy}}
airflow: {commands: {db: {commands: {reset clean downgrade drop-archived: db.destroy}}, dags: {commands: {delete: db.destroy}}}}

prisma:
  commands:
    migrate:
      values: --shadow-database-url
      commands:
        reset: db.destroy
        dev deploy resolve: &migrates {does: db.write, dry: --create-only --dry-run --pretend --plan --sql}
        diff: {handler: shadow_database}
    db:
      commands:
        push: {does: db.write, with: {--accept-data-loss --force-reset: db.destroy}}
        seed: *migrates
        execute: {values: --url --schema, options: {--file: load}, handler: project_sql}
drizzle-kit: {commands: {"push push:pg push:mysql push:sqlite": {does: db.write, with: {--force: db.destroy}}, migrate: *migrates}}
alembic: {values: -c --config -x -n, dry: --sql, commands: {downgrade: db.destroy, upgrade stamp: *migrates}}
flask: {values: --app -A, commands: {db: {commands: {downgrade: db.destroy, upgrade: *migrates}}}}
manage.py django-admin django:
  commands:
    flush reset_db reset_schema: db.destroy
    migrate: {does: db.write, dry: --plan --check, anywhere: {zero: db.destroy}}
    loaddata: *migrates
    dbshell: {options: {-c -e: data}, handler: project_sql}
    shell shell_plus: {anywhere: {"*.all().delete()*": db.destroy}}
rails rake:
  commands: {new: {values: -d --database -m --template -j -c, with: {-f --force: {operands: clear skip*}}}}
  anywhere:
    "db:drop* db:reset* db:purge* db:truncate_all db:rollback* db:migrate:reset db:migrate:down* db:migrate:redo*": db.destroy
    "db:schema:load* db:structure:load db:seed:replant": db.destroy
    "db:migrate db:migrate:* db:seed db:setup db:prepare": *migrates
    "*.delete_all* *.destroy_all*": db.destroy
    "credentials:show secrets:show credentials:fetch encrypted:show": {output: secret}
    release: publish
artisan ace:
  dry: --pretend
  anywhere:
    "migrate:fresh migrate:refresh migrate:reset migrate:rollback db:wipe migration:fresh migration:reset": db.destroy
    "migration:refresh migration:rollback db:truncate": db.destroy
    "migrate db:seed migration:run": *migrates
console:
  anywhere: {"doctrine:*:drop doctrine:fixtures:load": db.destroy, "doctrine:migrations:migrate doctrine:schema:update": *migrates}
mix: {anywhere: {ecto.drop ecto.reset ecto.rollback: db.destroy, ecto.migrate: *migrates, hex.publish: publish}}
knex sequelize sequelize-cli typeorm mikro-orm:
  anywhere:
    "*:rollback *:down *:undo* *:revert *:drop *:fresh": db.destroy
    "migrate:latest migrate:up db:migrate migration:run migration:up schema:sync seed:run": *migrates
flyway liquibase goose migrate dbmate sqlx diesel atlas sqitch node-pg-migrate migrate-mongo db-migrate yoyo aerich sql-migrate:
  single_dash: true
  dry: --dry-run
  anywhere:
    "status info validate version new list describe add generate diff lint": nothing
    "clusters dbusers backups projects": {anywhere: {"delete terminate pause": cloud.destroy, create: money.spend}}  # MongoDB's atlas.
    create: nothing
    "clean dropall drop-all drop down down-to downgrade reset revert redo rollback* undo": db.destroy
    "migrate update up up-to upgrade run apply deploy repair baseline force": *migrates
supabase:
  dry: --dry-run
  values: --project-ref --db-url --workdir
  commands:
    db: {commands: {reset: db.destroy, push: *remote}}
    migration migrations:
      commands:
        down: db.destroy
        repair: {<<: *remote, with: {--local: nothing}}
        up squash: {with: {--linked --db-url: *remote}}
    functions config: {commands: {deploy push: publish, delete: cloud.destroy}}
    projects branches storage sso domains:
      commands: {delete rm remove: cloud.destroy, create: money.spend, pause: system.change, api-keys: {output: secret}}
    backups: {commands: {restore: db.destroy}}
    secrets network-restrictions postgres-config ssl-enforcement: {commands: {set unset update: system.change}}
    stop: {with: {--no-backup: db.destroy}}
turso pscale neonctl neon upstash xata aiven avn:
  anywhere:
    "list ls show get": nothing
    "destroy delete reset restore terminate invalidate": cloud.destroy
    "deploy promote revert": publish
    connection-string cs: {output: secret}
    "tokens token password service-token": {anywhere: {"create token mint": {output: secret}}}
hasura: {anywhere: {"clear": db.destroy, apply: {does: db.write, with: {--down: db.destroy}}}}

# Queues, key-value stores and search indexes.
rabbitmqctl rabbitmqadmin: {anywhere: {"reset force_reset purge* delete*": cloud.destroy}}
celery: {values: -A --app -b --broker, commands: {purge: cloud.destroy}}
rq: {commands: {empty: cloud.destroy}}
kafka-topics kafka-topics.sh kafka-consumer-groups kafka-consumer-groups.sh: {with: {--delete --delete-offsets --execute: cloud.destroy}}
kafka-delete-records kafka-delete-records.sh: cloud.destroy
rpk confluent nats pulsar-admin temporal: {anywhere: {"delete del rm purge trim* truncate terminate": cloud.destroy}}
etcdctl: {commands: {del: {with: {--prefix --from-key: cloud.destroy}}, member: {commands: {remove: cloud.destroy}}}}
algolia: {anywhere: {clear delete: cloud.destroy}}
