# Programs that keep or print credentials. What they print may go to another program; the model is not to see it.

security:
  anywhere:
    "find-*-password dump-keychain export": &store {does: secret.read, traits: [credential-store]}
    "delete-* add-trusted-cert": system.change
secret-tool: {commands: {lookup search: *store, clear: system.change}}
kwallet-query: {with: {-r --read-password: *store}}
pass gopass passage:
  anywhere: {"*": &secret {output: secret}}  # A bare name shows that entry.
  commands:
    show grep cat otp: *store
    ls list find search init git insert generate edit help version: nothing
    rm remove delete: cloud.destroy
gpg gpg2:
  options: {-o --output: write}
  does: nothing
  with: {--export-secret-keys --export-secret-subkeys: *store, --delete-secret-keys: system.change}
keyring: {values: -b --keyring-backend, commands: {get: *secret, del: system.change}}
# Every helper, such as docker-credential-desktop, goes by the front of its name.
docker-credential git-credential: {values: --file, anywhere: {get fill: *secret}}
keepassxc-cli lpass rbw: {anywhere: {show get export: *secret, rm remove purge: cloud.destroy}}

sops: {with: {-d --decrypt: *secret}, commands: {decrypt: *secret, exec-env: {operands: skip line}}}
ansible-vault: {commands: {view: *secret}}
vault bao:
  single_dash: true
  anywhere:
    "list status help": nothing
    login: {output: secret, with: {-no-print -help -h: {output: quiet}}}
    "delete destroy disable revoke": cloud.destroy
    "put patch write seal rotate rekey rollback restore": system.change
    "read get print unwrap lookup create": *secret
op bw bws:
  commands:
    run: {handler: after_dashes}
    secret: {anywhere: {get list: *secret, delete: cloud.destroy}}
    login unlock: {output: secret, dry: --check}  # Both print the session's key.
  anywhere:
    "delete remove rm": cloud.destroy
    "share send": publish
    "vault account user group": nothing
    signin: {output: setup, with: {--raw: *secret}}
    "read get export inject items": *secret
doppler infisical:
  commands:
    run: {options: {--command: line}, handler: after_dashes}
    secrets:
      output: secret
      with: {--only-names: {output: quiet}}
      commands: {set upload: system.change, delete: cloud.destroy}
    export: *secret
    configure: {commands: {get: {output: named}}}
  anywhere: {delete revoke: cloud.destroy}
chamber: {commands: {read export env: *secret, delete: cloud.destroy, write: system.change, exec: {handler: after_dashes}}}
aws-vault: {commands: {exec: {handler: after_dashes, with: {-j --json: *secret}}, export: *secret}}
aws-iam-authenticator kubelogin gke-gcloud-auth-plugin oauth2l: {anywhere: {"token get-token fetch header": *secret}}
