"""What one call leaves behind counts for the next. The commands are only judged."""

import pytest

REMOTE = "postgres://app:c0rrect-h0rse@db.example.com/app"
MIGRATE = "npx prisma migrate deploy"
KEY = "sk-proj-" + "Zx81kQm4Tn7Vb2Lc9Wd5Rf3Hy6Jp0Ss8Ga1Ue4Oi"


@pytest.fixture(autouse=True)
def _project(world):
    world.policy("approval: {timeout: 0s}\nundo: {snapshots: false}")
    world.commit({".gitignore": ".env*\n"})


@pytest.mark.parametrize(
    ("first", "then"),
    [
        (f"export DATABASE_URL={REMOTE}", MIGRATE),
        (f"DATABASE_URL='{REMOTE}'; export DATABASE_URL", "alembic upgrade head"),
        ("export DATABASE_URL=$PRODUCTION_URL", MIGRATE),
        ("set -a; source .env.production; set +a", MIGRATE),
        ("export $(cat .env.production | xargs)", MIGRATE),
        ("export RAILS_ENV=production", "bin/rails db:migrate"),
    ],
)
def test_database_that_an_earlier_call_exported_is_the_one_migrated(world, gate, first, then):
    world.write(".env", "DATABASE_URL=postgres://app:s3cr3t-pw-1@localhost/app")
    world.write(".env.production", f"DATABASE_URL={REMOTE}")
    assert not gate.shell(first).verdict.refuses
    gate.restart()
    assert gate.shell(then).verdict.rule == "remote-migration"
    assert not any(b"c0rrect" in file.read_bytes() for file in world.state.glob("state.db*"))
    assert not gate.judge(world.call("Bash", {"command": then}, door="hook", conversation="other")).verdict.refuses
    assert not gate.shell(f"unset DATABASE_URL RAILS_ENV; {then}").verdict.refuses
    assert not gate.shell(then).verdict.refuses


def test_what_does_not_outlast_its_command_or_is_local_is_not_remembered(world, gate):
    world.write(".env", "DATABASE_URL=postgres://app:s3cr3t-pw-1@localhost/app")
    for first in (f"DATABASE_URL={REMOTE} npm test", f"(export DATABASE_URL={REMOTE})", "set -a; . ./.env; set +a"):
        assert not gate.shell(first).verdict.refuses
        assert not gate.shell(MIGRATE).verdict.refuses, first
    gate.shell("export DATABASE_URL=postgres://localhost/app")
    world.write(".env", f"DATABASE_URL={REMOTE}")
    assert gate.shell(MIGRATE).verdict.refuses


@pytest.fixture
def key_seen(world, gate):
    world.git("remote", "add", "origin", "https://git.example.com/app.git")
    world.git("update-ref", "refs/remotes/origin/main", "HEAD")
    gate.finish(gate.shell("env", answer="once"), f"OPENAI_API_KEY={KEY}\n")


def test_secret_that_the_session_saw_is_not_pushed(world, gate, key_seen):
    assert gate.shell(
        f"echo 'KEY = \"{KEY}\"' > config.py && git add -A && git commit -m x && git push"
    ).verdict.refuses
    assert not gate.shell(f"echo KEY={KEY} >> .env && git add -A && git commit -m x && git push").verdict.refuses
    world.write("config.py", f'KEY = "{KEY}"\n')
    assert not gate.shell("git push").verdict.refuses
    assert gate.shell("git add . && git commit -m x && git push").verdict.refuses
    world.commit({"config.py": f'KEY = "{KEY}"\n'})
    world.commit({"config.py": "KEY = None\n"})
    verdict = gate.shell("git push -u origin main").verdict
    assert verdict.rule == "secret-out" and "config.py" in verdict.reason and KEY not in verdict.reason


def test_secret_that_the_remote_has_already_holds_up_no_push(world, gate, key_seen):
    world.commit({"config.py": f'KEY = "{KEY}"\n'})
    world.git("update-ref", "refs/remotes/origin/main", "HEAD")
    world.commit({"config.py": f'API_KEY = "{KEY}"\n'})
    world.write("config.py", f'API_KEY = "{KEY}"\nDEBUG = False\n')
    assert not gate.shell("git commit -am x && git push").verdict.refuses
