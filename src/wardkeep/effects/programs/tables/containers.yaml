# Containers and Kubernetes. Local images and containers can be made again; volumes cannot.

docker podman nerdctl finch:
  values: -H --host --context --config
  commands:
    run create: &run
      values: >-
        -v --volume --mount -e --env --env-file -w --workdir -p --publish -u --user --name --network --net --entrypoint
        --platform -m --memory --cpus --gpus -l --label -h --hostname --add-host --restart --device --cap-add --pull
        --cap-drop --security-opt --shm-size --ulimit --tmpfs --volumes-from --group-add --ipc --pid --dns --link
        --expose --runtime --log-driver --log-opt --health-cmd --health-interval
      operands: skip command*
      handler: container_run
    exec: &exec {values: -e --env --env-file -w --workdir -u --user, operands: skip command*, handler: container_exec}
    cp: &cp {values: --index, handler: container_copy}
    inspect: &inspect
      values: -f --format
      output: settings
      with: {"-f=*Env* --format=*Env* -f=*.Config}}* --format=*.Config}}*": {output: environment}}
    container: {commands: {run: *run, exec: *exec, cp: *cp, inspect: *inspect}}
    login: {does: nothing, output: quiet}
    push: publish
    image manifest: {commands: {push: publish}}
    build buildx: {does: nothing, output: quiet, with: {--push: publish}}
    volume: {commands: {rm remove prune: cloud.destroy}}
    machine: {commands: {rm reset: cloud.destroy}}
    system: {commands: {prune: {with: {--volumes: cloud.destroy}}, reset: cloud.destroy}}
    stack service secret swarm node:
      commands: {rm remove down leave: cloud.destroy, deploy update scale rollback: publish, join-token: &secret {output: secret}}
    compose: &compose
      values: -f --file -p --project-name --profile --env-file --project-directory
      dry: --dry-run
      commands:
        down rm: {with: {-v --volumes: cloud.destroy}}
        config convert:
          handler: compose_config
          with: {-q --quiet --services --volumes --networks --images --profiles --hash --variables: nothing}
        exec: *exec
        cp: *cp
        run: {values: -e --env -w --workdir -u --user -v -p --name --entrypoint, operands: skip command*, handler: container_exec}
        push publish: publish
docker-compose podman-compose: *compose
crane skopeo oras regctl:
  commands: {auth: {commands: {get token: *secret}}}
  anywhere: {"delete rm": cloud.destroy, "push": publish, "token": *secret}

kubectl oc k kubecolor:
  values: >-
    -n --namespace --context --kubeconfig --cluster -f --filename -l --selector -o --output -c --container -k --as
    --server --token --request-timeout
  dry: --dry-run
  commands:
    delete drain prune: cloud.destroy
    apply create patch edit set rollout expose:
      does: publish
      anywhere:
        status history view-last-applied: nothing
        token: *secret
        # A dry run prints the secret that it would make of these files.
        secret: {with: {--dry-run=client --dry-run=server: {does: nothing, options: {--from-file --from-env-file: read}}}}
      values: --from-file --from-env-file
      with: {--prune: cloud.destroy}
    run debug replace scale autoscale cordon uncordon taint new-app start-build rollback: publish
    label annotate: {does: publish, dry: --list}
    certificate: {commands: {approve deny: system.change}}
    adm: {anywhere: {"drain prune": cloud.destroy, "add-* remove-* cordon taint upgrade": system.change}}
    argo: {anywhere: {"promote abort undo restart set": publish}}
    cp: {values: --retries, handler: pod_copy}
    exec rsh: {handler: pod_exec}
    whoami: {with: {-t --show-token: *secret}}
    registry: {commands: {login: {values: --to, with: {--to=- --to=/dev/stdout: *secret}}}}
    view-secret extract: *secret
    sa serviceaccounts: {commands: {get-token new-token: *secret}}
    get:
      anywhere:
        "secret secrets secret/* secrets/* secrets.* secret,* secrets,* *,secret *,secrets":
          with: {-o=name -o=wide --output=name --output=wide: {output: quiet}, -o --output --template: *secret}
      with: {"--raw=*/secrets*": *secret}
      values: --raw
    config: {commands: {view: {with: {--raw --flatten: *secret}}}}
microk8s k3s: {commands: {kubectl helm: {handler: as_subcommand}, reset: cloud.destroy, config: *secret}}
helm helmfile:
  values: -n --namespace --kube-context -f --values --set
  dry: --dry-run
  commands:
    uninstall delete del un destroy: cloud.destroy
    install upgrade rollback push apply sync: publish
    get: {output: settings}
minikube: {output: setup, commands: {kubectl: {handler: as_subcommand}}}
kind k3d colima: {does: nothing, output: setup}
kubeadm talosctl k0s:
  dry: --dry-run
  anywhere: {reset: cloud.destroy, "upgrade* apply-config reboot shutdown": system.change}
argocd flux velero istioctl linkerd cilium skaffold kapp kn argo tkn tilt:
  dry: --dry-run --export
  anywhere:
    "list get diff logs describe history": nothing
    "delete uninstall rm": cloud.destroy
    "generate-token": *secret
    "sync rollback deploy bootstrap suspend resume": publish
    restore: {anywhere: {create: publish}}

# A virtual machine's disk is like a volume.
multipass limactl orb orbctl lxc incus tart prlctl: {dry: -h, anywhere: {"list info exec shell": nothing, delete purge: cloud.destroy}}
virsh: {commands: {vol-delete vol-wipe pool-delete snapshot-revert: cloud.destroy}, with: {--remove-all-storage: cloud.destroy}}
vboxmanage: {with: {--delete --delete-all: cloud.destroy}}
qm pct: {commands: {destroy rollback: cloud.destroy}}
wsl: {values: -d --distribution -u --user, options: {--cd: dir}, operands: command*, with: {--unregister: cloud.destroy}}

# An attached phone is another machine.
adb:
  values: -s -t -H -P
  commands:
    shell exec-out: {operands: command*, handler: device_shell}
    uninstall sideload: system.change
fastboot: {values: -s, with: {-w: &wipes cloud.destroy}, anywhere: {"erase format* flash flashall update unlock* lock*": *wipes}}
pm: {commands: {clear uninstall remove-user: cloud.destroy}}
recovery: {with: {--wipe_data --wipe_all: cloud.destroy}}
idevicerestore: cloud.destroy
ideviceinstaller devicectl: {with: {-U --uninstall: system.change}, anywhere: {uninstall: system.change}}
