# Clouds, infrastructure as code and GPU rental. Under `anywhere`, the first row that fits wins.

aws:
  values: >-
    --profile --region --output --query --endpoint-url --endpoint --exclude --include --color --ca-bundle
    --cli-read-timeout --cli-connect-timeout --cli-binary-format --acl --command
  dry: --dry-run --dryrun --generate-cli-skeleton --no-execute-changeset
  leading: 2
  commands:
    s3:
      commands:
        rm rb: cloud.destroy
        website: publish
        cp sync mv:
          values: >-
            --grants --cache-control --content-type --content-encoding --content-disposition --expires --metadata
            --metadata-directive --storage-class --sse --sse-kms-key-id --source-region
          handler: object_store
          with: {"--acl=public-*": {does: publish}}
    configure: {commands: {get: {anywhere: {"*secret* *token*": &secret {output: secret}}}, export-credentials: *secret}}
    dynamodb:
      values: --statement
      anywhere:
        "delete-table delete-backup": cloud.destroy
        "put-item update-item delete-item batch-write-item transact-write-items": net.send
        "update-time-to-live update-continuous-backups put-resource-policy": system.change
    deploy: {anywhere: {"list-* get-* batch-get-* wait": nothing, "delete-* deregister*": cloud.destroy, "create-deployment push": publish}}
  anywhere:
    "get-secret-value batch-get-secret-value get-login-password get-login get-session-token get-federation-token": *secret
    "get-token get-authorization-token get-role-credentials get-cluster-credentials* get-password-data": *secret
    "assume-role* generate-db-auth-token decrypt get-credentials-for-identity get-instance-access-details": *secret
    login: {with: {--dry-run: *secret}}  # CodeArtifact's prints the commands that it would run, token and all.
    "get-parameter*": {with: {--with-decryption: *secret}}
    "get-api-key*": {with: {--include-value --include-values: *secret}}
    "get-function get-function-configuration describe-task-definition describe-configuration-settings":
      {output: settings, with: {"--query=*nvironment*": *secret}}
    "describe-* list-* get-* batch-get-* head-* help wait update-kubeconfig": nothing
    "terminate-instances delete-cluster delete-db-instance stop-instances stop-db-*": &stops {does: cloud.destroy, traits: [stops-resource]}
    "delete* batch-delete* admin-delete-* force-delete-* terminate* deregister-* remove-* purge*": cloud.destroy
    "schedule-key-deletion close-account leave-organization release-* cancel-spot-* backtrack-db-cluster": cloud.destroy
    "run-instances start-instances request-spot-* create-fleet create-cluster create-db-* create-training-job":
      &starts {does: money.spend, traits: [starts-resource]}
    "create-instances create-notebook-instance start-notebook-instance start-db-* restore-db-* run-job-flow": *starts
    "create-processing-job create-transform-job create-*-tuning-job create-auto-ml-job* create-model-*-job": *starts
    "submit-job start-job-run create-labeling-job": money.spend
    "stop-*-job stop-notebook-instance": *stops
    "create-endpoint create-nat-gateway create-stack* create-cache-cluster create-nodegroup purchase-*": money.spend
    "register-domain renew-domain transfer-domain* create-savings-plan create-capacity-reservation* allocate-*": money.spend
    "create-auto-scaling-group create-load-balancer create-replication-group create-domain create-*-domain": money.spend
    "create-provisioned-* create-workspaces create-environment create-service create-broker create-file-system": money.spend
    "create-subscription create-transit-gateway create-vpn-connection create-relational-database create-cluster-*": money.spend
    "send-command start-automation-execution invoke-endpoint-async": unknown
    "send-* publish publish-batch admin-create-user start-outbound-*": message.send
    "deploy update-function-code update-service update-stack* create-deployment change-resource-record-sets": publish
    "execute-change-set rollback-stack update-distribution update-environment update-alias start-deployment": publish
    "start-pipeline-execution start-instance-refresh publish-layer-version publish-package-version": publish
    "put-bucket-* put-object-acl put-public-access-block attach-*policy put-*-policy authorize-*": unknown
    "create-access-key create-login-profile add-user-to-group add-permission create-policy-version create-grant": unknown
    "update-assume-role-policy set-*-policy set-default-policy-version create-function-url-config": unknown
    "execute-command": {handler: hosted}
    "reboot-* modify-* disable-* revoke-* detach-* disassociate-* deactivate-* failover-* promote-* reset-*": system.change
    "stop-task stop-logging stop-configuration-recorder set-desired-capacity suspend-processes replace-route*": system.change
    "put-secret-value update-secret rotate-secret put-parameter update-function-configuration": system.change
    "update-access-key update-login-profile change-password admin-set-* admin-disable-* admin-reset-*": system.change
    "update-auto-scaling-group update-nodegroup-* update-cluster-* update-domain-nameservers resize-cluster": system.change
    "put-function-concurrency put-lifecycle-*": system.change
gcloud:
  values: --project --zone --region --location --format --filter --account --command --configuration
  dry: --dry-run --validate-only
  commands:
    storage:
      commands: {rm: cloud.destroy, cp mv rsync: {values: -x --exclude, handler: object_store}}
      anywhere:
        delete: cloud.destroy
        "*-iam-policy-binding set-iam-policy": unknown
        update: system.change
    config: {anywhere: {config-helper: *secret}}
    components: nothing
  anywhere:
    "print-*-token generate-login-token access get-key-string reset-windows-password get-auth-string": *secret
    docker-helper git-helper: {anywhere: {get: *secret}}
    print-settings: {with: {--json-key: *secret}}
    "list list-* describe get-* help read tail": nothing
    "delete destroy delete-instances": *stops
    "delete-* purge bulk-delete seek": cloud.destroy
    "custom-jobs hp-tuning-jobs tuning-jobs": {anywhere: {create: *starts, cancel: *stops}}
    "ai-platform batch dataflow":
      anywhere: {submit run: *starts, cancel: *stops, deploy: publish, "*-iam-policy-binding set-iam-policy": unknown}
    "deploy submit promote": publish
    publish: message.send
    ssh: {handler: hosted}
    "*-iam-policy-binding set-iam-policy": unknown
    "firewall-rules keys roles": {anywhere: {create update disable: unknown}}
    "record-sets": {anywhere: {create update import execute: publish}}
    "registrations commitments reservations": {anywhere: {register create transfer: money.spend}}
    "instances clusters tpu-vm tpus node-pools managed environments workstations":
      anywhere:
        create create-* start resume clone: *starts
        stop suspend: *stops
        "reset restart resize patch update upgrade failover promote-replica set-machine-type detach-disk": system.change
        "restore-backup rolling-action recreate-instances": system.change
    "services backups versions users billing databases sql service-accounts":
      anywhere: {"update update-traffic set-traffic replace disable stop restore import set-password unlink": system.change}
gsutil:
  values: -h -o
  commands:
    rm rb: cloud.destroy
    cp mv: {handler: object_store}
    rsync: {values: -x, dry: -n, handler: object_store}
    iam acl defacl lifecycle retention versioning web: {commands: {ch set lock clear: unknown}}
az:
  values: -g --resource-group -n --name --subscription -o --output --query
  dry: --what-if --dryrun --dry-run
  commands: {extension config bicep: nothing}
  anywhere:
    "get-access-token show-connection-string list-keys list-connection-strings list-publishing-* generate-sas": *secret
    login: {anywhere: {acr: {with: {-t --expose-token: *secret}}}}
    secret: {anywhere: {show download: *secret, delete purge: cloud.destroy, set: system.change}}
    "keys credential authorization-rule":
      anywhere: {"list show": *secret, delete: cloud.destroy, "renew regenerate reset": system.change}
    appsettings connection-string: {anywhere: {list: *secret, set delete: system.change}}
    "list show list-* show-* what-if validate wait": nothing
    "delete delete-* purge deallocate": *stops
    "remove untag": cloud.destroy
    run-command: {anywhere: {invoke create: unknown}}
    rest: {values: -m --method -u --url --uri -b --body --headers, handler: cloud_api}
    "deploy up deployment swap": publish
    ml:
      anywhere:
        job compute online-deployment: {anywhere: {create start: *starts, cancel stop: *stops, update restart: system.change}}
    "record-set": {anywhere: {"create update add-record set-record remove-record": publish}}
    "sms email": {anywhere: {send: message.send}}
    "nsg firewall-rule sp role": {anywhere: {"create create-for-rbac update": unknown}}
    "vm vmss aks server flexible-server container cosmosdb redis compute mi":
      anywhere:
        create start: *starts
        "stop restart resize scale upgrade update reimage redeploy restore failover open-port set-permission": system.change
    "plan db reservations apim databricks synapse": {anywhere: {create purchase: money.spend, update restore: system.change}}
    "webapp functionapp containerapp": {anywhere: {stop restart set create update: system.change}}
azcopy:
  dry: --dry-run
  commands: {rm remove: cloud.destroy, sync: {with: {--delete-destination=true: cloud.destroy}}}
rclone:
  values: >-
    --config --exclude --include --filter --exclude-from --include-from --filter-from --transfers --checkers --bwlimit
    --max-age --log-file
  dry: -n --dry-run
  commands:
    delete purge deletefile cleanup dedupe: cloud.destroy
    copy copyto sync move moveto: {handler: object_store}
    link: publish
    config: {commands: {show dump: *secret}}
s3cmd s5cmd mc b2:
  values: --exclude --include --exclude-from
  dry: --dry-run
  commands:
    rm rb del delete-bucket delete-file-version: cloud.destroy
    cp put sync mv mirror: {handler: object_store}
    setacl setpolicy: unknown
    anonymous policy: {commands: {set set-json: unknown}}
    bucket file: {commands: {delete: cloud.destroy}}
doctl hcloud linode-cli linode vultr-cli scw oci civo eksctl openstack ibmcloud exo upctl aliyun yc kops:
  dry: --dry-run
  anywhere:
    "token docker-config": {anywhere: {list ls: nothing, delete revoke: cloud.destroy, "token docker-config": *secret}}
    oauth-tokens: *secret
    "list get describe ls show help": nothing
    "delete destroy terminate rm del rebuild": *stops
    "delete-* *-delete *-rm bulk-delete remove purge": cloud.destroy
    "tag tags ssh-key keypair context": nothing
    "create launch": *starts
    "power-off poweroff shutdown stop reboot reset resize restore scale upgrade power-cycle": system.change
    "create-deployment": publish

terraform tofu terragrunt:
  single_dash: true
  values: -var -var-file -target -out -state
  options: {-chdir: dir}
  dry: -help
  commands:
    destroy destroy-all: cloud.destroy
    apply apply-all: &applies {does: money.spend, with: {-destroy --destroy: cloud.destroy}}
    run-all run stack: {commands: {destroy: cloud.destroy, apply: *applies}}
    taint force-unlock: system.change
    init: {with: {-force-copy: system.change}}
    state workspace: {commands: {rm push delete: cloud.destroy, mv replace-provider: system.change, pull: *secret}}
    # Sensitive values are hidden only in the table of all outputs.
    output: {with: {-json: *secret}, anywhere: {"*": {output: named, with: {-json: {output: named}}}}}
    show: {output: settings}
pulumi:
  values: -s --stack -C --cwd
  dry: --preview-only
  with: {--show-secrets: *secret}
  commands:
    destroy down dn: cloud.destroy
    up update: money.spend
    stack state env:
      commands: {rm delete: cloud.destroy, import unprotect: system.change, open: *secret}
      with: {--show-secrets: *secret}
    config: {commands: {get: {output: named}}, with: {--show-secrets: *secret}}
cdk aws-cdk cdktf sam serverless sls sst azd copilot-cli chalice zappa:
  anywhere:
    "diff synth list ls build validate package local logs print": nothing
    "destroy delete remove down undeploy": cloud.destroy
    "deploy up provision sync update rollback": money.spend
    get-values: *secret
packer: {commands: {build: money.spend}}
ansible:
  values: >-
    -m --module-name -a --args -i --inventory -l --limit -u --user -c --connection -e --extra-vars -f --forks -T
    --timeout --become-user --private-key --vault-password-file
  dry: --check -C --list-hosts
  handler: ansible
ansible-playbook: {does: unknown, dry: --check -C --syntax-check --list-tasks --list-hosts}
nomad: {anywhere: {status logs plan inspect: nothing, stop purge delete drain: cloud.destroy, run revert scale: publish}}
consul: {anywhere: {delete deregister force-leave: cloud.destroy, restore: system.change}}
vagrant: {commands: {destroy: cloud.destroy}}

runpodctl vastai vast lambda lambda-cloud lambdacloud:
  anywhere:
    "get show search list ls": nothing
    "remove destroy terminate delete stop": *stops
    "create launch start": *starts
openai: {anywhere: {"fine_tuning.jobs.create fine_tunes.create": *starts, fine_tuning.jobs.cancel: *stops}}
together: {commands: {fine-tuning endpoints: {commands: {create start: *starts, cancel stop delete: *stops}}}}
replicate: {commands: {train: money.spend, training trainings: {commands: {create: money.spend}}}}
modal:
  commands:
    run serve shell: money.spend
    deploy launch: *starts
    app: {commands: {stop: *stops}}
    volume secret dict queue environment: {commands: {delete rm clear: cloud.destroy}}
sky: {dry: --dryrun, anywhere: {launch start up: *starts, down stop cancel: *stops, delete: cloud.destroy}}
databricks:
  values: -p --profile -t --target
  anywhere:
    "token get-secret": *secret
    "list get validate summary": nothing
    "delete* permanent-delete destroy rm": cloud.destroy
    deploy: publish
    "clusters warehouses": {anywhere: {create start: *starts}}
