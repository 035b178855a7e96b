"""trec_eval's measures: their names, their parameters and the order in which it prints them."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass

from esir.errors import UsageError

OFFICIAL = "runid num_q num_ret num_rel num_rel_ret map gm_map Rprec bpref recip_rank iprec_at_recall P"
ALL_TREC = (
    f"{OFFICIAL} relstring recall infAP gm_bpref Rprec_mult utility 11pt_avg binG G ndcg ndcg_rel Rndcg "
    "ndcg_cut map_cut relative_P success set_P set_relative_P set_recall set_map set_F "
    "num_nonrel_judged_ret rbp rbp_resid unj"
)
SET = "runid num_q num_ret num_rel num_rel_ret utility set_P set_relative_P set_recall set_map set_F"
NICKNAMES = {"official": OFFICIAL.split(), "all_trec": ALL_TREC.split(), "set": SET.split()}
NAMES = NICKNAMES["all_trec"]
SUMMARY_ONLY = ("runid", "num_q", "gm_map", "gm_bpref")

_DEPTHS = (5, 10, 15, 20, 30, 100, 200, 500, 1000)
RECALL_LEVELS = tuple(tenth / 10 for tenth in range(11))

# Families give one value for each cut-off, a rank or a fraction. These are the defaults.
_RANKS = dict.fromkeys(("P", "recall", "ndcg_cut", "map_cut", "relative_P"), _DEPTHS) | {
    "success": (1, 5, 10),
    "unj": (5, 10, 20),
}
_FRACTIONS = {"iprec_at_recall": RECALL_LEVELS, "Rprec_mult": tuple(fifth / 5 for fifth in range(1, 11))}

# What may follow the dot, with an example. The library exits or crashes on anything else.
_NUMBER = r"(\d{1,9}(\.\d*)?|\.\d+)"
_NUMBERS = rf"{_NUMBER}(,{_NUMBER})*"
_PARAMETERS = {
    **dict.fromkeys(_RANKS, (_NUMBERS, "5,10")),
    **dict.fromkeys((*_FRACTIONS, "11pt_avg"), (_NUMBERS, "0.2,0.5")),
    **dict.fromkeys(("G", "ndcg", "ndcg_rel", "Rndcg"), (rf"\d=-?{_NUMBER}(,\d=-?{_NUMBER})*", "1=1,2=3")),
    **dict.fromkeys(("rbp", "rbp_resid"), (r"p=0?\.\d+", "p=0.8")),
    "relstring": (r"\d{1,6}", "20"),
    "set_F": (_NUMBER, "0.5"),
    "utility": (rf"(-?{_NUMBER},){{3}}0", "2,-1,0,0"),
}
_SPELLING = re.compile(r"(\w+?)(?:[._@](p=.*|[-.\d].*))?")
_BY_LOWER_CASE = {name.lower(): name for name in NAMES} | {"ap": "map", "mrr": "recip_rank"}


@dataclass(frozen=True, slots=True)
class Measure:
    """One argument of trec_eval's `-m`, such as `map` or `P.5,10`. It prints as it parses."""

    name: str
    parameters: str = ""

    def __str__(self) -> str:
        return f"{self.name}.{self.parameters}" if self.parameters else self.name

    @classmethod
    def parse(cls, text: str) -> "Measure":
        """Also takes the printed form, `P_10`, and the form in papers, `nDCG@10`."""
        found = _SPELLING.fullmatch(text.strip().lower())
        if not found or found[1] not in _BY_LOWER_CASE:
            close = difflib.get_close_matches(text, NAMES, n=1)
            hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(NAMES)}"
            raise UsageError(f"unknown measure {text!r}; {hint}")
        name, parameters = _BY_LOWER_CASE[found[1]], found[2] or ""
        if parameters.isdecimal() and f"{name}_cut" in _RANKS:
            name += "_cut"
        if parameters and name not in _PARAMETERS:
            raise UsageError(f"measure {text!r}: {name} takes no parameters")
        measure = cls(name, parameters)
        if parameters:
            pattern, example = _PARAMETERS[name]
            if not re.fullmatch(pattern, parameters, re.ASCII) or (name in _RANKS and 0 in measure.cutoffs):
                raise UsageError(f"measure {text!r} has bad parameters; an example is {name}.{example}")
        return measure

    @property
    def cutoffs(self) -> tuple[float, ...]:
        """A family's ranks or fractions, in order; empty for a measure with one value."""
        if not (defaults := _RANKS.get(self.name) or _FRACTIONS.get(self.name)):
            return ()
        given = map(float, self.parameters.split(",")) if self.parameters else defaults
        return tuple(sorted(set(map(int, given) if self.name in _RANKS else given)))

    @property
    def explicit(self) -> str:
        """The measure with its cut-offs written out, each once."""
        return f"{self.name}.{','.join(map(str, self.cutoffs))}" if self.cutoffs else str(self)

    @property
    def labels(self) -> list[str]:
        """The name of each value, as trec_eval prints it."""
        if cutoffs := self.cutoffs:
            form = "d" if self.name in _RANKS else ".2f"
            return [f"{self.name}_{cutoff:{form}}" for cutoff in cutoffs]
        return [f"{self.name}_{self.parameters}" if self.parameters else self.name]


def parse_measures(texts: Iterable[str]) -> list[Measure]:
    """The measures in trec_eval's order. Parameters replace the defaults; `P.5` and `P.10` add up."""
    chosen: dict[str, Measure] = {}
    for text in texts:
        for measure in map(Measure.parse, NICKNAMES.get(text, [text])):
            earlier = chosen.get(measure.name)
            if not earlier or not earlier.parameters:
                chosen[measure.name] = measure
            elif measure.parameters and measure.cutoffs:
                chosen[measure.name] = Measure(measure.name, f"{earlier.parameters},{measure.parameters}")
            elif measure.parameters and measure != earlier:
                raise UsageError(
                    f"{earlier} and {measure} cannot be computed together; ask for one at a time"
                )
    return [chosen[name] for name in NAMES if name in chosen]


def topic_labels(text: str) -> list[str]:
    """The printed names of a measure that has a number for each topic: `P_5` and `P_10` for `P.5,10`."""
    measure = Measure.parse(text)
    if measure.name in (*SUMMARY_ONLY, "relstring"):
        raise UsageError(f"{measure} has no score for a single topic; use a measure such as map or P.10")
    return measure.labels


def single_label(text: str) -> str:
    """The same where only one number will do."""
    first, *others = topic_labels(text)
    if others:
        raise UsageError(f"{text} is several measures; name one, such as {others[0]}")
    return first
