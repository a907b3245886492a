title: SOC 2
spellings: [soc-2, soc-ii, trust-services-criteria]
instrument: The AICPA's Trust Services Criteria of 2017, the common criteria
scope: For service organisations. Only an auditor can issue a report; for one that covers a period, add --since.
controls:
  - clause: CC6.1
    asks: Logical access to protected information is restricted, and credentials are guarded.
    checked: number
    safeguards: [credentials, guard]
    beyond: how people sign in, the inventory of assets, and encryption.
  - clause: CC6.3
    asks: Rights follow roles, and are no wider than the work needs.
    checked: number
    safeguards: [least-privilege]
    beyond: how roles are granted, reviewed and withdrawn, and any segregation of duties.
  - clause: CC6.7
    asks: Information leaves only by approved ways, and is protected as it does.
    checked: number
    safeguards: [secrets-stay, personal-data-stays]
    beyond: encryption in transit, removable media, and what the client sends to the model's provider.
  - clause: CC6.8
    asks: Unapproved or malicious software is kept out, or found and dealt with.
    checked: number
    safeguards: [hostile-code]
    beyond: software that people install, and the detection of malware. `wardkeep scan` can vet a plugin.
  - clause: CC7.2
    asks: Systems are watched for signs of attack and error.
    checked: number
    safeguards: [record-protected, no-runaway]
    record: true
    beyond: activity other than agents' calls, and that anyone looks into what is recorded.
  - clause: CC8.1
    asks: Changes to systems and data are approved and documented before they are made.
    checked: number
    safeguards: [reviewed-changes, reviewed-writes]
    record: true
    beyond: design and testing, and that whoever answers a question has the authority.
  - clause: CC7.4
    asks: Security incidents are handled by a defined programme.
    checked: number
    beyond: that programme. `wardkeep lock` and `wardkeep replay` can serve it.
  - clause: CC9.2
    asks: The risks that vendors and partners bring are assessed and managed.
    checked: number
    beyond: the assessment of vendors, the model's provider among them.
