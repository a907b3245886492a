import pytest

from wardkeep.privacy.secrets import MAX_TEXT, mask, mask_lines


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("é sk-ant-api03-" + "a" * 30 + " é", "é [masked] é"),
        ("postgres://app:p@ss@db/x", "postgres://app:[masked]@db/x"),
        ("curl -H 'Authorization: Bearer abc.def.ghi' x", "curl -H 'Authorization: Bearer [masked]' x"),
        ("PGPASSWORD=hunter2 psql", "PGPASSWORD=[masked] psql"),
        ('{"client_secret": "a b"}', '{"client_secret": "[masked]"}'),
        ("AWS_SECRET_ACCESS_KEY=abc/def", "AWS_SECRET_ACCESS_KEY=[masked]"),
        ("https://a.org/?api_key=abc&page=2", "https://a.org/?api_key=[masked]&page=2"),
        ("docker login -u me -p hunter2 reg", "docker login -u me -p [masked] reg"),
        ("redis-cli -h db -a hunter2 ping", "redis-cli -h db -a [masked] ping"),
        (f"git clone https://{'8f14' * 10}@a.org/b", "git clone https://[masked]@a.org/b"),
        (f"curl -H 'Cookie: a=b; sessionid={'k2j4' * 8}' x", "curl -H 'Cookie: a=b; sessionid=[masked]' x"),
        ("MAPS_KEY=q8Zr2LmX9vB4nT7kW1pY6sD3 make", "MAPS_KEY=[masked] make"),
        ("login --password hunter2", "login --password [masked]"),
        ("curl -s -u me:hunter2 x", "curl -s -u me:[masked] x"),
        ("-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY----- x", "[masked] x"),
    ],
)
def test_secret_is_masked(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize("text", ["TOKEN=$(cat f)", 'token="$TOKEN"', "paste your API key into config.toml", "a" * 40])
def test_text_with_no_secret_is_kept(text):
    assert mask(text) == text


def test_secret_across_the_cut_is_not_half_shown():
    assert "ghp_" not in mask("x" * (MAX_TEXT - 10) + " ghp_" + "a" * 36 + " " * 9000)


def test_masking_a_long_secret_does_not_pull_half_of_another_into_view():
    key = "-----BEGIN RSA PRIVATE KEY-----\n" + "q7Vt\n" * 1000 + "-----END RSA PRIVATE KEY----- "
    for length in range(MAX_TEXT + 4070, MAX_TEXT + 4090):
        assert "ghp_" not in mask(key.ljust(length, ".") + " ghp_" + "k7Qm" * 9)


def test_a_column_of_passwords_is_masked():
    table = "user,password\nana,Tr4ck-Lamp-92x\nbob,swordfish\n"
    assert mask(table) == mask_lines(table) == "user,password\nana,[masked]\nbob,[masked]\n"


@pytest.mark.parametrize("secret", ["blue whale 42", "salt & pepper; 9", "correct horse battery staple lamp oak"])
@pytest.mark.parametrize(
    "table",
    [
        "user,password\nana,{}\n",
        'Password,User\n"{}",ana\n',
        "| User | Password |\n|---|---|\n| ana | {} |\n",
        "cat > users.tsv <<EOF\nuser\tpassphrase\nana\t{}\nEOF",
    ],
)
def test_a_cell_with_spaces_is_masked_by_its_heading(table, secret):
    assert mask(table.format(secret)) == table.format("[masked]")


@pytest.mark.parametrize(
    "text", [": a,password\n: b,c; rm -rf drafts", "| Token | Meaning |\n|---|---|\n| EOF | End |"]
)
def test_a_heading_does_not_hide_a_command_or_a_plain_word(text):
    assert mask(text) == text
