"""Tells Portuguese from English, the two languages that Kith has rules for."""

import re
from typing import Literal

from engines.text.cleaning import fold

Language = Literal["english", "portuguese"]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


COMMON: dict[Language, frozenset[str]] = {
    "english": _words(
        """a about after again all also am an and any are as at be because been before being but by can could d
        did didn do does doesn doing don for from had has have having he her here hers him his how i if in into
        is isn it its just ll m me my myself no not of on or our ours re s she should so some such t than that
        the their theirs them then there these they this those to too us ve very was wasn we were what when
        where which while who whom whose why will with would you your yours"""
    ),
    "portuguese": _words(
        """a ao aos aquela aquele aquilo as ate com como da das de dela dele do dos e ela elas ele eles em era
        essa esse esta estao estava este estou eu foi fui ha isso isto ja la lhe mais mas me meu meus minha
        minhas muito na nao nas nem no nos nossa nosso num numa o onde os ou para pela pelo por porque pra pro
        quais qual quando que quem sao se sem ser seu seus sobre sou sua suas tambem te tem tenho teu tu tua um
        uma voce voces vou"""
    ),
}
PORTUGUESE_LETTERS = re.compile("[ãõçÃÕÇ]")
PORTUGUESE_WORDS = _words("ola oi obrigado obrigada gosto adoro moro bom boa sim tudo")


def language_of(text: str) -> Language:
    words = re.findall(r"\w+", fold(text))
    english, portuguese = (sum(map(common.__contains__, words)) for common in COMMON.values())
    portuguese += len(PORTUGUESE_LETTERS.findall(text)) + sum(map(PORTUGUESE_WORDS.__contains__, words))
    return "portuguese" if portuguese > english else "english"
