# Wardkeep's own command, as a program's table. All but the commands that only read are refused.
wardkeep:
  values: --home
  does: guard
  dry: --help -h --version
  commands:
    check log sessions report replay verify anchor backtest route probe help: nothing
    redact: {values: --kinds, options: {--skill: touch}, operands: read*, does: nothing}
    status: {does: nothing, with: {--forget: guard}}
    scan: {handler: scan, values: --against, options: {--out -o --save-baseline: write}, does: nothing, with: {--connect: guard}}
    doctor comply: {options: {--report: write}, does: nothing, with: {--fix: guard}}
    changes: {does: nothing, with: {--diff: guard}}  # A diff could show what a rule keeps from the agent.
    run: {operands: command*, does: nothing}
    # Every option that takes a value is listed, or --dry-run could be passed off as that value.
    undo: {handler: undo, values: --session, dry: --dry-run}
    init uninstall rewind: {does: guard, values: --client --profile --session --turn --before --to, dry: --dry-run}
    configure: {does: guard, with: {--connect: guard, --dry-run: nothing}}
    approvals: {does: guard, commands: {list: nothing}}
    grants: {does: nothing, commands: {revoke: guard}}
    policy: {does: guard, commands: {check show schema diff: nothing}}
