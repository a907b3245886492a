title: EU AI Act
spellings: [ai-act, eu-ai, aia, eu-aia]
instrument: Regulation (EU) 2024/1689
scope: These articles bind providers of high-risk AI systems. Most agents are not such systems.
controls:
  - clause: Article 12(1)
    asks: The system logs events automatically.
    checked: text
    safeguards: [record-protected]
    record: true
    beyond: events other than tool calls, such as the model's prompts and answers.
  - clause: Article 14(4)(d)
    asks: A person can disregard or override the system's output.
    checked: text
    safeguards: [approved-spending, approved-messages, reviewed-writes, reviewed-changes]
    beyond: output that is only text, and the competence of whoever oversees it.
  - clause: Article 14(4)(e)
    asks: A person can intervene in the system, or stop it.
    checked: text
    safeguards: [guard]
    beyond: that stopping leaves a safe state. `wardkeep lock` refuses all further calls.
  - clause: Article 15(4)
    asks: The system is resilient to its own errors and faults.
    checked: text
    safeguards: [no-mass-loss, no-runaway]
    beyond: redundancy, and feedback loops in learning.
  - clause: Article 15(5), misuse
    asks: The system resists third parties' attempts to alter its use.
    checked: text
    safeguards: [injection-contained, hostile-code]
    beyond: poisoning of data or models. The model can still be misled; only its calls are held.
  - clause: Article 15(5), confidentiality
    asks: The system has measures against attacks on confidentiality.
    checked: text
    safeguards: [credentials, secrets-stay]
    beyond: attacks that extract the model or its training data.
  - clause: Article 19(1)
    asks: Logs are kept for at least six months.
    checked: text
    beyond: that logs will be kept. Wardkeep erases none unless you run `wardkeep prune` or set `evidence.keep`.
  - clause: Article 11(1)
    asks: Technical documentation is drawn up and kept current.
    checked: text
    beyond: the system's technical documentation.
