# What kind of place a path is. Globs ignore case; ~ is the caller's home.
# Clients' own files are in client_table/clients.yaml.

credential-store:
  - "**/.ssh/**"
  - "**/.gnupg/**"
  - "**/.aws/{credentials,sso/**,cli/cache/**}"
  - "**/.wardkeep/keys/**"
  - "~/.{netrc,npmrc,pypirc,pgpass,my.cnf,git-credentials,vault-token,s3cfg,boto,modal.toml,vast_api_key,terraformrc}"
  - "~/.{azure,oci,password-store,runpod,lambda_cloud,mozilla,thunderbird,electrum,pki}/**"
  - "~/.{kube/config,docker/config.json,cargo/credentials*,gem/credentials,m2/settings*.xml,fly/config.yml}"
  - "~/.{terraform.d/credentials*,pulumi/credentials.json,cache/huggingface/*token*,ethereum/keystore/**}"
  - "~/.config/{gcloud,op,Bitwarden*,google-chrome,chromium,BraveSoftware,microsoft-edge,doctl,sops,vastai}/**"
  - "~/.config/{gh/hosts.yml,glab-cli/config.yml,git/credentials,rclone/rclone.conf,stripe/config.toml,solana/id.json}"
  - "~/.local/share/{keyrings/**,kwalletd/**}"
  - "~/Library/{Keychains,Cookies}/**"
  - "~/Library/Application Support/{Google/Chrome,Firefox,BraveSoftware,Microsoft Edge,1Password*}/**"
  - "~/AppData/*/{Microsoft/Credentials,Microsoft/Vault,Google/Chrome/User Data,Microsoft/Edge/User Data,Mozilla}/**"
  - "~/AppData/Roaming/{gcloud/**,GitHub CLI/hosts.yml,postgresql/pgpass.conf,rclone/rclone.conf,gnupg/**}"
  - "~/_netrc"
  - "{,/private}/etc/{shadow,shadow-,gshadow,master.passwd,ssh/ssh_host_*_key,ssl/private/**}"
  - "**/*.kdbx"

secret:
  - "**/.env"
  - "**/.env.*"
  - "**/{.dev.vars,id_rsa,id_ecdsa,id_ed25519,master.key}"
  - "**/*.{p12,pfx,jks,keystore}"
  - "/proc/*/environ"

# Secret only if a secret is found inside.
perhaps-secret:
  - "**/*.{pem,key,env,tfvars,tfstate}"
  - "**/{.envrc,.npmrc,.pypirc,.netrc}"
  - "**/*{secret,secrets,credentials,service-account,serviceaccount}*.{json,yaml,yml,toml,ini,txt}"

public:
  - "**/*.pub"
  - "**/{debug.keystore,*truststore*.jks,*truststore*.p12}"
  - "**/.ssh/{config,known_hosts*,authorized_keys,allowed_signers}"
  - "**/.env*.{example,sample,template,dist,defaults,schema,tpl}"

startup:
  - "~/.{bashrc,bash_profile,bash_login,bash_logout,bash_aliases,profile,zshrc,zshenv,zprofile,zlogin,gitconfig}"
  - "~/.config/{fish,autostart,systemd,environment.d,git,powershell}/**"
  - "~/Library/LaunchAgents/**"
  - "~/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup/**"
  - "~/Documents/{PowerShell,WindowsPowerShell}/*profile.ps1"
  - "**/.ssh/{authorized_keys,config,rc}"
  - "**/.git/{hooks/**,config,config.worktree,worktrees/*/gitdir}"
  - "/etc/{cron*,systemd,profile*,sudoers*}/**"
  - "/var/spool/cron/**"

# Losing one of these, or all that is in it, breaks the machine.
vital:
  - "/{bin,boot,dev,etc,home,lib,lib32,lib64,opt,proc,root,sbin,srv,sys,usr,var}"
  - "/{Applications,Library,System,Users,Volumes,private,private/etc,private/var}"
  - "/{usr/bin,usr/lib,usr/lib64,usr/sbin,usr/share,usr/local,var/lib,boot/**,System/**}"
  - "/{home,Users}/*"
  - "/etc/{passwd,shadow,group,fstab}"
  - "/proc/sysrq-trigger"
  - "/dev/{sd*,hd*,vd*,xvd*,nvme*,mmcblk*,disk*,rdisk*,md*,dm-*,loop*,mapper/*,disk/**,mem,kmem}"
  - "?:{,/,/Windows,/Windows/System32,/Users,/Users/*,/Program Files*}"

# Writing here stores nothing.
sink:
  - "/dev/{null,zero,stdin,stdout,stderr,tty,fd/*,pipe/*,pts/*,random,urandom,clipboard}"
  - "/proc/*/fd/*"
