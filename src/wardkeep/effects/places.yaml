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
  - "~/.config/{containers/auth.json,composer/auth.json,pypoetry/auth.toml,helm/registry/config.json,hub,gem/credentials}"
  - "~/.config/{hcloud/cli.toml,linode-cli,scw/config.yaml,netlify/config.json,configstore/firebase-tools.json,age/**}"
  - "~/.config/{argocd/config,ngrok/ngrok.yml,neonctl/credentials.json,.wrangler/config/**,github-copilot/*.json,pnpm/rc}"
  - "~/.{composer/auth.json,bundle/config,gradle/gradle.properties,nuget/NuGet/NuGet.Config,yarnrc.yml,hex/hex.config}"
  - "~/.{databrickscfg,snowsql/config,snowflake/*.toml,dbt/profiles.yml,kaggle/kaggle.json,mylogin.cnf,msmtprc,authinfo}"
  - "~/.{railway/config.json,supabase/access-token,wrangler/config/**,doppler/.doppler.yaml,sentryclirc,cloudflared/*.pem}"
  - "~/.{huggingface/token,ivy2/.credentials,sbt/.credentials,m2/settings-security.xml,foundry/keystores/**,mc/config.json}"
  - "~/.local/share/{keyrings/**,kwalletd/**,python_keyring/**,com.vercel.cli/auth.json,uv/credentials/**,gem/credentials}"
  - "/run/user/*/containers/auth.json"
  - "~/Library/{Keychains,Cookies,Containers/com.apple.Safari,Containers/com.bitwarden.desktop,Group Containers/*1password}/**"
  - "~/Library/Application Support/{Google/Chrome*,Chromium,Firefox,BraveSoftware,Microsoft Edge,Arc,Vivaldi,com.operasoftware.*}/**"
  - "~/Library/Application Support/{1Password*,Bitwarden*,sops,doctl,com.vercel.cli,Exodus,Electrum}/**"
  - "~/Library/Application Support/{pypoetry/auth.toml,ngrok/ngrok.yml,glab-cli/config.yml,Slack/Cookies}"
  - "~/Library/Preferences/{netlify/config.json,.wrangler/config/**,helm/registry/config.json,pnpm/rc}"
  - "~/AppData/*/{Microsoft/Credentials,Microsoft/Vault,Google/Chrome/User Data,Microsoft/Edge/User Data,Mozilla}/**"
  - "~/AppData/Roaming/{gcloud/**,GitHub CLI/hosts.yml,postgresql/pgpass.conf,rclone/rclone.conf,gnupg/**}"
  - "~/AppData/Roaming/{Composer/auth.json,NuGet/NuGet.Config,pypoetry/auth.toml,sops/**,doctl/**,Bitwarden*/**}"
  - "~/_netrc"
  - "{,/private}/etc/{shadow,shadow-,gshadow,master.passwd,ssh/ssh_host_*_key,ssl/private/**}"
  - "**/*.kdbx"

secret:
  - "**/.env"
  - "**/.env.*"
  - "**/{.dev.vars,id_rsa,id_ecdsa,id_ed25519,master.key}"
  - "**/*.{p12,pfx,jks,keystore}"
  - "/proc/*/environ"
  - "{,/var}/run/secrets/**"

# Secret only if a secret is found inside.
perhaps-secret:
  - "**/*.{pem,key,env,tfvars,tfstate}"
  - "**/{.envrc,.npmrc,.pypirc,.netrc,auth.json,pip.conf,pip.ini,.condarc,uv.toml,bunfig.toml,nuget.config}"
  - "**/*{secret,secrets,credentials,service-account,serviceaccount}*.{json,yaml,yml,toml,ini,txt}"

public:
  - "**/*.pub"
  - "{,/var}/run/secrets/**/{namespace,ca.crt}"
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
