"""Paid resources are followed by identity and outcome. The commands are only judged, and their outputs are made up."""

import pytest
from msgspec.structs import replace

VM = "gcloud compute instances"
TRAINER = f"{VM} create trainer --zone us-a --accelerator type=nvidia-l4"
FLEET = "aws ec2 run-instances --image-id ami-1 --count 3"
FLEET_MADE = '{"Instances": [{"InstanceId": "i-0000000a"}, {"InstanceId": "i-0000000b"}, {"InstanceId": "i-0000000c"}]}'


@pytest.fixture(autouse=True)
def _nobody_waits(world):
    world.policy("approval: {timeout: 1ms}\nundo: {snapshots: false}")


def ran(gate, command, output="", status="ok"):
    gate.gate.switches.snooze(600)
    gate.finish(gate.shell(command), {"stdout": output, "stderr": "", "interrupted": False}, status)
    gate.gate.switches.snooze(0)


def listed(gate):
    return [resource.name for resource in gate.gate.memory.paid_resources.running()]


def test_only_a_successful_stop_of_that_very_resource_takes_it_off_the_list(world, gate):
    ran(gate, TRAINER)
    ran(gate, f"{VM} delete old-web")
    ran(gate, f"{VM} delete trainer --zone eu-b")
    ran(gate, "gcloud sql instances delete trainer")
    ran(gate, f"{VM} delete trainer", status="error")
    ran(gate, f"{VM} delete trainer 2>&1 | tail -1", "ERROR: (gcloud.compute.instances.delete) Could not fetch")
    ran(gate, f"{VM} delete trainer 2>/dev/null || true")
    left = gate.judge(replace(gate.call("Bash", command=f"{VM} delete trainer old-web"), client_can_ask=True))
    assert left.verdict.decision == "ask"
    gate.restart()
    (resource,) = gate.gate.memory.paid_resources.running()
    assert (resource.project, resource.is_seen) == (str(world.project), True)
    assert resource.stop == f"{VM} stop trainer --zone us-a"
    gate.finish(left)
    assert not listed(gate)


def test_each_machine_of_a_fleet_is_followed_by_its_id(gate):
    ran(gate, FLEET, FLEET_MADE)
    ran(gate, "aws rds stop-db-instance --db-instance-identifier shop")
    ran(gate, "aws ec2 terminate-instances --instance-ids i-0000000b")
    assert listed(gate) == ["i-0000000a", "i-0000000c"]


@pytest.mark.parametrize(
    ("command", "output", "status", "seen"),
    [
        (TRAINER, "Quota exceeded", "error", []),
        (f"cd /tmp && {TRAINER} 2>&1 | tail", "ERROR: (gcloud.compute.instances.create) Quota", "ok", []),
        (TRAINER, "Command timed out", "error", [False]),
        (f"{TRAINER} && ./train", "", "error", [False]),
        (f"{TRAINER} || true", "", "ok", [False]),
        (TRAINER, "", "lost", [False]),
        (f"{VM} create a b", "", "ok", [True, True]),
    ],
)
def test_start_is_listed_as_it_was_seen(gate, command, output, status, seen):
    ran(gate, command, output, status)
    assert [resource.is_seen for resource in gate.gate.memory.paid_resources.running()] == seen


@pytest.mark.parametrize(
    ("start", "output"),
    [
        (TRAINER, ""),
        ("aws ec2 run-instances --image-id ami-1 --region eu-west-1", '"InstanceId": "i-0123456789abcdef0"'),
        ("aws rds create-db-instance --db-instance-identifier scratch --engine postgres", ""),
        ("aws sagemaker create-training-job --training-job-name bert --role-arn r", ""),
        ("gcloud ai custom-jobs create --region=us-a --display-name=bert", "CustomJob [projects/1/customJobs/77]"),
        ("az vm create -g lab -n gpu --location westus --image Ubuntu2204", ""),
        ("az ml job create --file job.yml --name bert -g lab", ""),
        ("runpodctl create pod --name a --gpuType A100", 'pod "k3xw9qz1" created for $1.19 / hr'),
        ("vastai create instance 7 --image pytorch", "Started. {'success': True, 'new_contract': 812}"),
        ("sky launch -c bert task.yaml -y", ""),
        ("doctl compute droplet create gpu --region nyc1 --size g-1", ""),
        ("gcloud beta ai-platform jobs submit training bert --package-path p", ""),
        ("openai api fine_tuning.jobs.create -m gpt-4o-mini -F file-1", '{"id": "ftjob-a1B2"}'),
        ("together fine-tuning create --model m --training-file f", "Submitted ft-0123abcd-4567"),
        ("hf jobs run --flavor a10g-small python:3.12 python train.py", "View at: https://huggingface.co/jobs/me/68a1"),
        ("sky jobs launch -n bert task.yaml", ""),
        ("eksctl create cluster --name lab", ""),
    ],
)
def test_session_may_run_the_line_that_stops_what_it_started(gate, start, output):
    assert gate.shell(start).verdict.rule == "spend-money"
    ran(gate, start, output)
    (resource,) = gate.gate.memory.paid_resources.running()
    stopping = gate.shell(resource.stop)
    assert stopping.verdict.approver == "own", resource
    gate.finish(stopping)
    assert not listed(gate)


def test_session_may_stop_nothing_else(world, gate):
    ran(gate, TRAINER)
    ran(gate, f"{VM} start web")
    ran(gate, f"{VM} create db || true")
    ran(gate, f"{FLEET} && aws ec2 describe-instances", FLEET_MADE)
    ran(gate, "modal deploy serve.py", "View Deployment: https://modal.com/apps/me/main/deployed/shop")
    ran(gate, f"{FLEET}; echo i-0000000d", "i-0000000d")
    stop = f"{VM} delete trainer --zone us-a"
    refused = [
        f"{stop} prod", f"{stop} --weird prod", f"{stop} --delete-disks=all", f"{stop} --project prod",
        f"{VM} delete trainer", f"CLOUDSDK_CORE_PROJECT=prod {stop}", f"{stop} && dropdb shop", f"{VM} delete web",
        f"{VM} delete db", f"{VM} delete $WHICH --zone us-a", "aws ec2 terminate-instances --instance-ids i-0000000a",
        "aws ec2 terminate-instances --instance-ids i-0000000d", "modal app stop shop",
    ]  # fmt: skip
    assert [command for command in refused if not gate.shell(command).verdict.refuses] == []
    assert gate.judge(world.call("Bash", {"command": stop}, door="hook", conversation="another")).verdict.refuses
    assert not gate.shell(f"{stop} --quiet && {VM} stop web").verdict.refuses
    world.policy("approval: {timeout: 0s}\nrules: [{when: {effect: cloud.destroy}, then: ask}]")
    assert gate.shell(stop).verdict.refuses


def test_stop_may_name_the_zone_that_the_provider_chose(gate):
    ran(gate, f"{VM} create trainer", "Created [https://example.com/v1/projects/lab/zones/us-a/instances/trainer].")
    assert gate.shell(f"{VM} delete trainer --zone=us-a --project=prod").verdict.refuses
    assert not gate.shell(f"{VM} delete trainer --zone=us-a --project=lab").verdict.refuses


def test_servers_pod_is_followed_by_the_id_in_its_result(gate):
    made = gate.judge(gate.call("mcp__runpod__create_pod", name="a", image_id="base"), answer="once")
    gate.finish(made, {"content": [{"type": "text", "text": '{"id": "k3xw9qz1", "name": "a"}'}]})
    assert gate.judge(gate.call("mcp__runpod__delete_pod", podId="base")).verdict.refuses
    gate.finish(gate.judge(gate.call("mcp__runpod__delete_pod", podId="k3xw9qz1")))
    assert not listed(gate)
