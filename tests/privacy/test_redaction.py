import json
import sysconfig
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wardkeep
from tests.support.personal import LABELS, Samples
from wardkeep.errors import InputError
from wardkeep.privacy.fields import rewrite
from wardkeep.privacy.redaction import find, redact

KEY = "ghp_" + "a1B2" * 9
PEM = "-----BEGIN RSA PRIVATE KEY-----\n" + "MIIEow1BAAKCAQEA+/\n" * 4 + "-----END RSA PRIVATE KEY-----"


def found(text, **options):
    return [(span.category, text[span.start : span.end]) for span in find(text, **options)]


@pytest.mark.parametrize("category", LABELS)
def test_each_kind_is_found_whole_however_it_is_written(category):
    samples = Samples()
    sentences = [samples.sentence(category) for _ in range(400)]
    missed = [text for text, value in sentences if (category, value) not in found(text)]
    assert len(missed) <= 0.05 * len(sentences), [(text, found(text)) for text in missed[:8]]


def test_international_number_needs_no_label():
    samples = Samples()
    numbers = [samples.phone(["INTERNATIONAL", "E164"]) for _ in range(400)]
    assert [number for number in numbers if found(f"It is {number}.") != [("phone", number)]] == []


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        (f"a\n{PEM}\nb", "a\n[PRIVATE_KEY_1]\nb"),
        (json.dumps({"k": PEM}), '{"k": "[PRIVATE_KEY_1]"}'),
        ("postgres://app:p@ss1@db.example.com/x", "postgres://app:[PASSWORD_1]@db.example.com/x"),
        ("https://a.org/?access_token=9f8e7d6c5b4a3f2e&page=2", "https://a.org/?access_token=[TOKEN_1]&page=2"),
        ('{"password": "correct horse"}', '{"password": "[PASSWORD_1]"}'),
        ("pwd=Tr0ub4dor&3 ?pwd=hunter22&a=1", "pwd=[PASSWORD_1] ?pwd=[PASSWORD_2]&a=1"),
        ("secret_key = qJblrYUtnGEMI/K7NDENG/cPxRgiCYWQ", "secret_key = [API_KEY_1]"),
        ('{"exp_month": 4, "exp_year": 2031}', '{"exp_month": [CARD_EXPIRY_1], "exp_year": [CARD_EXPIRY_2]}'),
        ('note,ssn\n"a\nb","536,904,399"\n5" nail,219099999', 'note,ssn\n"a\nb","[SSN_1]"\n5" nail,[SSN_2]'),
        ('<add key="ApiKey" value="Rm93kLq27Zx81Vp45Ty6"/>', '<add key="ApiKey" value="[API_KEY_1]"/>'),
        ("<password>hunter22x</password>", "<password>[PASSWORD_1]</password>"),
        ("API-Schlüssel: Tz4Kq9Wm2Xr7Lp1Vn8Bc", "API-Schlüssel: [API_KEY_1]"),
        ("Tel.: 030 / 1234 5678, BLZ: 370 400 44", "Tel.: [PHONE_1], BLZ: [ROUTING_NUMBER_1]"),
        ("the digits on the back are 412", "the digits on the back are [CVV_1]"),
        ("vencimiento de la tarjeta: 02/30", "vencimiento de la tarjeta: [CARD_EXPIRY_1]"),
        ("sara at gmail dot com, CRM-SP 123456", "[EMAIL_1], CRM-SP [MEDICAL_LICENCE_1]"),
        ("sec code 7731, card runs out 09/26", "sec code [CVV_1], card runs out [CARD_EXPIRY_1]"),
        ("last four of my SSN are 4399", "last four of my SSN are [SSN_1]"),
        ("blocked 185.220.101[.]4", "blocked [IP_ADDRESS_1]"),
        ("Jane (b. 14 Feb 1979), CDL: A123-4567", "Jane (b. [DATE_OF_BIRTH_1]), CDL: [DRIVING_LICENCE_1]"),
        ("P<UTOERIKSSON<<ANNA".ljust(44, "<") + "\n" + "L898902C36UTO7408122F".ljust(44, "<"), "[PASSPORT_1]"),
        ("at 350 5th ave apt 4b now", "at [POSTAL_ADDRESS_1] now"),
        ("insurance number: QQ 12 34 56 C", "insurance number: [INSURANCE_ID_1]"),
        ("machine a.org login me password s3cr3t99", "machine a.org login me password [PASSWORD_1]"),
        ('{"auth": "Ym9iOnMzY3IzdFBhc3M5MTIz"}', '{"auth": "[TOKEN_1]"}'),
        ("client-key-data: LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBL", "client-key-data: [PRIVATE_KEY_1]"),
        ("define('DB_PASSWORD', 'Tr0ub4dor');", "define('DB_PASSWORD', '[PASSWORD_1]');"),
        ("- name: DB_PASSWORD\n  value: Tr0ub4dor", "- name: DB_PASSWORD\n  value: [PASSWORD_1]"),
        ('api_key: str = "q8Zr2LmX9vB4nT7kW1pY"', 'api_key: str = "[API_KEY_1]"'),
        (
            'n,card\n1,4539148803436467.0\n2,"4,012,888,888,881,881"',
            'n,card\n1,[PAYMENT_CARD_1].0\n2,"[PAYMENT_CARD_2]"',
        ),
        ("DB_PASSWORD=swordfish", "DB_PASSWORD=[PASSWORD_1]"),
        ("My password is hunter22.", "My password is [PASSWORD_1]."),
        (json.dumps(f"to:\nana@example.com\n{KEY}"), '"to:\\n[EMAIL_1]\\n[API_KEY_1]"'),
        ("4111 1111 1111 1111 12/27 123", "[PAYMENT_CARD_1] [CARD_EXPIRY_1] [CVV_1]"),
        ("卡４１１１１１１１１１１１１１１１。", "卡[PAYMENT_CARD_1]。"),
        ("ES91 2100 0418 4502 0005 1332 EUR", "[IBAN_1] EUR"),
        ("(415) 555-2671 or 020 7946 0958", "[PHONE_1] or [PHONE_2]"),
        ("patientDob=1980-03-04", "patientDob=[DATE_OF_BIRTH_1]"),
        ("The passport number for Ana Silva is X1234567", "The passport number for Ana Silva is [PASSPORT_1]"),
        ("Staff\n\nid;ssn;n\r\n1;536904399;536904399\r\n", "Staff\n\nid;ssn;n\r\n1;[SSN_1];536904399\r\n"),
        (
            "a\n" * 9 + "| n | DOB |\n|---|---|\n| 1 | 3/4/80 |",
            "a\n" * 9 + "| n | DOB |\n|---|---|\n| 1 | [DATE_OF_BIRTH_1] |",
        ),
    ],
)
def test_value_is_replaced_and_the_text_around_it_kept(text, redacted):
    assert redact(text).text == redacted


@pytest.mark.parametrize(
    "text",
    [
        "paste your API key into config.toml",
        "order number 536904399, order 536-90-4399",
        "commit 3a89eb4c1f0d4e6b8a7c9d2e5f1a0b3c4d5e6f70 sha256:" + "0123456789abcdef" * 4,
        "550e8400-e29b-41d4-a716-446655440000 4111111111111112",
        "version 1.2.3.4, v10.2.3.4, pkg==4.8.0.76, Chrome/120.0.0.0, 1.3.6.1.4.1, 127.0.0.1, 255.255.255.0",
        "2024-03-04T12:30:45.123456+01:00 1709555445 1709555445123 04/03/2024 12:30:45 +0100 20240304123045",
        "token = self.next_token(); password: str = settings.DB_PASSWORD; api_key=os.environ['KEY']",
        'API_KEY="your-api-key-here" password="${PASSWORD}" secret: <secret> PASSWORD=$1',
        "git@github.com:a/b.git logo@2x.png react@18.2.0 @types/node a@b.dot(c)",
        "login(password=auth_info[2]) exp 1024, insurance costs 12000, passport@0.6.0",
        'GPG_KEY=7169605F62C751356D054A26A821E680E5FA6305 ["password", "password2"] first pass: 12345678',
        "build 1.0.0+20130313144700, total+1234567890",
        "Step 3 Open Google Drive, look at the dot com years, CRM 123456, <password>${env.PASSWORD}</password>",
        "x[1::2] std::vector fe::add 00:1a:2b:3c:4d:5e",
        "x = 0.4111111111111111 + 1234567890; +3.14159265358",
        "PWD=/home/app2 next_page_token=9f8e7d6c5b4a3f2e expires 2025-12-31, 3 miles down the road",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert found(text) == []


def test_source_code_is_left_alone():
    library = Path(sysconfig.get_path("stdlib"))
    files = [file for name in ("asyncio", "json", "logging", "re", "sqlite3") for file in (library / name).glob("*.py")]
    hits = [hit for file in files for hit in found(file.read_text(encoding="utf-8"))]
    assert len(files) > 40
    assert [hit for hit in hits if hit[0] != "email"] == []


def test_same_value_gets_the_same_number_and_none_that_is_taken():
    text = "[EMAIL_1] a@example.com b@example.com A@example.com"
    assert wardkeep.redact(text).text == "[EMAIL_1] [EMAIL_2] [EMAIL_3] [EMAIL_2]"


def test_kinds_can_be_chosen_by_name_or_class():
    text = f"a@example.com {KEY} 203.0.113.9"
    assert redact(text, ["secret", "email"]).text == "[EMAIL_1] [API_KEY_1] 203.0.113.9"
    with pytest.raises(InputError, match='unknown kind "emial"'):
        redact(text, "emial")


@given(st.text(st.characters() | st.just("\ud83d")), st.text())
@pytest.mark.slow
def test_offsets_are_right_after_any_text(before, after):
    text = f"{before} ; ana@example.com ; {after}"
    assert ("email", len(before) + 3, len(before) + 18) in redact(text, "email").spans


@pytest.mark.parametrize("value", [KEY, PEM.replace("MIIE", "MIIE" * 4000)], ids=["short", "long"])
def test_value_is_found_once_wherever_a_window_ends(value):
    for start in (*range(32_724, 32_774, 7), *range(36_824, 36_874, 7)):
        assert [hit for _, hit in found(f"{' ' * start}{value} {'.' * 9000}")] == [value]


def test_field_names_label_the_values_in_a_structure():
    def change(text, label):
        return "?" if find(text, label=label) else text

    record = {
        "cvv": 123,
        "n": 123,
        "passport": {"number": "X1234567"},
        "a@example.com": [{"name": "dob", "value": "3/4/80"}],
    }
    assert rewrite(record, change) == {
        "cvv": "?",
        "n": 123,
        "passport": {"number": "?"},
        "?": [{"name": "dob", "value": "?"}],
    }
