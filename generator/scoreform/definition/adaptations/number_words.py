"""The words for numbers and units that scoreform knows, in small letters without accents."""

from typing import NamedTuple


def _counting(to_twenty: str, tens: str, **others: int) -> dict[str, int]:
    """Numbers by word, from lists for 0 to 20 and 30 to 100. A dash skips one of several words."""
    numbered = [*enumerate(to_twenty.split()), *zip(range(30, 101, 10), tens.split(), strict=True)]
    return {word: number for number, word in numbered if word != "-"} | others


NUMBER_WORDS = {
    "en": _counting(
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
        " fifteen sixteen seventeen eighteen nineteen twenty",
        "thirty forty fifty sixty seventy eighty ninety hundred",
        a=1,
        an=1,
    ),
    "fr": _counting(
        "zero un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze"
        " seize - - - vingt",
        "trente quarante cinquante soixante septante huitante nonante cent",
        une=1,
        vingts=20,
        cents=100,
    ),
    "pt": _counting(
        "zero um dois tres quatro cinco seis sete oito nove dez onze doze treze catorze quinze"
        " dezasseis dezassete dezoito dezanove vinte",
        "trinta quarenta cinquenta sessenta setenta oitenta noventa cem",
        uma=1,
        duas=2,
        quatorze=14,
        dezesseis=16,
        dezessete=17,
        dezenove=19,
    ),
    "sw": _counting(
        "sifuri moja mbili tatu nne tano sita saba nane tisa kumi - - - - - - - - - ishirini",
        "thelathini arobaini hamsini sitini sabini themanini tisini mia",
        mmoja=1,
        miwili=2,
        mitatu=3,
        minne=4,
        mitano=5,
        minane=8,
    ),
}
ONLY_ARTICLES = ("a", "an")
ARTICLES = {
    "en": ("one",),
    "fr": ("un", "une"),
    "pt": ("um", "uma"),
    "sw": ("moja", "mmoja"),
}
JOINERS = ("-", "and", "et", "e", "na")
"""Words that join the parts of one number, as in vinte e cinco."""
RANGE_WORDS = ("-", "–", "to", "or", "a", "ou", "hadi", "au")
OUT_OF = ("in", "sur", "em")
UNIT_FIRST = ("sw",)
"""Languages that say 'weeks two'."""
REFERENCES = ("figure", "fig", "table", "module", "annex", "page", "version", "tableau", "tabela")


class Unit(NamedTuple):
    measures: str
    sizes: tuple[int, ...] = (1,)
    """Its sizes in the smallest unit of its kind. A year is 12 months, 52 weeks or 365 days."""


_SPELLINGS = {
    Unit("share"): "% ٪ percent pourcent porcento asilimia",
    Unit("points"): "point points ponto pontos alama pointi",
    Unit("time"): "min minute minutes minuto minutos dakika",
    Unit("time", (60,)): "h hour hours heure heures hora horas saa",
    Unit("time", (1440,)): "day days jour jours dia dias siku",
    Unit("time", (7 * 1440,)): "week weeks semaine semaines semana semanas wiki",
    Unit("time", (30 * 1440, 28 * 1440)): "month months mois mes meses mwezi miezi",
    Unit("time", (360 * 1440, 364 * 1440, 365 * 1440)): (
        "year years yr yrs an ans annee annees ano anos mwaka miaka"
    ),
    Unit("weight"): "g gram grams gramme grammes",
    Unit("weight", (1000,)): "kg kgs kilo kilos kilogram kilograms kilogramme kilogrammes",
    Unit("pounds"): "lb lbs pound pounds livres libras",
    Unit("length"): "mm millimetres millimeters",
    Unit("length", (10,)): "cm centimetres centimeters",
    Unit("length", (1000,)): "m metres meters",
    Unit("inches"): "inch inches",
    Unit("feet"): "ft feet",
    Unit("celsius"): "°c celsius degreescelsius",
    Unit("fahrenheit"): "°f fahrenheit degreesfahrenheit",
    Unit("concentration"): "mg/l",
    Unit("concentration", (10,)): "mg/dl",
    Unit("concentration", (1000,)): "g/l",
    Unit("concentration", (10_000,)): "g/dl",
    Unit("molarity"): "μmol/l umol/l",
    Unit("molarity", (1000,)): "mmol/l",
    Unit("mmhg"): "mmhg",
    Unit("kpa"): "kpa",
}
UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
