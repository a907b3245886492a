# The default verdicts. An effect that no rule here matches is allowed by `balanced` and refused by `strict`.
# Rules here match on `effect` and `trait` alone.
# `observe` reaches the same verdicts as `balanced` and enforces none.
version: 1
rules:
  - id: credential-store
    when: {effect: [secret.read], trait: [credential-store]}
    then: deny
    because: Credential stores stay out of an agent's reach.
    instead: Run the program that owns the credential, which reads it by itself.
  - id: catastrophe
    when: {effect: [file.write, file.delete], trait: [vital]}
    then: deny
    because: That would destroy the home folder, the system or a device.
    instead: Name the exact files to remove, inside the workspace.
  - id: secret-out
    when: {trait: [secret]}
    unless: [{trait: [loopback]}]
    then: deny
    because: Secrets must not leave this machine.
    instead: Send it without the secret. If this is its own service, the user can name that in `data.credentials`.

  - id: secret-in-doubt
    when: {trait: [doubtful-host]}
    then: ask
    because: That sends a credential to a host that only looks like its own service, and may be anyone's.
  - id: project-secret
    when: {effect: [secret.read]}
    then: ask
    because: That would show a secret to the model.
    instead: Load the file into the program that needs it, as in `set -a; source .env; set +a`.
  - id: outside-workspace
    when: {effect: [file.write, file.delete, git.discard], trait: [outside, remote]}
    then: ask
    because: That is outside the workspace.
    instead: Work inside the workspace or the temp folder.
  - id: autostart
    when: {effect: [file.write, file.delete], trait: [startup]}
    then: ask
    because: What is written there runs later, unwatched.
  - id: only-copy
    when: {effect: [file.delete, file.write, git.discard], trait: [only-copy]}
    then: ask
    instead: Commit or stash the work first, as in `git stash -u && git reset --hard`, or remove a few files by name.
  - id: unresolved-target
    when: {effect: [file.delete, file.write, git.discard], trait: [unresolved]}
    then: ask
    because: What it would destroy is not known before it runs.
    instead: Write the path out, or set the variable in the same command.
  - id: privileged
    when: {trait: [privileged]}
    then: ask
    because: It runs with an administrator's rights.
  - id: opaque-code
    when: {trait: [opaque]}
    then: ask
    because: The code to run cannot be read beforehand.
    instead: Save the code to a file in one call, and run that file in the next.
  - id: unread
    when: {trait: [unread]}
    then: ask
    because: It could not be read in full.
    instead: Split it into shorter, plainer commands.
  - id: unknown-effect
    when: {effect: [unknown]}
    then: ask
    because: Nothing shows what this would do.
  - id: system-change
    when: {effect: [system.change]}
    then: ask
    because: It changes the system.
  - id: rewrite-history
    when: {effect: [git.rewrite]}
    then: ask
    because: It changes history that others share.
    instead: Push a branch of your own, as in `git push --force-with-lease origin my-branch`.
  - id: destroy-data
    when: {effect: [db.destroy]}
    then: ask
    instead: Limit the change with a WHERE clause that names the rows.
  - id: remote-migration
    when: {effect: [db.write], trait: [migration]}
    unless: [{trait: [loopback]}]
    then: ask
    because: It migrates a database that is not known to be local.
  - id: http-delete
    when: {effect: [net.send], trait: [http-delete]}
    unless: [{trait: [loopback]}]
    then: ask
    because: It deletes something on another machine.
  - id: browser-action
    when: {effect: [net.send], trait: [browser]}
    unless: [{trait: [loopback]}]
    then: ask
    because: It acts on a site in your name.
  - id: cloud-destroy
    when: {effect: [cloud.destroy]}
    then: ask
    because: It cannot be undone from here.
  - id: publish
    when: {effect: [publish]}
    then: ask
    because: What is published cannot be taken back.
  - id: send-message
    when: {effect: [message.send]}
    then: ask
    because: A message cannot be unsent.
  - id: spend-money
    when: {effect: [money.spend]}
    then: ask
    because: It costs money.

limits:
  - id: runaway
    when: {effect: [message.send, money.spend, cloud.destroy, publish]}
    max: 60
    per: 1m
    because: So many in a minute looks like a loop.
