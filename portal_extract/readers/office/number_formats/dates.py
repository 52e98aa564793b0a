"""Dates, times and durations, which Excel stores as days."""

import math
from collections.abc import Callable, Iterator
from datetime import date
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from portal_extract.readers.office.number_formats.digits import general
from portal_extract.readers.office.number_formats.locales import Calendar, Locale
from portal_extract.readers.office.number_formats.tokens import FormatSection, Token, TokenKind, sections_of

_DAY = 86_400
_EPOCH_1900, _EPOCH_1904 = date(1899, 12, 30).toordinal(), date(1904, 1, 1).toordinal()
_FALSE_LEAP_DAY = 60  # Excel counts a 29 February 1900
_HIJRI_EPOCH = 227_014  # of the tabular calendar, as Windows has it
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_SYSTEM_FORMS = {"date": "dddd, d mmmm yyyy", "time": "hh:mm:ss"}


class _Moment(NamedTuple):
    year: int
    month: int
    day: int
    weekday: int
    seconds: int  # since day zero
    fraction: str


_Field = Callable[[_Moment], str]


def is_date(tokens: list[Token]) -> bool:
    kinds = {token.kind for token in tokens}
    return TokenKind.DATE in kinds and TokenKind.GENERAL not in kinds


class DateWriter:
    def __init__(self, section: FormatSection, from_1904: bool) -> None:
        self._locale = locale = section.locale
        self._from_1904 = from_1904
        tokens = sections_of(_SYSTEM_FORMS[locale.system])[0].tokens if locale.system else section.tokens
        codes = [token.text.lower() for token in tokens if token.kind is TokenKind.DATE]
        self._decimals = min(sum(token.kind is TokenKind.DIGIT for token in tokens), 3)
        self._is_duration = any(code.startswith("[") for code in codes)
        self._fields = list(_fields(tokens, codes, locale))
        self.write = lru_cache(maxsize=4096)(self._write)  # the dates of a column repeat

    def _write(self, value: float) -> str:
        """Where Excel can only fill the cell with #, the number itself is given."""
        if value < 0 and self._is_duration:
            return "-" + self.write(-value)
        try:
            moment = self._moment(value)
        except (ValueError, OverflowError):
            return general(value)
        return "".join([field if isinstance(field, str) else field(moment) for field in self._fields])

    def _moment(self, value: float) -> _Moment:
        scale = 10**self._decimals
        seconds, fraction = divmod(math.floor(value * _DAY * scale + 0.5), scale)
        days = seconds // _DAY
        if self._from_1904:
            day = date.fromordinal(_EPOCH_1904 + days)
        else:
            day = date.fromordinal(_EPOCH_1900 + days + (0 < days < _FALSE_LEAP_DAY))
        return _Moment(
            *_in_calendar(day, self._locale.calendar), day.weekday(), seconds, f"{fraction:0{self._decimals}}"
        )


def _in_calendar(day: date, calendar: Calendar) -> tuple[int, int, int]:
    if calendar == "gregorian":
        return day.year, day.month, day.day
    if calendar == "jalali":
        import jdatetime

        solar = jdatetime.date.fromgregorian(date=day)
        return solar.year, solar.month, solar.day
    if calendar == "umm-al-qura":
        from hijridate import Gregorian

        return Gregorian.fromdate(day).to_hijri().datetuple()
    days = day.toordinal() - _HIJRI_EPOCH
    year = (30 * days + 10_646) // 10_631
    days -= 354 * (year - 1) + (3 + 11 * year) // 30
    month = min(2 * days // 59, 11)
    return year, month + 1, days - (59 * month + 1) // 2 + 1


def _fields(tokens: list[Token], codes: list[str], locale: Locale) -> Iterator[_Field | str]:
    places, decimals = count(), count()
    for kind, text in tokens:
        if kind is TokenKind.DATE:
            yield _field(codes, next(places), locale)
        else:
            yield _decimal(next(decimals)) if kind is TokenKind.DIGIT else text


def _decimal(place: int) -> _Field:
    return lambda moment: moment.fraction[place : place + 1]


def _field(codes: list[str], place: int, locale: Locale) -> _Field:
    code = codes[place]
    letter, length = code.lstrip("[")[0], len(code.strip("[]"))
    width = min(length, 2)
    if code.startswith("["):
        return lambda moment: str(moment.seconds // _SECONDS[letter]).zfill(length)
    if code == "a/p":
        return lambda moment: "AP"[_is_afternoon(moment)]
    if code == "am/pm":
        return lambda moment: locale.half_of_the_day(_is_afternoon(moment))
    if letter == "h" and any("/" in other for other in codes):
        return lambda moment: str((moment.seconds // 3600 - 1) % 12 + 1).zfill(width)
    if letter in "hs" or (letter == "m" and length < 3 and _means_minutes(codes, place)):
        return lambda moment: str(moment.seconds // _SECONDS[letter] % (24 if letter == "h" else 60)).zfill(width)
    if letter in "ye":
        return lambda moment: f"{moment.year % 100:02}" if letter == "y" and length < 3 else str(moment.year)
    if length < 3:
        return lambda moment: str(moment.day if letter == "d" else moment.month).zfill(width)
    if letter == "d":
        return lambda moment: locale.weekday(moment.weekday, short=length == 3)
    return lambda moment: locale.month(moment.month, short=length == 3)[: 1 if length == 5 else None]


def _is_afternoon(moment: _Moment) -> bool:
    return moment.seconds % _DAY >= _DAY // 2


def _means_minutes(codes: list[str], place: int) -> bool:
    return (place > 0 and "h" in codes[place - 1]) or "s" in "".join(codes[place + 1 : place + 2])
