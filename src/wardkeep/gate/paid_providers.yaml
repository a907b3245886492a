# How cloud programs name what they start and stop. Whether a command costs money is for `effects/programs/tables/`.

# A verb is the first or last part of a word, as in `run-instances` or `volume-delete`.
verbs:
  creates: [create, run, launch, deploy, request, submit, restore, clone, up]
  resumes: [start, resume]
  halts: [stop, suspend, deallocate, cancel]
  deletes: [delete, destroy, terminate, remove, rm, del, down]

# Options that name the resource. So does any that is called after its kind, such as `--db-instance-identifier`.
naming: [--name, -n, --display-name, --label, --ids, --id]
# Options that say where it is, each with its usual spelling.
placing:
  {--region: --region, --zone: --zone, --location: --location, --project: --project, --profile: --profile,
   --account: --account, --configuration: --configuration, --subscription: --subscription, --context: --context,
   --cluster: --cluster, --resource-group: --resource-group, -g: --resource-group, --workspace-name: --workspace-name,
   --endpoint-url: --endpoint-url, --cluster-name: --cluster-name}
# Options that change nothing about what is stopped. A stop with any other option is asked about.
switches: [--quiet, -q, --yes, -y, --force, -f, --async, --no-wait, --wait, --no-cli-pager, --skip-final-snapshot, -d]
formats: [--output, -o, --format, --query, --verbosity]

# A resource's kind is its command's words but for the verb, in the singular, as in `compute instance`.
#
# stops             for each kind, the command that stops one; `*` is for the other kinds
# ids               for each kind, finds a new one's id in what the program printed
# needs_id          those kinds cannot be stopped by name
# naming            more options that name it
# modes             operands that are no name
# takes_source      the operand of a verb that creates is a file or an offer, and no name
# only_kind         the kind, where the commands do not all say it
# only_to_create    options that a stop does not take, though others' do
# redeploys         what it starts has often been serving people already, so it is never the session's own
# outlives_failure  the machine stays when its job fails
providers:
  aws:
    needs_id: true
    ids: {ec2 instance: '\bi-[0-9a-f]{8,17}\b', ec2 fleet: '\bfleet-[0-9a-f-]{8,40}', emr job-flow: '\bj-[0-9A-Z]{8,}'}
    stops:
      ec2 instance: aws ec2 stop-instances --instance-ids {name}
      ec2 fleet: aws ec2 delete-fleets --terminate-instances --fleet-ids {name}
      rds db-instance: aws rds stop-db-instance --db-instance-identifier {name}
      rds db-cluster: aws rds stop-db-cluster --db-cluster-identifier {name}
      eks cluster: aws eks delete-cluster --name {name}
      sagemaker training-job: aws sagemaker stop-training-job --training-job-name {name}
      sagemaker processing-job: aws sagemaker stop-processing-job --processing-job-name {name}
      sagemaker transform-job: aws sagemaker stop-transform-job --transform-job-name {name}
      sagemaker notebook-instance: aws sagemaker stop-notebook-instance --notebook-instance-name {name}
  gcloud:
    needs_id: true
    modes: [training, prediction]
    ids: {ai custom-job: 'customJobs/(\d+)', ai hp-tuning-job: 'tuning job \[(\d+)\]'}
    stops:
      compute instance: gcloud compute instances stop {name}
      compute tpu tpu-vm: gcloud compute tpus tpu-vm stop {name}
      ai custom-job: gcloud ai custom-jobs cancel {name}
      ai hp-tuning-job: gcloud ai hp-tuning-jobs cancel {name}
      ai-platform job: gcloud ai-platform jobs cancel {name}
      "*": gcloud {group} delete {name}
  az:
    only_to_create: [--location]
    stops:
      vm: az vm deallocate --name {name}
      vmss: az vmss deallocate --name {name}
      ml job: az ml job cancel --name {name}
      "*": az {group} delete --name {name}
  runpodctl:
    needs_id: true
    ids: {pod: '(?i)(?:pod "|"id": ?")([a-z0-9]{6,20})"'}
    stops: {pod: "runpodctl stop pod {name}"}
  vastai:
    aliases: [vast]
    takes_source: true
    needs_id: true
    ids: {instance: 'new_contract\W+(\d+)'}
    stops: {instance: "vastai stop instance {name}"}
  sky:
    takes_source: true
    naming: [-c, --cluster]
    outlives_failure: true
    only_to_create: [--region, --zone]
    ids: {"": '\bsky-[0-9a-f]{4}-[\w-]+'}
    stops: {"": "sky stop {name}", job: "sky jobs cancel --name {name}", serve: "sky serve down {name}"}
  modal:
    takes_source: true
    only_kind: app
    redeploys: true
    ids: {app: 'modal\.com/apps/\S*deployed/([\w.-]*\w)'}
    stops: {app: "modal app stop {name}"}
  doctl:
    only_to_create: [--region]
    ids: {compute droplet: '(?m)^(\d{6,})\s'}
    stops: {"*": "doctl {group} delete {name}"}
  hcloud: {only_to_create: [--location], stops: {"*": "hcloud {group} delete {name}"}}
  openai:
    needs_id: true
    naming: [-i]
    only_kind: job
    ids: {job: '\bftjob-\w+'}
    stops: {job: "openai api fine_tuning.jobs.cancel -i {name}"}
  together:
    needs_id: true
    ids: {fine-tuning: '\bft-[0-9a-f-]{8,}'}
    stops: {fine-tuning: "together fine-tuning cancel {name}"}
  hf:
    takes_source: true
    only_kind: job
    ids: {job: 'huggingface\.co/jobs/[\w.-]+/(\w+)'}
    stops: {job: "hf jobs cancel {name}"}
  eksctl: {stops: {"*": "eksctl delete {group} --name {name}"}}
