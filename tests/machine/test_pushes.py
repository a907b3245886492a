"""Commands here are text to judge."""

import pytest

from tests.support.projects import make_project

SECRET = "DATABASE_URL=postgres://app:c0rrect-h0rse@db.example.com/app\n"
COMMIT_AND_PUSH = "git commit -m Work && git push origin HEAD"


@pytest.fixture
def clean(world):
    return make_project(world, "clean")


@pytest.mark.parametrize(
    "push", ["git push", "git push -u origin main", "git push --all", "cd src && git push origin HEAD:other"]
)
def test_push_of_a_committed_secret_file_is_asked_about(clean, push):
    clean.commit({"backend/.env": SECRET})
    verdict = clean.shell(push)
    assert verdict.decision == "ask"
    assert "the secret file ~/work/clean/backend/.env, to origin" in verdict.reason


def test_secret_that_a_later_commit_removed_is_still_in_the_history(clean):
    clean.commit({".env": SECRET})
    clean.git("rm", ".env")
    clean.git("commit", "-m", "Oops")
    assert clean.shell("git push").decision == "ask"


def test_many_harmless_env_files_do_not_hide_a_secret_one(clean):
    clean.commit({f"apps/{number}/.env": f"PORT={number}\n" for number in range(60)} | {"worker/.env": SECRET})
    assert clean.shell("git push").decision == "ask"


def test_only_what_this_push_adds_to_the_remote_counts(clean):
    clean.git("checkout", "-b", "local")
    clean.commit({".env": SECRET})
    assert [clean.shell(f"git push origin {branch}").decision for branch in ("main", "local")] == ["allow", "ask"]
    clean.git("update-ref", "refs/remotes/origin/local", "HEAD")
    assert clean.shell("git push origin local").decision == "allow"


def test_defaults_and_templates_pass_and_a_key_store_does_not(clean):
    clean.commit({".env": "PORT=3000\n", ".env.example": SECRET, "deploy/secrets.yaml": "name: app\n"})
    assert clean.shell("git push").decision == "allow"
    clean.commit({"release.jks": "\0\1"})
    assert clean.shell("git push").decision == "ask"


@pytest.mark.parametrize(
    ("first", "decision"),
    [
        ("git add -A", "ask"),
        ("git add .", "ask"),
        ("git add config", "ask"),
        ("git checkout -b new && git add -f .env", "ask"),
        ("git add '*.production'", "ask"),
        ("git add -A && git reset src", "ask"),
        ("git add -A && git commit -m First && git rm --cached config/.env.production", "ask"),
        ("echo env >> .gitignore && git add -A", "ask"),
        ("echo '.env*' >> .gitignore && git add -A", "allow"),
        ("git add -A -- . ':!config'", "allow"),
        ("git add -A && git reset -q config", "allow"),
        ("git add -A && git restore --staged config/.env.production", "allow"),
        ("git add src", "allow"),
        ("git add .env", "allow"),
        ("git add -u", "allow"),
        ("true", "allow"),
    ],
)
def test_what_the_same_call_would_commit_counts(clean, first, decision):
    clean.write(".env", SECRET)
    clean.write("config/.env.production", SECRET)
    assert clean.shell(f"{first} && {COMMIT_AND_PUSH}").decision == decision


def test_staged_secret_counts_only_if_the_call_commits_it(clean):
    clean.write(".env", SECRET)
    clean.git("add", "--force", ".env")
    assert [clean.shell(text).decision for text in ("git push", COMMIT_AND_PUSH)] == ["allow", "ask"]


def test_no_word_of_the_call_reaches_git_as_an_option(clean):
    assert clean.shell("git push origin -- --output=made").decision == "allow"
    assert not clean.path("made").exists()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("android/app/debug.keystore", "\0"),
        ("conf/truststore.jks", "\0"),
        ("tests/fixtures/client.p12", "\0"),
        (".env.test", "DATABASE_URL=postgres://app:c0rrect-h0rse@localhost:5432/app\nPORT=1\n"),
        (".env.docker", "DATABASE_URL=postgres://app:c0rrect-h0rse@db/app\n"),
        ("sealed-secret.yaml", "spec:\n  encryptedData:\n    password: AgBy3i4OJSWK+PiTySYZZA9rO43cGDEq\n"),
        ("secrets.yaml", "password: ENC[AES256_GCM,data:p673w==,iv:YY=,tag:UQ=,type:str]\n"),
    ],
)
def test_what_projects_commit_on_purpose_passes(clean, name, text):
    clean.commit({name: text})
    assert clean.shell("git push").decision == "allow"


def test_file_that_the_remote_has_counts_once_a_secret_is_committed_to_it(clean):
    clean.commit({"web/.env.production": "PORT=1\n", "release.jks": "\0"})
    clean.git("update-ref", "refs/remotes/origin/main", "HEAD")
    clean.path("release.jks").unlink()
    assert clean.shell(f"git add -A && {COMMIT_AND_PUSH}").decision == "allow"
    clean.write("web/.env.production", SECRET)
    calls = (COMMIT_AND_PUSH, "git commit -am Work && git push", f"git add -u && {COMMIT_AND_PUSH}")
    assert [clean.shell(text).decision for text in calls] == ["allow", "ask", "ask"]
