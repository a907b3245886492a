title: HIPAA
spellings: [hipaa-security, hipaa-security-rule]
instrument: 45 CFR Part 164, the Security and Privacy Rules
scope: For covered entities and their business associates.
controls:
  - clause: 45 CFR 164.312(a)(1)
    asks: Only people and programs with the right may get at systems that hold health information.
    checked: text
    safeguards: [credentials, least-privilege]
    beyond: who has been granted access, and the access controls of the systems themselves.
  - clause: 45 CFR 164.312(b)
    asks: Activity in systems that hold health information is recorded and can be examined.
    checked: text
    safeguards: [record-protected]
    record: true
    beyond: activity other than agents' calls, and that anyone examines it.
  - clause: 45 CFR 164.312(c)(1)
    asks: Health information is protected from being improperly changed or destroyed.
    checked: text
    safeguards: [no-mass-loss, reviewed-writes]
    beyond: changes that people or other programs make.
  - clause: 45 CFR 164.312(e)(1)
    asks: Health information sent over a network is guarded against unauthorised access.
    checked: quotation
    safeguards: [health-data-stays]
    beyond: >-
      health information with no insurance or licence number in it, such as a record number with a diagnosis, unless it
      comes from a source that `data.sources` names; encryption in transit; what the client sends to the model's provider.
  - clause: 45 CFR 164.502(b)(1)
    asks: Uses and disclosures are kept to the minimum that their purpose needs.
    checked: quotation
    safeguards: [identifiers-hidden]
    beyond: what each purpose needs, and the results of clients' built-in tools.
  - clause: 45 CFR 164.308(a)(5)(ii)(B)
    asks: There are procedures against malicious software.
    checked: quotation
    safeguards: [hostile-code]
    beyond: the detection and reporting of malware, and training.
  - clause: 45 CFR 164.308(a)(5)(ii)(D)
    asks: There are procedures to keep passwords safe.
    checked: quotation
    safeguards: [credentials, secrets-stay]
    beyond: how passwords are made and changed, and training.
  - clause: 45 CFR 164.308(a)(1)(ii)(A)
    asks: The risks to health information are assessed accurately and thoroughly.
    checked: text
    beyond: a risk analysis, which people must make. `wardkeep scan` can inform it.
