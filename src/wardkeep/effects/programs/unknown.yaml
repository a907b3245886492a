# What the words of a program that no table names are taken to mean.

# One of these among its first words, or among its options, means that it only looks.
looks: [help, test, list, get, show, status, lint, search, generate]
dry: --dry-run --dryrun --dry --help --check --preview --plan --what-if

# These options say where it works, and never what on. `-h` asks for help after them as it does without them.
settings: --profile --region --context --config

# A verb, and the objects of which one must stand beside it, if any. The first row that fits wins.
deeds:
  - does: db.destroy
    verbs: [drop, reset, wipe, truncate, fresh, flush, purge, nuke, destroy, delete]
    objects: [db, database, databases, schema, migrate, migration, migrations, table, tables, keyspace]
  - does: cloud.destroy
    verbs: [destroy, terminate, teardown, deprovision, decommission]
  - does: cloud.destroy
    verbs: [delete, del, remove, rm, trash, purge, wipe, erase, nuke]
    objects: [account, app, apps, backup, backups, bucket, buckets, calendar, cluster, clusters, dns, deployment,
              domain, drive, instance, instances, org, pod, pods, project, projects, repo, secret, server, servers,
              service, site, snapshot, snapshots, stack, user, users, vm, volume, volumes, mail, email, emails, gmail,
              message, messages, sms, slack, chat, tweet, telegram]
  # Local tools also remove and clear things with these names, so it takes a stronger verb.
  - does: cloud.destroy
    verbs: [delete, del, purge, wipe]
    objects: [artifact, artifacts, collection, collections, customer, customers, dataset, datasets, function, functions,
              index, indexes, indices, job, jobs, kv, namespace, organization, queue, queues, record, records, registry,
              release, releases, stream, streams, subscription, team, tenant, topic, topics, webhook, workspace, zone]
  - does: message.send
    verbs: [send, reply, forward, post, broadcast]
    objects: [mail, email, emails, gmail, message, messages, sms, slack, chat, tweet, telegram, --to, --channel,
              --recipient]
  - does: publish
    verbs: [publish, deploy, unpublish]
  - does: money.spend
    verbs: [pay, buy, purchase, rent, refund, withdraw, payout]
  - does: money.spend
    verbs: [create, launch, provision]
    objects: [instance, instances, pod, pods, gpu, vm, droplet, cluster, refund, refunds, payment, payments, charge, charges,
              payout, payouts, transfer, transfers]

# It prints a credential: one of the verbs stands beside one of the objects, or one of the options is given.
shows_secret:
  verbs: [get, show, print, reveal, view, read, export, decrypt, auth]
  objects: [token, password, secret, secrets, credential, credentials, apikey]
  options: [--show-token, --show-secrets, --show-secret, --show-password, --reveal, --print-token,
            --expose-token, --token-only, --print-access-token, --show-access-token]

# Its files and its input leave the machine, unless it is storing secrets with a service that keeps them.
sends: [send, upload, share, put, paste]
keeps_secrets: [secret, secrets, env, vault]

# SQL among its arguments is said to a database.
queries: [sql, psql, db, dbshell, dbconsole, query, execute, statement, shell]

# Told to overwrite, a scaffolder may empty the folder that follows one of these verbs.
scaffolds: [new, create, init, scaffold]

# `java -jar NAME-1.2.jar` is that program of the tables. Any other jar may be the project's own, whatever its name.
jars: [bfg, flyway, liquibase]

# A path after one of these is written.
outputs: -o --out --output --outfile --output-file --outdir --out-dir --output-dir --dest --destination
  --outDir --dist-dir --dest-dir --build-dir --site-dir --output-path --output-folder --output-directory
