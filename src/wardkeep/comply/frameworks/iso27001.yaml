title: ISO 27001
spellings: [iso-iec-27001, iso-27001-2022, "27001"]
instrument: ISO/IEC 27001:2022, Annex A
scope: For organisations with an information security management system. The system itself, in clauses 4 to 10, is outside.
controls:
  - clause: A.5.17
    asks: Passwords, keys and other means of signing in are handled with care.
    checked: number
    safeguards: [credentials, secrets-stay]
    beyond: how they are issued and changed, and what people are told about them.
  - clause: A.5.33
    asks: Records are kept safe from loss, destruction and falsification.
    checked: number
    safeguards: [no-mass-loss, reviewed-writes, logs-kept]
    beyond: retention periods, and changes that people or other programs make.
  - clause: A.8.2
    asks: Privileged rights are given and used sparingly.
    checked: number
    safeguards: [least-privilege, guard]
    beyond: the rights of people, and the review of those.
  - clause: A.8.7
    asks: There is protection against malware.
    checked: number
    safeguards: [hostile-code]
    beyond: the detection of malware, and training. `wardkeep scan` can vet a plugin.
  - clause: A.8.12
    asks: Sensitive information is kept from leaking.
    checked: number
    safeguards: [secrets-stay, personal-data-stays, injection-contained]
    beyond: other kinds of sensitive information, other channels, and what the client sends to the model's provider.
  - clause: A.8.15
    asks: Logs of activity are made, protected and analysed.
    checked: number
    safeguards: [record-protected]
    record: true
    beyond: activity other than agents' calls, and that anyone analyses it.
  - clause: A.8.32
    asks: Changes to systems follow a managed procedure.
    checked: number
    safeguards: [reviewed-changes]
    record: true
    beyond: planning, testing and the procedure itself.
  - clause: A.8.13
    asks: Backups are kept and tested.
    checked: number
    beyond: backups. `wardkeep undo` is not one.
