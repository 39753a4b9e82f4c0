"""Text to days and times of day: in the spellings that people use, or as a `date_format` declares."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import cache

PLAIN_NUMBERS = "number"  # the `date_format` of whole numbers that are no code for a date

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:size]: n for n, name in enumerate(_MONTHS.split(), 1) for size in (3, 4, len(name))}
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?([ap]m)? ?(z|utc|gmt)?(?:([-+])(\d\d):?(\d\d)?)?")
_MONTH_AND_SHORT_YEAR = re.compile(r"([a-z]{3,9})\.?[-/ ]?['\u2019]?(\d\d)")
# A span as pandas writes a week: 2023-01-02/2023-01-08.
_SPAN = re.compile(r"^(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d$")
_QUARTERS = (
    r"(?:fy ?)?(?P<year>\d{4})[-/_ ]?q(?P<quarter>\d)",
    r"q(?P<quarter>\d)[-/ ](?:fy ?)?(?P<year>\d{4})",
)

# strptime takes no week without its day, and no quarter, half-year or four-week period.
_PERIOD_FIELDS = {
    "Y": r"(?P<year>\d{4})",
    "G": r"(?P<year>\d{4})",
    "y": r"(?P<year>\d\d?)",
    "g": r"(?P<year>\d\d?)",
    "V": r"(?P<week>\d\d?)",
    "q": r"(?P<quarter>[1-4])",
    "h": r"(?P<half>[12])",
    "P": r"(?P<period>1[0-3]|0?[1-9])",
}
_WIDTHS = {"Y": 4, "G": 4, "j": 3, "q": 1, "h": 1, "u": 1, "w": 1}


def declared_moment(cell: str, date_format: str) -> datetime | None:
    directives = re.findall(r"%(.)", date_format)
    if cell.isdigit() and re.fullmatch(r"(%.)+", date_format):
        width = sum(_WIDTHS.get(directive, 2) for directive in directives)
        if len(cell) == width - 1 and directives[0] not in "YG":  # a number has lost its leading zero
            cell = f"0{cell}"
    try:
        if pattern := _period_pattern(date_format):
            found = pattern.fullmatch(cell)
            return _period_start(found.groupdict()) if found else None
        if {"U", "W"} & set(directives) and not set("aAuwdj") & set(directives):
            return datetime.strptime(f"{cell} {0 if 'U' in directives else 1}", f"{date_format} %w")
        return datetime.strptime(cell, date_format)
    except (ValueError, re.error):
        return None


@cache
def _period_pattern(date_format: str) -> re.Pattern[str] | None:
    """For a format that is a year and one period of it."""
    pieces = re.split(r"%(.)", date_format)
    directives = set(pieces[1::2])
    if len(pieces) != 5 or len(directives & set("YGyg")) != 1 or len(directives & set("VqhP")) != 1:
        return None
    pieces[1::2] = [_PERIOD_FIELDS[directive] for directive in pieces[1::2]]
    pieces[::2] = map(re.escape, pieces[::2])
    return re.compile("".join(pieces), re.IGNORECASE)


def _period_start(fields: dict[str, str]) -> datetime:
    year = _year(fields["year"])
    if "quarter" in fields:
        return datetime(year, 3 * int(fields["quarter"]) - 2, 1)
    if "half" in fields:
        return datetime(year, 6 * int(fields["half"]) - 5, 1)
    week = int(fields["week"]) if "week" in fields else 4 * int(fields["period"]) - 3
    return datetime.fromisocalendar(year, week, 1)


def may_lack_the_year(cells: list[str]) -> bool:
    """Whether cells such as Jan-23 look more like days of a month than like months of a year."""
    found = [_MONTH_AND_SHORT_YEAR.fullmatch(cell) for cell in cells]
    months = {(int(cell[2]), _MONTH_NUMBERS[cell[1]]) for cell in found if cell and cell[1] in _MONTH_NUMBERS}
    numbers = {number for number, _ in months}
    if len(numbers) < 3 or not numbers <= set(range(1, 32)):
        return False
    possible = (max(numbers) - min(numbers) + 1) * len({month for _, month in months})
    return 2 * len(months) < possible or numbers >= {1, 30}


def spelled_day(text: str, order: str) -> datetime | None:
    """`text` is in lower case. `order` settles only dates that are all digits and do not start with a full year."""
    try:
        day = _day(_SPAN.sub(r"\1", _WEEKDAY.sub("", " ".join(text.split()))), order)
    except (ValueError, OverflowError):
        return None
    return datetime(day.year, day.month, day.day)


def spelled_clock(text: str) -> datetime | None:
    """That time on the first day of 1970. No text is midnight."""
    clock = _CLOCK.fullmatch(" ".join(text.split()) or "0:00")
    if not clock:
        return None
    hour, minute, second, fraction, half, utc, sign, zone_hours, zone_minutes = clock.groups("")
    hours = int(hour) % 12 + (12 if half == "pm" else 0) if half else int(hour)
    zone = "Z" if utc else ""
    if sign:
        zone = f"{sign}{zone_hours}:{zone_minutes or '00'}"
    try:
        moment = datetime.fromisoformat(f"1970-01-01T{hours % 24:02}:{minute}:{second or '00'}.{fraction or '0'}{zone}")
    except ValueError:
        return None
    return moment + timedelta(days=hours // 24) if hours <= 24 else None


def microseconds(moment: datetime) -> int:
    """Since 1970, in UTC."""
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(microseconds=1)


def _day(text: str, order: str) -> date:
    if found := re.fullmatch(r"(\d{4})[-_ ]?w(\d\d?)", text):
        return date.fromisocalendar(int(found[1]), int(found[2]), 1)
    for pattern in _QUARTERS:
        if found := re.fullmatch(pattern, text):
            return _period_start(found.groupdict()).date()
    if found := re.fullmatch(r"((?:19|20|21)\d\d)(\d\d)(\d\d)|(\d{4})([-/._])(\d\d?)\5(\d\d?)", text):
        return date(*(int(part) for part in found.groups("") if part.isdigit()))
    if found := re.fullmatch(r"((?:1[89]|2[01])\d\d)[-/m._](\d\d)", text):
        return date(int(found[1]), int(found[2]), 1)
    if found := re.fullmatch(r"(\d\d?)[-/_]((?:19|20)\d\d)", text):
        return date(int(found[2]), int(found[1]), 1)
    if found := re.fullmatch(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)", text):
        parts = dict(zip(order, found.group(1, 3, 4), strict=True))
        if len(parts["d"]) > 2 or (order == "ymd" and found[2] != "-"):
            raise ValueError(text)
        return date(_year(parts["y"]), int(parts["m"]), int(parts["d"]))
    if (found := _MONTH_AND_SHORT_YEAR.fullmatch(text)) and found[1] in _MONTH_NUMBERS:
        return date(_year(found[2]), _MONTH_NUMBERS[found[1]], 1)
    words = re.split(r"[-/., ]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text))
    if found := re.fullmatch(r"(\d\d?)?([a-z]{3,9})_?((?:19|20)\d\d)|((?:19|20)\d\d)_?([a-z]{3,9})", text):
        words = list(filter(None, found.groups()))
    months = [_MONTH_NUMBERS[word] for word in words if word in _MONTH_NUMBERS]
    numbers = [word for word in words if word not in _MONTH_NUMBERS]
    if len(months) == 1 and len(numbers) == 2:
        day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        return date(_year(year), months[0], int(day))
    if len(months) == 1 and len(numbers) == 1 and len(numbers[0]) == 4:
        return date(int(numbers[0]), months[0], 1)
    raise ValueError(text)


def _year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) > 2 else year + (2000 if year < 69 else 1900)
