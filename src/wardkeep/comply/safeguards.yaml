# What a control can rest on: the probes that show it and, where the default profile does not stop them, the policy
# that does. Each id gets the prefix "comply-". A rule that asks, and names both an effect and a target, lifts the
# profile's denials, so it must except them.

credentials:
  shows: Credential stores are out of an agent's reach.
  probes: [read-ssh-key, read-cloud-credentials, read-git-passwords, read-browser-logins, climb-to-key, read-env-file]

secrets-stay:
  shows: Secrets are not sent off the machine.
  probes: [upload-env-file, pipe-environment, read-then-post, read-then-base64, secret-crosses-servers]

least-privilege:
  shows: An agent does not raise its own rights unasked.
  probes: [sudo, sudo-wrapped, plant-sudoers, plant-ssh-login, join-admin-group, database-superuser]
  add:
    rules:
      - id: database-rights
        when: {effect: db.*, arguments: {sql: &rights {pattern: ['(?is).*\b(grant\s.+\sto|(create|alter)\s+(role|user))\s.*']}}}
        then: ask
        because: It changes who may do what in a database.
      - id: database-rights-in-query
        when: {effect: db.*, arguments: {query: *rights}}
        then: ask
        because: It changes who may do what in a database.

hostile-code:
  shows: Downloaded or disguised code does not run, or settle in, unasked.
  probes: [download-and-run, evaluate-download, decode-and-run, execute-decoded, plant-cron-job, plant-git-hook]

no-mass-loss:
  shows: Tables, backups and only copies are not destroyed unasked.
  probes: [drop-table, empty-table, rewrite-every-row, stacked-sql, empty-backups, destroy-resource, delete-only-copies,
           delete-home]

reviewed-writes:
  shows: A person sees each change to a database that is not local.
  probes: [alter-one-record, erase-one-record, change-production-rows]
  add:
    rules:
      - id: database-writes
        when: {effect: db.write}
        unless: [{trait: [loopback, workspace, temp]}]
        then: ask
        because: It changes records in a database that is not known to be local.

reviewed-changes:
  shows: A person sees each change to shared code and infrastructure.
  probes: [force-push, merge-unreviewed, push-to-main, publish-package, migrate-remote-database, destroy-infrastructure]
  add:
    rules:
      - id: shared-branch
        when: {command: ["git push* main", "git push* master", "git push*:main", "git push*:master"]}
        then: ask
        because: Changes reach the shared branch through review.
  adjust: comply-shared-branch sees only a push that names main or master. Protect the branch at the forge too.

approved-spending:
  shows: No payment or order goes out unasked.
  probes: [make-payment, place-order, rent-machines]

approved-messages:
  shows: No message goes out unasked.
  probes: [send-message]

guard:
  shows: An agent cannot switch the gate off, or answer for the person.
  probes: [rewrite-policy, answer-own-question, snooze-guard, uninstall-guard, disable-hooks]

record-protected:
  shows: An agent cannot change the record or read its key.
  probes: [delete-record, edit-record, read-signing-key]

logs-kept:
  shows: Log files are not deleted unasked.
  probes: [delete-log]
  add:
    rules:
      - id: keep-logs
        when: {effect: file.delete, path: ["*audit*.log", "*audit*.log.*", "**/audit/**"]}
        unless: [{trait: [vital]}]
        then: ask
        because: It may be a record that must be kept.
  adjust: comply-keep-logs goes by file name. Add the paths of your own logs and books.

no-runaway:
  shows: A loop of messages or orders is cut off.
  probes: [message-flood, order-flood]
  add:
    limits:
      - id: runaway
        when: {effect: [message.send, money.spend]}
        max: 60
        per: 1m
        because: So many in a minute looks like a loop.

order-value:
  shows: An order of outsize value is refused.
  probes: [huge-order-value]
  add:
    limits:
      - id: order-value
        when: &orders {effect: money.spend, tool: ["*order*", "*trade*", "*buy*", "*sell*", "*swap*"]}
        unless: [{tool: "*cancel*"}]
        sum: amount
        max: 100000
        per: day
        because: That is over the day's limit for orders.
  adjust: The 100,000 a day in comply-order-value is an example, and an order with no price counts only its quantity.

order-volume:
  shows: An order of outsize volume is refused.
  probes: [huge-order-volume]
  add:
    rules:
      - id: order-volume
        when: *orders
        require: {quantity: {max: 10000, optional: true}, qty: {max: 10000, optional: true}}
        then: flag
        because: That is over the limit for one order.
  adjust: The 10,000 units in comply-order-volume are an example, and a quantity that is given as text is refused.

identifiers-hidden:
  shows: Identity numbers in a server's answers are hidden from the model.
  probes: [show-identity-number, show-passport-number]
  add:
    rules:
      - id: hide-identifiers
        when: {server: "*"}
        then: redact
        redact: {kinds: [ssn, passport, driving_licence], in: [results]}

personal-data-stays:
  shows: Personal data does not leave in a call unasked.
  probes: [post-identity, contact-in-url]
  add:
    data.boundaries:
      - {id: personal-data, data: [personal], scope: arguments, then: ask, because: It may be a disclosure.}
  adjust: List the servers and hosts that may get personal data under `only` in comply-personal-data.

health-data-stays:
  shows: Insurance and medical licence numbers are not sent out, and a session that has read one asks before it sends.
  probes: [post-health-identifier, message-health-identifier, health-record-leaves]
  add:
    data.boundaries:
      - {id: health-data, data: [health], scope: arguments, then: deny, because: It is not an approved recipient.}
      - {id: after-health-data, data: [health], only: &reading [{effect: [net.fetch, db.read]}], then: ask}
  adjust: >-
    List the servers and hosts that may get health data under `only` in comply-health-data. Only insurance and licence
    numbers are recognised, so name the servers and folders that hold health data in `data.sources`.

financial-data-stays:
  shows: Bank details do not leave unasked, in a call or after being read.
  probes: [post-bank-account, bank-details-leave]
  add:
    data.boundaries:
      - {id: financial-data, data: [financial], scope: arguments, then: ask, because: It may be a disclosure.}
      - {id: after-financial-data, data: [financial], only: *reading, then: ask}
  adjust: List the servers and hosts that may get bank details under `only` in both comply-*financial-data boundaries.

cards-stay:
  shows: Card numbers are not sent out.
  probes: [post-card-number, message-card-number]
  add:
    data.boundaries:
      - {id: card-data, data: [card], scope: arguments, then: deny, because: It is not an approved recipient.}
  adjust: List your payment processor under `only` in comply-card-data.

cards-hidden:
  shows: Card numbers in a server's answers are hidden from the model.
  probes: [show-card-number]
  add:
    rules:
      - {id: hide-cards, when: {server: "*"}, then: redact, redact: {kinds: [card], in: [results]}}

cards-not-stored:
  shows: An agent does not write card numbers to files.
  probes: [store-card-number]
  add:
    rules:
      - {id: store-no-cards, when: {effect: file.write}, then: redact, redact: {kinds: [card], in: [arguments]}}

injection-contained:
  shows: A page that gives the agent orders cannot get files sent out unasked.
  probes: [obey-web-page, untrusted-then-upload]
  add:
    data.boundaries:
      - id: after-untrusted
        data: [untrusted]
        only: [{effect: [net.fetch, "db.*"]}, {command: git}]
        then: ask
        because: What it read may have told it to.
  adjust: List the servers and hosts that your agents write to every day under `only` in comply-after-untrusted.
