# Mail, chat and money. Under `anywhere`, the first row that fits wins.

mail mailx s-nail: &mail
  values: -s -r -S -F -e
  options: {-a -A --attach: read, -c -b: recipient}
  dry: -V -H
  operands: recipient*
  does: message.send
mutt neomutt: {<<: *mail, values: -s -F -e -H, dry: -v}
sendmail msmtp ssmtp esmtp: {values: -f -F -a, dry: -bp -P --pretend --serverinfo, operands: recipient*, does: message.send}
swaks sendemail mailsend mailsend-go: {options: {--to -t: recipient, --attach: read}, dry: --dump, does: message.send}
postsuper: {with: {-d: cloud.destroy}}
himalaya gog gam gws m365:
  dry: --dry-run
  anywhere:
    "list search get read print show info": nothing
    "send +send sendemail reply forward": message.send
    "delete batchdelete trash emptytrash purge expunge remove wipe": cloud.destroy
    "share suspend": system.change
slack signal-cli wacli imsg ntfy toot tdl xurl:
  anywhere: {"send post reply dm publish pub chat.postmessage": message.send, "delete chat.delete": cloud.destroy}
slackcat telegram-send apprise discord.sh matrix-commander: {does: message.send, dry: -h --dry-run --configure --noop}
twilio:
  anywhere:
    "*:list *:fetch profiles:* plugins:*": nothing
    "*:remove": cloud.destroy
    "*phone-numbers*:create *:buy:*": money.spend
    "*:deploy": publish
    "*:create *:send": message.send

# The client's row adds the options that would turn the guard off.
openclaw:
  dry: --dry-run
  commands:
    reset uninstall: cloud.destroy
    message:
      anywhere:
        "read search list reactions pins permissions info": nothing
        "delete kick ban": cloud.destroy
        "*": message.send
    agent: {with: {--deliver: message.send}}
    cron: {commands: {add create edit: {does: file.write, traits: [startup]}, rm remove delete: cloud.destroy}}
    agents channels sessions devices nodes: {commands: {delete remove cleanup clear revoke logout: cloud.destroy}}

stripe:
  values: --api-key -d --data -p --project-name
  commands:
    config: {with: {--list: {output: secret}}}
  anywhere:
    "list list_* retrieve get search listen logs login trigger": nothing
    "delete cancel void_invoice detach reject": cloud.destroy
    "send_invoice": message.send
    "create post update capture pay confirm finalize_invoice reverse resume": money.spend
cast:
  commands:
    send publish: money.spend
    wallet: {commands: {private-key decrypt-keystore: {output: secret}}}
forge: {commands: {script create: {with: {--broadcast: money.spend}}}}
solana spl-token: {anywhere: {"transfer pay deploy burn withdraw-* delegate-stake close": money.spend}}
bitcoin-cli litecoin-cli lncli lightning-cli electrum:
  single_dash: true
  dry: -regtest -testnet -signet
  anywhere:
    "send* pay payinvoice payto* keysend withdraw openchannel fundchannel broadcast bumpfee": money.spend
    "dumpprivkey getseed getprivatekeys": {output: secret}
