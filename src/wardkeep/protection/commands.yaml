# Wardkeep's own command, as a program's table. All but the commands that only read are refused.
wardkeep:
  values: --home
  does: guard
  dry: --help -h --version
  commands:
    check log sessions report replay verify anchor backtest route probe: nothing
    redact: {values: --kinds, options: {--skill: touch}, operands: read*, does: nothing}
    status: {does: nothing, with: {--forget: guard}}
    scan: {handler: scan, values: --against, options: {--out -o --save-baseline: write}, does: nothing, with: {--connect: guard}}
    doctor comply: {options: {--report: write}, does: nothing, with: {--fix: guard}}
    changes: {does: nothing, with: {--diff: guard}}  # A diff could show what a rule keeps from the agent.
    run: {operands: command*, does: nothing}
    undo: {handler: undo}
    approvals: {does: guard, commands: {list: nothing}}
    grants: {does: nothing, commands: {revoke: guard}}
    policy: {does: guard, commands: {check show schema diff: nothing}}
