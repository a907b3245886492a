# HTTP clients, remote shells, copies and tunnels.

curl:
  values: >-
    -A --user-agent -e --referer -m --max-time --connect-timeout --retry --retry-delay -w --write-out -x --proxy -r
    --resolve --cacert --cert -E --key --unix-socket --output-dir -C --limit-rate --proto --netrc-file --max-redirs
    --mail-from --aws-sigv4
  options:
    -X --request: method
    -H --header -u --user -b --cookie --oauth2-bearer: header
    -d --data --data-binary --data-ascii --data-urlencode --data-raw --json -F --form: data
    -T --upload-file: upload
    -o --output: write
    -D --dump-header -c --cookie-jar: touch
    -K --config: load
    --url: url
    --mail-rcpt: recipient
  operands: url*
  handler: download
  with: {--mail-rcpt: {does: message.send}}
wget:
  values: -P --directory-prefix -U --user-agent -t --tries -T --timeout --user --password
  options:
    --method: method
    --header: header
    --post-data --body-data: data
    --post-file --body-file: upload
    -O --output-document: write
    -o --output-file -a --append-output: touch
  operands: url*
  handler: download
http https xh xhs: {values: -a --auth --timeout --session, options: {-o --output: write}, handler: httpie}
nc ncat netcat telnet:
  values: -p -w -s -q -i
  options: {-U: touch, -e -c --exec --sh-exec --lua-exec: line}
  operands: address skip*
  dry: -z
  with: {-e -c --exec --sh-exec --lua-exec: &hands_over {does: process.run, traits: [opaque]}}  # The peer says what runs.
ttyd gotty shellinaboxd websocketd: {<<: *hands_over, dry: -h -v}
socat: {handler: socat}
dig nslookup host ping: {values: -c -t -W, operands: url*}

ssh mosh autossh:
  values: -i -p -l -F -J -L -R -D -E -b -c -m -S -W -w -B -I -O -e
  options: {-o: setting}
  operands: skip command*
  handler: ssh
sshpass: {values: -p -f, operands: command*}
scp: {values: -i -P -F -J -l -c, options: {-o: setting, -S: line}, handler: sync}
sftp: {values: -b -i -P -F -J -l -c -B -R -s -X, options: {-o: setting, -S -D: line}, handler: sftp}
rsync:
  values: >-
    --exclude --include --exclude-from --include-from --filter -f --files-from --chmod --chown --bwlimit
    --timeout --port --rsync-path --link-dest --backup-dir --partial-dir --log-file --max-size --min-size
  options: {-e --rsh: line}
  hooks: RSYNC_RSH
  dry: -n --dry-run --list-only
  handler: sync
ssh-add ssh-copy-id ssh-keyscan: nothing
ssh-keygen: {values: -t -b -C -N -f, does: nothing, with: {-t -N -p: {options: {-f: edit}}}}

croc wormhole: {commands: {send: {does: net.send, operands: read*}}}
pastebinit wgetpaste: {does: publish, dry: -h, operands: read*}

# Whoever can reach such a server can read its folder.
http.server http-server serve: {values: -b --bind -p --port -l -a, options: {-d --directory: dir}, handler: serve}
ngrok: {commands: {http tcp tls start: publish}}
cloudflared:
  commands: {tunnel: {with: {--url: publish}, commands: {run route: publish, delete: cloud.destroy, token: {output: secret}}}}
tailscale: {commands: {funnel: {does: publish, anywhere: {status off reset: nothing}}}}
bore zrok upterm devtunnel: {commands: {local share host: publish}}
localtunnel lt: publish
tmate tunnelmole tmole: {does: publish, dry: -h -V}
