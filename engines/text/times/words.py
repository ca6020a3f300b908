"""The words for days and times in each language, and what each is in the notation."""

import re
import unicodedata
from functools import cache
from importlib import import_module

from engines.loading import loaded_once
from engines.text.language import NAMES

MONTHS = [
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
]
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
UNITS = ["second", "minute", "hour", "day", "week", "month", "year"]
PARTS_OF_DAY = ["morning", "afternoon", "evening", "night"]
UNKNOWN = "?"
LONGEST_NAME = 5  # In words.
# What the libraries lack, without accents. A word that is in neither makes its phrase unclear.
OWN_WORDS = {
    "": "ish,sharp,since,during,until,till,til,to,through,for,another,more,starting,desde,ate,hasta,para,pra,por,do,da,na,no,"
    "nos,depuis,jusqu,pour,du,seit,bis,ab,auf,noch,fur,die,dal,fino,per,di,la,l,o,到,从,起,份",
    "?": "after,apres",
    "half": "half,half past,meia,meio,media,demi,demie,halbe,halben,mezz,mezza,mezzo,半,个半",
    "half_to": "halb",
    "quarter": "quarter past,cuarto,quart,un quarto,一刻",
    "hour": "hrs,std,个小时",
    "the": "the,el,le,il,au,al,dem,den,zum",
    "a": "a,an",
    "at": "at,as,ao,a las,a la,alle,um,vers,gegen,around,verso le,sobre las,so um",
    "in": "in,daqui,daqui a,d ici,dentro de,tra,fra,nel,后",
    "ago": "faz",
    "this": "this,este,esta,neste,nesta,essa,ce,cet,diesen,questo,questa,这",
    "next": "next,proximo,proxima,que vem,que viene,prochain,prochaine,nachsten,prossimo,prossima",
    "last": "last,passado,passada,pasado,pasada,dernier,derniere,letzten,scorso,scorsa",
    "end": "end,fim,fin,ende,fine,底",
    "th": "st,nd,rd,th,er,号",
    "1 th": "first,primeiro,primero,premier,ersten,primo",
    "oclock": "o clock,uhr,点",
    "oclock 30": "点半",
    "12:00": "noon,meio dia,mediodia,midi,mittag,mezzogiorno,中午",
    "24:00": "midnight,meia noite,medianoche,minuit,mitternacht,mezzanotte",
    "morning": "manha,la manana,matin,fruh,morgens,mattina,早上,上午",
    "afternoon": "tarde,apres midi,nachmittag,pomeriggio,下午",
    "evening": "soir,soirs,abend,abends,sera,sere,晚上",
    "night": "noite,noche",
    "+0day morning": "esta manana,heute morgen",
    "+0day evening": "tonight,stasera,今晚",
    "+0day": "hj,heut",
    "+1day morning": "明早",
    "+1day evening": "明晚",
    "30 minute": "mezzora",
    "+1day": "tmr,tmrw",
    "+2day": "depois de amanha,pasado manana,dopodomani",
    "weekend": "weekend,week end,fim de semana,fin de semana,wochenende,周末",
    "every": "every,each,todo,toda,todos os,todas as,cada,todos los,los,chaque,tous les,toutes les,jeden,jede,jedes,immer,ogni,"
    "tutti i,tutte le,每",
    "every morning": "jeden morgen,cada manana",
    "every day": "daily,everyday,diariamente,a diario,taglich",
    "every workday": "weekday,weekdays,dias uteis,entre semana,en semaine,werktags,giorni feriali,工作日",
    "every week": "weekly,semanal,wochentlich",
    "every month": "monthly,mensal,mensual,monatlich",
    "every year": "yearly,annually,anual,jahrlich",
}


def notation(phrase: str, language: str) -> str:
    pieces = re.findall(r"\d+(?:[-:.]\d+)*|[a-z]+|\S", _fold(phrase))

    def fit(code: str) -> tuple[int, bool]:
        return sum(len(piece) for piece in pieces if piece in _words(code)), code == language

    words = _vocabulary(max(NAMES, key=fit))  # The language of a short message is often guessed wrong.
    meanings = []
    while pieces:
        length, meaning = 1, pieces[0] if pieces[0][0].isdigit() else UNKNOWN
        for count in range(1, LONGEST_NAME + 1):
            for name in (" ".join(pieces[:count]), "".join(pieces[:count])):
                if name in words and (" " in name or count == 1 or not name.isascii()):
                    length, meaning = count, words[name]
        meanings.append(meaning)
        pieces = pieces[length:]
    return " ".join(" ".join(meanings).split())


@cache
def library_words(language: str) -> dict[str, str]:
    """dateparser's words for a language, each with its notation."""
    data = import_module(f"dateparser.data.date_translation_data.{language}").info
    words = dict.fromkeys(data["skip"], "")
    for meaning in (*MONTHS, *WEEKDAYS, *UNITS, *PARTS_OF_DAY, "am", "pm", "ago", "in"):
        for name in data.get(meaning, []):
            is_name = meaning in MONTHS or meaning in WEEKDAYS
            if len(name) > 2 or not name.isascii() or not (is_name or len(name) == 1):  # Not "we", "so" or "a".
                words[name.lower()] = meaning if words.get(name.lower()) in (None, "", meaning) else UNKNOWN
    for meaning, names in data["relative-type"].items():
        if shift := re.fullmatch(r"(in )?(\d) (day|week|month|year)(?: ago)?", meaning):
            count = int(shift[2]) if shift[1] else -int(shift[2])
            words |= dict.fromkeys(names, f"{count:+}{shift[3]}")
    return {name: meaning for name, meaning in words.items() if _fold(name)}


@loaded_once
def _words(language: str) -> dict[str, str]:
    from unicode_rbnf import RbnfEngine

    words = {_fold(name): meaning for name, meaning in library_words(language).items()}
    numerals = RbnfEngine.for_language(language)
    for number in range(1, 61):
        for rules, spelling in numerals.format_number(number).text_by_ruleset.items():
            if not rules.endswith("-days"):  # Those of the lunar calendar.
                words.setdefault(_fold(spelling.replace("\xad", "")), str(number))
    for name, meaning in list(words.items()):
        if meaning in WEEKDAYS and language == "zh":  # "Next week" and "Wednesday" share their 周.
            for prefix, week in (("上", "-1week"), ("这", "+0week"), ("本", "+0week"), ("下", "+1week")):
                words[prefix + name] = f"{week} {meaning}"
        elif meaning in WEEKDAYS and len(name) > 4:
            words[f"{name}s"] = f"every {meaning}"
    return words


@cache
def _vocabulary(language: str) -> dict[str, str]:
    """The words of all languages. Where they disagree, this one decides."""
    words: dict[str, str] = {}
    for other in (*reversed(NAMES), language):
        words |= _words(other)
    for meaning, names in OWN_WORDS.items():
        words |= dict.fromkeys(names.split(","), meaning)
    return words | {"h": "h"} | {"de": {"am": "the"}, "pt": {"um": "1", "dez": "10"}}.get(language, {})


def _fold(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.lower())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.sub(r"(?:[\s,'’]|(?<!\d)[-.]|[-.](?!\d))+", " ", plain).strip()
