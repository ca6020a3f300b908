"""Separates what a writer says from what they only quote, paste or ask to have written."""

import re

from engines.text.sentences import without_code

QUOTED = re.compile(r"(?<!\d)\"[^\"]*\"|“[^”]*”|«[^»]*»|(?m:^ {0,3}>.*$)")
# Anything shorter in quotes is a name or a title.
LONG_QUOTE = 32
# A request about a text, up to the colon or blank line after which that text follows.
HANDS_OVER = re.compile(
    r"\b(?:translate|proofread|rewrite|reword|rephrase|summari[sz]e|paraphrase|pasted?|forwarded|"
    r"(?:fix|check|correct|edit|improve|polish|review|shorten|reply to|respond to) (?:this|the following|the grammar)|"
    r"(?:this|the following|an?) (?:e-?mail|letter|review|post|message|excerpt|passage|paragraph|poem|chapter)|"
    r"(?:wrote|sent me|texted|lyrics|monologue)|tradu[zç]\w*|resum[ae]|reescrev[ae]|corri[jg][ae]|rev[êe]|revis[ae])\b"
    r"[^:\n]{0,120}(?::\s|\n\s*\n)",
    re.IGNORECASE,
)
ASKS_FOR_TEXT = re.compile(
    r"\b(?:translate|proofread|rewrite|reword|rephrase|how (?:do|would) (?:you|i) say|tradu[zç]\w*|reescrev[ae]|"
    r"como se diz|(?<!how do i )(?<!how to )(?<!should i )(?:write|draft|compose|continue|tell|give|make up|escrev[ae]|redi[jg][ae]|cont[ae])\b"
    r"(?! (?:me )?about\b)(?:(?!\b(?:your|honest|straight|tua|sua)\b)[^.?!\n]){0,40}"
    r"\b(?:story|stories|poem|haiku|song|lyrics|letter|e-?mail|message|note|speech|toast|scene|dialogue|monologue|bio|"
    r"post|review|essay|joke|caption|paragraph|reply|apology|história|poema|carta|mensagem|cena|diálogo|piada|texto))\b",
    re.IGNORECASE,
)
CLAUSE_BREAK = re.compile(
    r"(?:[,;]|\s[-–—])?\s+(?:and|but|so|because|though|although|since|bc|e|mas|porque)\s+"
    r"(?=(?:i|i['’]\w+|im|my|we|our|the|it|eu|meu|minha|[oa]s?|sou|tenho|estou|hoje|today|now)\b)|;\s+|,\s+(?=(?:i|my)\b)",
    re.IGNORECASE,
)


def own_words(text: str) -> str:
    """Without code, long quotations, and text that was pasted in to be worked on."""
    text = QUOTED.sub(_unless_title, without_code(text))
    handed = HANDS_OVER.search(text)
    return (text[: handed.end()] if handed else text).strip()


def asks_for_text(text: str) -> bool:
    """Whether the answer will be in someone else's voice: a story, a letter, a translation."""
    return bool(ASKS_FOR_TEXT.search(text))


def split_clauses(sentence: str) -> list[str]:
    return [clause.strip(" ,") for clause in CLAUSE_BREAK.split(sentence) if clause.strip(" ,")]


def _unless_title(quoted: re.Match[str]) -> str:
    return quoted[0] if len(quoted[0]) < LONG_QUOTE and not quoted[0].lstrip().startswith(">") else "“…”"


SELF_STATEMENT = re.compile(
    r"(?:(?:^|(?<=[.!?] ))as an? |\b(?:i(?:['’]?m|['’]ve)?|my|we|(?:eu )?(?:não )?(?:sou|tenho|moro|vivo|trabalho|gosto|adoro|"
    r"detesto|odeio)|(?:[oa] )?(?:meu|minha)) )"
    r"(?:(?! (?:and|but|so|because|bc|since|though|e|mas|porque) |\. )[^,;:?!\n(])+",
    re.IGNORECASE,
)


def self_statements(text: str) -> list[str]:
    """The shortest stretches in which the writer speaks of themselves, such as “I'm vegan” amid a request."""
    found = [re.sub(r"^as\b", "I'm", match[0], flags=re.IGNORECASE) for match in SELF_STATEMENT.finditer(text)]
    return [words.strip(" .") for words in found]
