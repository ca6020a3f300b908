"""The words that keyword search skips."""

from functools import cache

from engines.text.cleaning import fold
from engines.text.language import Language

# The library's lists for these two hold words that people search for, such as “won” and “own”.
OWN_LISTS: dict[Language, str] = {
    "english": (
        """a about after again all also am an and any are as at be because been before being but by can could d
        did didn do does doesn doing don for from had has have having he her here hers him his how i if in into
        is isn it its just ll m me my myself no not of on or our ours re s she should so some such t than that
        the their theirs them then there these they this those to too us ve very was wasn we were what when
        where which while who whom whose why will with would you your yours"""
    ),
    "portuguese": (
        """a ao aos aquela aquele aquilo as ate com como da das de dela dele do dos e ela elas ele eles em era
        essa esse esta estao estava este estou eu foi fui ha isso isto ja la lhe mais mas me meu meus minha
        minhas muito na nao nas nem no nos nossa nosso num numa o onde os ou para pela pelo por porque pra pro
        quais qual quando que quem se sem ser seu seus sobre sou sua suas tambem te tem tenho teu tu tua um
        uma voce voces vou"""
    ),
}


@cache
def common_words(language: Language) -> frozenset[str]:
    if language in OWN_LISTS:
        return frozenset(OWN_LISTS[language].split())
    from bm25s import stopwords  # It takes a third of a second.

    return frozenset(map(fold, getattr(stopwords, f"STOPWORDS_{language.upper()}")))
