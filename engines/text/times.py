"""Turns a marked time phrase, such as "terça às 14h30", into days, a moment or a rhythm.

The words come from dateparser's language data and CLDR's numerals. A phrase is put word for word into a small
notation ("tuesday at 14:30"), and is read only if nothing of it is left over. dateparser's own parser is not used: it
takes the 10 of "at 10" for a date, and what it accepts of "two days before Diwali" is a wrong day.
"""

import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from importlib import import_module

from dateutil.relativedelta import relativedelta

Days = tuple[date, date]

LANGUAGES = ("en", "pt", "es", "fr", "de", "it", "zh")
MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
SECONDS = {"second": 1, "minute": 60, "hour": 3600}
STEPS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}
REPEATS = {"day": "daily", "workday": "weekdays", "week": "weekly", "month": "monthly", "year": "yearly"}
USUAL_HOURS = {"morning": 9, "afternoon": 15, "evening": 19, "night": 21}
# What the libraries lack, without accents. A word that is in neither makes its phrase unclear.
OWN_WORDS = {
    "": "since,during,until,till,til,to,through,for,another,more,starting,desde,ate,hasta,para,pra,por,do,da,na,no,"
    "nos,depuis,jusqu,pour,du,seit,bis,ab,auf,noch,fur,die,dal,fino,per,di,la,l,o,到,从,起,份",
    "?": "after,apres",
    "the": "the,el,le,il,au,al,dem,den,zum",
    "a": "a,an",
    "at": "at,as,ao,a las,a la,alle,um,vers,gegen,around",
    "in": "in,daqui a,dentro de,tra,fra,nel,后",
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
    "+1day": "tmr,tmrw",
    "+2day": "depois de amanha,pasado manana,dopodomani",
    "weekend": "weekend,week end,fim de semana,fin de semana,wochenende,周末",
    "every": "every,each,todo,toda,todos os,todas as,cada,todos los,los,chaque,tous les,jeden,jede,jedes,immer,ogni,"
    "tutti i,tutte le,每",
    "every morning": "jeden morgen,cada manana",
    "every day": "daily,everyday,diariamente,a diario,taglich",
    "every workday": "weekday,weekdays,dias uteis,entre semana,en semaine,werktags,giorni feriali,工作日",
    "every week": "weekly,semanal,wochentlich",
    "every month": "monthly,mensal,mensual,monatlich",
    "every year": "yearly,annually,anual,jahrlich",
}

_MONTH, _WEEKDAY = "|".join(MONTHS), "|".join(WEEKDAYS)
_CLOCKS = (
    r"(?:at )?(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))?(?: oclock)? (?P<half>am|pm)",
    r"(?:at |a )?(?P<hour>\d\d?):(?P<minute>\d\d)(?: oclock| h)?",
    r"(?<!in )(?:at |a )?(?P<hour>\d\d?) (?P<exact>h)(?: (?P<minute>\d\d))?(?! ago)",
    r"(?:at )?(?P<hour>\d\d?) oclock(?: (?P<minute>\d\d)(?: minute|$))?",
    r"at (?P<hour>\d\d?)(?:\.(?P<minute>\d\d))?(?: hour| oclock)?",
)


@dataclass(frozen=True)
class _Phrase:
    """`days` is what is left of the notation once the time of day is taken out."""

    days: str
    clock: dict[str, str]
    part_of_day: str
    repeats: bool


def days_of(phrase: str, language: str, today: date, *, is_ahead: bool) -> Days | None:
    """The first and the last day meant, or None if that is unclear."""
    read = _read(phrase, language)
    return None if read.repeats else _days(read.days, today, is_ahead)


def moment_of(phrase: str, language: str, now: datetime) -> datetime | None:
    """When a reminder is first due, in the zone of `now`. None without a time of day, or if it is past."""
    read = _read(phrase, language)
    # Hours pass and compare in UTC, since the wall clock skips or repeats one when it changes.
    instant = now.astimezone(UTC)
    if not (read.clock or read.part_of_day):
        wait = _wait(read.days)
        return (instant + wait).astimezone(now.tzinfo) if wait and not read.repeats else None
    for day in _due_days(read, now.date()):
        for since_midnight in _times_of_day(read):
            due = (datetime.combine(day, time(), now.tzinfo) + since_midnight).astimezone(UTC)
            if due > instant:
                return due.astimezone(now.tzinfo)
    return None


def repeat_of(phrase: str, language: str) -> str | None:
    """One of the values of REPEATS. None for any other rhythm, such as every other week."""
    read = _read(phrase, language)
    unit, rest = _rhythm(read.days)
    if rest in WEEKDAYS and unit in ("", "week"):
        return "weekly"
    if not rest:
        return REPEATS.get(unit or ("day" if read.part_of_day else ""))
    if not _days(rest, date(2000, 1, 1), is_ahead=True):
        return None
    if re.search(_MONTH, rest):
        return "yearly" if unit in ("", "year") else None
    return "monthly" if unit == "month" or (not unit and rest.startswith("day ")) else None


def fold(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.lower())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.sub(r"(?:[\s,'’]|(?<!\d)[-.]|[-.](?!\d))+", " ", plain).strip()


@cache
def library_words(language: str) -> dict[str, str]:
    """dateparser's words for a language, each with its notation."""
    data = import_module(f"dateparser.data.date_translation_data.{language}").info
    words = dict.fromkeys(data["skip"], "")
    for meaning in (*MONTHS, *WEEKDAYS, *SECONDS, *STEPS, *USUAL_HOURS, "am", "pm", "ago", "in"):
        for name in data.get(meaning, []):
            is_name = meaning in MONTHS or meaning in WEEKDAYS
            if len(name) > 2 or not name.isascii() or not (is_name or len(name) == 1):  # Not "we", "so" or "a".
                words[name.lower()] = meaning if words.get(name.lower()) in (None, "", meaning) else "?"
    for meaning, names in data["relative-type"].items():
        if shift := re.fullmatch(r"(in )?(\d) (day|week|month|year)(?: ago)?", meaning):
            count = int(shift[2]) if shift[1] else -int(shift[2])
            words |= dict.fromkeys(names, f"{count:+}{shift[3]}")
    return {name: meaning for name, meaning in words.items() if fold(name)}


@cache
def _words(language: str) -> dict[str, str]:
    from unicode_rbnf import RbnfEngine

    words = {fold(name): meaning for name, meaning in library_words(language).items()}
    numerals = RbnfEngine.for_language(language)
    for number in range(1, 61):
        for rules, spelling in numerals.format_number(number).text_by_ruleset.items():
            if not rules.endswith("-days"):  # Those of the lunar calendar.
                words.setdefault(fold(spelling.replace("\xad", "")), str(number))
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
    for other in (*reversed(LANGUAGES), language):
        words |= _words(other)
    for meaning, names in OWN_WORDS.items():
        words |= dict.fromkeys(names.split(","), meaning)
    return words | {"h": "h"} | {"de": {"am": "the"}, "pt": {"um": "1", "dez": "10"}}.get(language, {})


def _notation(phrase: str, language: str) -> str:
    pieces = re.findall(r"\d+(?:[-:.]\d+)*|[a-z]+|\S", fold(phrase))

    def fit(code: str) -> tuple[int, bool]:
        return sum(len(piece) for piece in pieces if piece in _words(code)), code == language

    words = _vocabulary(max(LANGUAGES, key=fit))  # The language of a short message is often guessed wrong.
    notation = []
    while pieces:
        length, meaning = 1, pieces[0] if pieces[0][0].isdigit() else "?"
        for count in range(1, 6):
            for name in (" ".join(pieces[:count]), "".join(pieces[:count])):
                if name in words and (" " in name or count == 1 or not name.isascii()):
                    length, meaning = count, words[name]
        notation.append(meaning)
        pieces = pieces[length:]
    return " ".join(" ".join(notation).split())


def _take(pattern: str, text: str) -> tuple[dict[str, str], str]:
    """The named parts of the first match of whole words, and the text without it."""
    match = re.search(rf"(?<!\S)(?:{pattern})(?!\S)", text)
    if not match:
        return {}, text
    parts = {name: value for name, value in match.groupdict().items() if value}
    return parts, " ".join(f"{text[: match.start()]} {text[match.end() :]}".split())


def _read(phrase: str, language: str) -> _Phrase:
    text = _notation(phrase, language)
    for pattern in _CLOCKS:
        clock, text = _take(pattern, text)
        if clock:
            break
    part, text = _take(rf"(?:in |at |a )?(?:the )?(?:(?P<shift>this|last) )?(?P<name>{'|'.join(USUAL_HOURS)})", text)
    if "shift" in part:
        text += " +0day" if part["shift"] == "this" else " -1day"
    words = text.replace("at every", "every").split()
    days = " ".join(word for word in words if word != "every")
    return _Phrase(days, clock, part.get("name", ""), "every" in words)


def _rhythm(text: str) -> tuple[str, str]:
    """The unit that repeats, and the day within it. A counted unit ("3 month") stays in the latter."""
    found, rest = _take(r"(?<!^\d )(?<!^\d\d )(?P<unit>workday|week|month|year|day(?! \d))", text)
    return found.get("unit", ""), rest


def _wait(text: str) -> timedelta | None:
    match = re.fullmatch(r"(?:in )?(a|\d{1,4}) (second|minute|hour|h)(?: (\d\d?) minute)?(?: in)?", text)
    if not match:
        return None
    count = 1 if match[1] == "a" else int(match[1])
    return timedelta(seconds=count * SECONDS.get(match[2], 3600), minutes=int(match[3] or 0))


def _due_days(read: _Phrase, today: date) -> list[date]:
    unit, text = _rhythm(read.days) if read.repeats else ("", read.days)
    coming = [today + timedelta(count) for count in range(8)]
    if not text and unit in ("", "day", "workday"):
        return [day for day in coming if unit != "workday" or day.weekday() < 5]
    if read.repeats and text in WEEKDAYS:
        return [day for day in coming if WEEKDAYS[day.weekday()] == text]
    if weeks := re.fullmatch(r"in (\d\d?) week", text):
        return [today + timedelta(weeks=int(weeks[1]))]
    spans = [_days(text, day, is_ahead=True) for day in coming[: 2 if read.repeats else 1]]
    return [span[0] for span in spans if span and span[0] == span[1]]


def _times_of_day(read: _Phrase) -> list[timedelta]:
    """What the clock may mean, earliest first."""
    if not read.clock:
        return [timedelta(hours=USUAL_HOURS[read.part_of_day])]
    hour, minute = int(read.clock["hour"]), int(read.clock.get("minute", 0))
    half = read.clock.get("half") or read.part_of_day
    if hour > 24 or minute > 59:
        return []
    if hour > 12:
        hours = [hour]
    elif half in ("night", "evening") and hour % 12 < 5:
        hours = [hour % 12 + 24]
    elif half:
        hours = [hour % 12 + (0 if half in ("am", "morning") else 12)]
    elif read.clock["hour"].startswith("0") or hour == 12 or ("exact" in read.clock and hour > 4):
        hours = [hour]
    elif hour < 5:
        hours = [hour + 12]
    elif read.days in ("", "+0day") and not read.repeats:
        hours = [hour, hour + 12]
    else:
        hours = [hour] if hour > 6 else []  # "Friday at 6" is an early start as often as it is dinner.
    return [timedelta(hours=hour, minutes=minute) for hour in hours]


def _days(text: str, today: date, is_ahead: bool) -> Days | None:
    end, text = _take("(?:at |in |a )?(?:the )?(?P<end>end)", text)
    try:
        days = _counted(text, today, is_ahead) or _named(f"this {text}" if end else text, today, is_ahead)
    except (ValueError, OverflowError):  # 31 February, or ten thousand years ago.
        return None
    if days and end:
        return max(days[0], days[1] - (days[1] - days[0]) // 3), days[1]
    return days


def _counted(text: str, today: date, is_ahead: bool) -> Days | None:
    """Reads "3 week ago", "in 3 week" and, as a stretch that begins or ends today, "next 3 week"."""
    found, rest = _take(r"(?P<count>\d{1,3}|a) (?P<unit>day|week|month|year)", text)
    words = set(rest.split()) - {"the"}
    if not found or not words <= ({"in", "next"} if is_ahead else {"ago", "last"}):
        return None
    step = STEPS[found["unit"]] * (1 if found["count"] == "a" else int(found["count"]))
    day = today + step if is_ahead else today - step
    if "last" in words or (is_ahead and words != {"in"}):
        return min(today, day), max(today, day)
    return _whole(found["unit"], day)


def _named(text: str, today: date, is_ahead: bool) -> Days | None:
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return _whole("day", date.fromisoformat(text))
    if re.search(rf"\d th (?:{_WEEKDAY})", text):  # "The 2nd Friday" is not Friday the 2nd.
        return None
    parts: dict[str, str] = {}
    for pattern in (
        r"(?P<year>(?:19|20|21)\d\d)(?: year)?",
        r"(?P<count>[-+]\d)(?P<unit>day|week|month|year)",
        rf"(?P<day>\d\d?)(?: th)? (?P<month>{_MONTH})|(?P<month_>{_MONTH})(?: (?:the )?(?P<day_>\d\d?)(?: th| day)?)?",
        r"(?:the|day) (?P<date>\d\d?)(?: th)?|(?P<date_>\d\d?) th",
        rf"(?P<weekday>{_WEEKDAY})",
        r"(?P<span>weekend|week|month|year)",
        r"(?P<shift>last|this|next)",
    ):
        found, text = _take(pattern, text)
        parts |= {name.rstrip("_"): value for name, value in found.items()}
    if not parts or set(text.split()) - {"the", "in", "a", "day" if "day" in parts else "a"}:
        return None

    shift = {"last": -1, "this": 0, "next": 1}.get(parts.pop("shift", ""))
    unit, count = parts.pop("unit", ""), int(parts.pop("count", 0))
    if not unit and shift is not None and parts.get("span") in STEPS:
        unit, count = parts.pop("span"), shift
    within = _whole(unit, today + STEPS[unit] * count) if unit else None
    if "year" in parts:
        if within:
            return None
        within = _whole("year", date(int(parts.pop("year")), 1, 1))
    if not parts:
        return within
    if within:
        if set(parts) == {"month"} and unit not in ("", "year"):  # "The last week of May."
            return None
        spans = _fitting(parts, *within)
        return spans[0] if len(spans) == 1 else None
    if shift and (shift > 0) != is_ahead:  # "The last Friday" of something, or "the next Monday" in a story.
        return None
    return _nearest(parts, today, is_ahead, shift)


def _nearest(parts: dict[str, str], today: date, is_ahead: bool, shift: int | None) -> Days | None:
    reach = timedelta(400 if "month" in parts else 62)
    spans = _fitting(parts, today, today + reach) if is_ahead else _fitting(parts, today - reach, today)[::-1]
    # Said on a Monday, "on Monday" and "last Monday" are not today. "This Monday" is.
    if shift or (shift is None and set(parts) == {"weekday"}):
        spans = [span for span in spans if not span[0] <= today <= span[1]]
    if not spans:
        return None
    # People disagree on whether "next Friday" can be this week's, and "in May", said in May, may be a year off.
    if shift == 1 and "month" not in parts and spans[0][0] <= _whole("week", today)[1]:
        return None
    if shift is None and spans[0] == _whole("month", today):
        return None
    return spans[0]


def _fitting(parts: dict[str, str], first: date, last: date) -> list[Days]:
    """The days, weekends or months that touch a stretch and agree with all that was said."""
    if parts.get("span", "weekend") != "weekend" or {"day", "date"} <= set(parts):
        return []
    number = parts.get("day") or parts.get("date")
    unit = "day" if number or "weekday" in parts else parts.get("span", "month")
    spans = set()
    for count in range((last - first).days + 1):
        day = first + timedelta(count)
        month, weekday = MONTHS[day.month - 1], WEEKDAYS[day.weekday()]
        is_named = parts.get("month", month) == month and parts.get("weekday", weekday) == weekday
        if is_named and int(number or day.day) == day.day and ("span" not in parts or day.weekday() > 4):
            spans.add(_whole(unit, day))
    if "month" in parts and not number and unit != "month":  # "A Friday in May."
        return []
    return sorted(spans)


def _whole(unit: str, day: date) -> Days:
    monday = day - timedelta(day.weekday())
    if unit == "weekend":
        return monday + timedelta(5), monday + timedelta(6)
    first = {"day": day, "week": monday, "month": day.replace(day=1), "year": date(day.year, 1, 1)}[unit]
    return first, first + STEPS[unit] - timedelta(1)
