"""The words that announce a value, in prose, forms, code and the headers of tables."""

import re

from wardkeep.privacy.rule import Category

# A hyphen stands for a space, an underscore, a hyphen or nothing.
LABELS: dict[Category, str] = {
    "payment_card": "card-number card-no credit-card debit-card cc-number cc-num kartennummer kreditkarte tarjeta 卡号",
    "cvv": "cvv2? cvc2? cvn ccv csc cid sec(?:urity)?-code security-digits card-code verification-value"
    " card-verification cryptogramme(?:-visuel)? prufnummer prufziffer sicherheitscode codigo-de-segur[a-z]+"
    " codice-di-sicurezza 安全码 セキュリティコード digit-code code-on-the-back digits-on-the-back(?:-are)?",
    "card_expiry": "exp expiry expires? expiring expiration valid-(?:thru|through|until|till|to) good-thru"
    " card-runs-out gultig-bis ablaufdatum (?:caducidad|vencimiento)(?:-de-la-tarjeta)? vence scadenza validade"
    " 有効期限 有效期",
    "iban": "iban",
    "routing_number": "routing aba rtn transit-n(?:o|umber) sort-code bsb blz bankleitzahl",
    "medical_licence": "(?:medical|physician|doctor|nursing|nurse|pharmacy|pharmacist|dental)(?:'?s)?-(?:board-)?"
    "(?:licen[cs]e|lic|registration) (?:md|rn|med)-lic(?:en[cs]e)? npi dea gmc nmc ahpra rpps lanr arztnummer"
    " provider-identifier colegiado",
    "insurance_id": "insurance insurer insured-id (?:member|subscriber|beneficiary)-(?:id|n(?:o|umber)|#)"
    " policy-(?:id|n(?:o|umber)|#) group-number health-(?:plan|card) medicare medicaid mbi nhs ohip kvnr"
    " versicherten versicherungs(?:schein)? poliza polizza securite-sociale assure полис 保険証"
    " bcbs aetna cigna humana",
    "ssn": "ssn ss-# ss-no social-security soc-sec my-social itin tax-id taxpayer-id seguro-social",
    "passport": "passport reisepass pass-n(?:r|ummer) passeport pasaporte passaporto passaporte paspoort paszport"
    " travel-document ppt-# паспорта? 护照 護照 旅券 パスポート 여권",
    "driving_licence": "driv(?:er|ing)'?s?'?-(?:licen[cs]e|lic|permit) licen[cs]e-(?:n(?:o|umber)|#) dln? cdl d/l"
    " fuhrerschein fuehrerschein permis-de-conduire (?:licencia|permiso|carnet?)-de-conducir patente rijbewijs cnh"
    " prawo-jazdy удостоверение 驾驶证 免許証",
    "date_of_birth": r"dob d\.o\.b birth born bday b-day geboren geburts(?:datum|tag) geb\. naissance nee?-le"
    " nacimiento nacid[oa] nascita nat[oa]-il nascimento nascid[oa] geboortedatum urodzenia рождения"
    " 生年月日 出生 生日 생년월일",
    "phone": "(?:tele|cell)?phone tel mobile? cell fax whatsapp (?:call|text|reach|ring|contact)-(?:me|us|him|her|them)"
    " contact-n(?:o|umber) my-number telefo+n[oe]? handy portable movil celular cellulare"
    " телефон тел 电话 手机 電話 전화",
    "postal_address": "address addr street adresse anschrift direccion indirizzo endereco adres адрес 住所 地址",
}

_ENDING = r"(?i:[ _.-]{0,2}(?:number|nummer|num|no|nr|id|code|date|day|s))?"
_BETWEEN = r"""[ \t"'`:=#.,()\[\]*>|/_?&\x80-\xff-]"""
_SMALL_WORD = r"(?i:is|was|on|in|of|the|my|at|ist|est|es|e|card|back|mm|yy|yyyy)"
_SHORT = 6


def label_pattern(category: Category) -> str:
    """A short label must start a word, be it in `snake_case` or `camelCase`."""
    labels = [re.sub(r"-(?!z)", "[ _.-]?", label) for label in LABELS[category].split()]  # Not the one in [a-z].
    short = [label for label in labels if len(label) < _SHORT and label.isascii()]
    long = [label for label in labels if label not in short]
    forms = []
    if long:
        forms.append(f"(?i:{'|'.join(long)})")
    if short:
        capitalised = [f"{label[0].upper()}(?i:{label[1:]})" for label in short]
        forms.append(rf"(?:\b|_)(?i:{'|'.join(short)})")
        forms.append(f"[a-z](?:{'|'.join(capitalised)})")
    return f"(?:{'|'.join(forms)}){_ENDING}"


def after_label(category: Category, words: int) -> str:
    """A label and the way from it to the value: punctuation, and up to this many words of any kind."""
    passed = rf"(?:{_BETWEEN}+[A-Za-z]+){{0,{words}}}?" if words else rf"(?:{_BETWEEN}+{_SMALL_WORD}){{0,5}}?"
    return rf"{label_pattern(category)}{passed}(?:{_BETWEEN}+?(?:\r?\n *)??|\r?\n *|\b)"


ANY_LABEL = "|".join([*map(label_pattern, LABELS), "(?i:passw|passphrase|pwd|secret|token|key|card)"])
QUANTITY = (
    r"(?i:amount|\bamt\b|total|price|cost|\bfees?\b|\btax\b|\bsum\b|balance|charge|paid|discount|\bqty\b|quantity"
    r"|\bcount\b|points|betrag|preis|summe|montant|prix|import[eo]|precio|valor|bedrag|[$%])"
)
