"""Passwords, keys and card numbers, which must never become memories."""

import re

HIDDEN = "[hidden]"

NAMED = re.compile(
    r"\b(?:pass(?:word|code|phrase|wd)|pwd|pin|cvv|cvc|senha|palavra[- ](?:passe|chave)|token|secret|"
    r"(?:api|access|secret|private|licen[cs]e|recovery|ssh)[ _-]?key|chave (?:d[ae] )?(?:api|privada|secreta|pix)|"
    r"(?:seed|recovery) phrase|(?:security|door|alarm|safe|access|unlock|backup|recovery) (?:code|answer)|"
    r"c[oó]digo d[eoa] (?:seguran[cç]a|acesso|alarme|cofre|porta)|social security number|ssn)"
    r"(?! (?:manager|policy|reset|limit|to)\b)"
    r"(?:\b[^.!?\n]{0,40}?(?:\b(?:is|was|é|era)\b:?|[:=]|'s\b)\s*(?P<value>[^\n]+?)(?=[.!?,;]?(?:$|\n)|[.!?,;] )"
    r"|\s+(?P<bare>\S*\d\S{2,}))",
    re.IGNORECASE,
)
KEY = re.compile(
    r"\b(?:sk|pk|rk|ghp|gho|github_pat|glpat|xox[abp]|hf|kith)[-_][\w-]{12,}|\bAKIA[A-Z0-9]{12,}|\bAIza[\w-]{20,}"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*|(?<=://)[^\s:/@]+:[^\s/@]+(?=@)|\b\d{3}-\d{2}-\d{4}\b"
    r"|\b[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4}){3,7}\b|\b(?=[a-zA-Z]*\d)(?=\d*[a-zA-Z])[a-zA-Z0-9]{28,}\b"
)
NAMED_AFTER = re.compile(
    r"(?<!\S)(?=\S*[\d_!@#$%&*])\S+(?= (?:is|was|é|era) (?:my|our|the|a minha|a nossa|o meu|minha|meu|a) "
    r"(?:[\w-]+ ){0,2}(?:pass(?:word|code|phrase)|pin|senha|palavra[- ]passe)\b)",
    re.IGNORECASE,
)
CARD = re.compile(r"(?<![\d+])\d(?:[ -]?\d){12,18}(?!\d)")


def redact(text: str) -> str:
    for pattern in (KEY, CARD, NAMED_AFTER):
        text = pattern.sub(HIDDEN, text)
    return NAMED.sub(_hide_value, text)


def has_secret(text: str) -> bool:
    return HIDDEN in redact(text)


def _hide_value(match: re.Match[str]) -> str:
    start = match.start("value" if match["value"] else "bare")
    # "My secret is that I hate jazz" and "a token is a unit of text" give nothing away.
    is_ordinary_word = re.match(r"token|secret\b(?![ _-]?key)|pin", match[0], re.IGNORECASE)
    if is_ordinary_word and not re.search(r"\d", match["value"] or match["bare"]):
        return match[0]
    return match.string[match.start() : start] + HIDDEN
