"""What the page asks and what Python answers. `web/make_protocol.py` writes the same types for TypeScript."""

from typing import Annotated, Literal, NotRequired, TypedDict

from msgspec import Meta, Struct

from cutline.data.schema import Kind
from cutline.present.blocks import Fact, Section, Status

Maybe = float | None  # an undefined number arrives as null
Cell = Literal["tp", "fp", "fn", "tn"]
AxisKind = Literal["linear", "log", "logit"]


class Simulation(Struct, frozen=True):
    quality: float = 0.6
    balance: float = 0.5
    samples: Annotated[int, Meta(ge=1, le=1_000_000)] = 500
    seed: int = 0


class Source(Struct, frozen=True):
    """Either `simulation` or `dataset` is set. Numbers that the user typed stay text, for Python to read."""

    simulation: Simulation | None
    dataset: str | None
    model: Annotated[int, Meta(ge=0)] = 0
    prevalence: str = ""
    volume: str = ""


class Limit(Struct, frozen=True):
    metric: str
    operator: str
    bound: str


class Costs(Struct, frozen=True):
    fp: str = "1"
    fn: str = "5"
    tp: str = "0"


class Goal(Struct, frozen=True):
    """In a band, `where` binds the cut that flags and `clear` the one that clears. `fallback` is for "each"."""

    objective: str
    costs: Costs
    where: tuple[Limit, ...]
    guarantee: Maybe
    every_group: bool
    rule: Literal["cut", "band", "each"] = "cut"
    clear: tuple[Limit, ...] = ()
    fallback: str = ""


class Query(Struct, frozen=True):
    """With `search` the goal picks the threshold. If it cannot, `threshold` is shown, or best F1 if that is empty."""

    source: Source
    goal: Goal
    threshold: str
    search: bool
    clear: str = ""  # a band's second threshold
    part: str | None = None  # the group or label that is open, if not the worst


class MetricInfo(TypedDict):
    name: str
    title: str
    meaning: str
    formula: str
    undefined: str
    is_share: bool
    can_be_goal: bool
    wants_floor: bool


class Control(TypedDict):
    """An option of the form that opens a file."""

    name: str
    kind: Kind
    title: str
    help: str
    names_a_column: bool
    can_be_false: bool


class Start(TypedDict):
    query: Query
    simulation: Simulation
    metrics: list[MetricInfo]
    amounts: list[MetricInfo]  # counts and money, which only a constraint names
    controls: list[Control]
    upload_limit: int
    download_limit: int


class Packed(TypedDict):
    """A row for each threshold, from flagging nothing to flagging all. A column is base64 of little-endian float64."""

    texts: list[str]
    columns: dict[str, str]


class Estimate(TypedDict):
    value: Maybe
    low: Maybe
    high: Maybe
    method: NotRequired[str]
    truth: NotRequired[Maybe]


class Histogram(TypedDict):
    edges: list[float]
    ticks: list[float]
    positives: list[float]
    negatives: list[float]


class Unlabelled(TypedDict):
    """A stretch of scores that has no labels."""

    scores: tuple[float, float]
    reason: str


class Data(TypedDict):
    """`scale` says what the counts are counts of. With `can_reopen`, other columns can be picked."""

    name: str
    score: str
    positive: str
    negative: str
    rows: int
    base_rate: float
    blind: Unlabelled | None
    notes: list[str]
    warnings: list[str]
    scale: str
    is_counted: bool
    is_timed: bool
    can_reopen: bool
    lower_is_positive: bool
    by: str | None
    models: list[str]


class Rival(TypedDict):
    name: str
    stops: Packed


class Scene(TypedDict):
    """`dots` has each row's score, the first to be flagged first, but only for small data."""

    data: Data
    auc: Estimate
    average_precision: Estimate
    flag_nothing_accuracy: Maybe
    stops: Packed
    slider: dict[Literal["min", "max", "step"], float]
    histograms: dict[str, Histogram]
    axis: AxisKind
    dots: dict[Literal["positives", "negatives"], list[float]] | None
    rivals: list[Rival]


class BandView(TypedDict):
    """`shares` has an estimate for each kind of share and each route."""

    clear: Packed
    shares: dict[str, dict[str, Estimate]]


class Part(TypedDict):
    key: Literal["group", "label"]
    name: str


class PointView(TypedDict):
    """With a `band`, `stop` is its cut that flags. With a `part`, it is that group's or label's."""

    band: BandView | None
    part: Part | None
    stop: Packed
    searched: bool
    infeasible: str | None
    rule: str
    why: str
    equivalent: str
    methods: dict[str, str]
    constraints: list[Status]
    qualifying: list[tuple[float, float]] | None
    near_best: tuple[float, float] | None
    money: list[str]
    warnings: list[str]
    recipes: list[Fact]


class View(TypedDict):
    scene: Scene | None
    point: PointView


class Outlook(TypedDict):
    expected: dict[str, Maybe]
    text: str


class GroupRow(TypedDict):
    name: str
    rows: int
    counts: dict[Cell, float]
    rates: dict[str, Estimate]


class GroupsView(TypedDict):
    threshold: str
    ranked_by: str
    total: int
    rows: list[GroupRow]


class ModelRow(TypedDict):
    name: str
    auc: Estimate
    average_precision: Estimate
    difference: str
    match: str


class ModelsView(TypedDict):
    rows: list[ModelRow]


class Diagnostics(TypedDict):
    """`reason` says why the scores cannot be read as probabilities, if they cannot."""

    figures: list[Fact]
    reason: str | None
    reliability: list[dict[Literal["score", "rate", "low", "high"], float]]
    benefit: list[dict[Literal["risk", "model", "all"], float]]


class Parts(TypedDict):
    names: list[str]
    sections: list[Section]


class Series(TypedDict):
    """A window is its value and the ends of its interval. `broken` and `late` hold the positions of such windows."""

    name: str
    title: str
    is_share: bool
    limits: list[float]
    windows: list[tuple[Maybe, Maybe, Maybe]]
    broken: list[int]
    late: list[int]


class WindowsView(TypedDict):
    every: str
    edges: list[str]
    sections: list[Section]
    series: list[Series]


class Cases(TypedDict):
    """`total` counts the data's own rows, whatever each stands for."""

    columns: list[str]
    rows: list[list[str]]
    total: int
    more_columns: int


class FirstLook(TypedDict):
    """`values` is for columns with few distinct ones, and `positives` for those whose positive class is clear."""

    file: str
    options: dict[str, str | bool | list[str]]
    columns: list[str]
    rows: list[list[str]]
    sheets: list[str]
    values: dict[str, list[str]]
    positives: dict[str, str]


class SignOff(TypedDict):
    sections: list[Section]
    cases: dict[Cell, Cases] | None


class Views(TypedDict):
    """`validation` is null when it would take long and was not insisted on."""

    start: Start
    view: View
    validation: Outlook | None
    groups: GroupsView
    parts: Parts
    windows: WindowsView
    models: ModelsView
    diagnostics: Diagnostics
    cases: Cases
    cases_file: str
    decision_file: str
    report_file: str
    preview: FirstLook
    columns: FirstLook
    open: Query
    discard: None
    sign_off: SignOff
