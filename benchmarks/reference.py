"""Remakes the tables and figures that the docs take from the studies of embedded models. It makes no call.

Run from the checkout:  make reference
"""

import tempfile
from pathlib import Path

import deliberation
from deliberation.analysis.figures.curve import draw_curve
from deliberation.analysis.figures.drawing import save
from deliberation.analysis.figures.windows import draw_windows
from deliberation.analysis.report import details
from deliberation.analysis.words import tables
from deliberation.analysis.words.captions import notes_on, notes_on_windows
from deliberation.text import percent

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
MARK = "<!-- `make reference` writes what follows. -->\n"


def analyse(name):
    return deliberation.analyse(ROOT / "results" / name)


def markdown(table):
    rule = ["---" if column < table.left else "--:" for column in range(len(table.headers))]
    rows = [[header.replace("\n", " ") for header in table.headers], rule, *table.rows]
    lines = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join(filter(None, [f"**{table.title}**", lines, table.note]))


def on_code(policies, sweep):
    of_policies = [*tables.estimates(policies), *details.lure(policies.lure())]
    of_policies += details.flips(policies.flips())
    of_sweep = [table for table in tables.estimates(sweep) if table.title.startswith("Onset")]
    return section(
        "## The six policies",
        "![Decoy capture against dose, and the teams' verdicts](images/curve.png)",
        *map(markdown, of_policies),
        "## The window sweep",
        "![Capture and accuracy by onset and dose](images/windows.png)",
        *map(markdown, tables.capture(sweep.capture()) + of_sweep),
    )


def on_hidden_profiles(study):
    estimates = [*tables.estimates(study), *details.flips(study.flips()), what_seats_said()]
    return section("## Every estimate", *map(markdown, estimates))


def what_seats_said():
    """Seats' answers in the hidden-profile study, and how many private facts their findings quote."""
    experiment = deliberation.load(ROOT / "results/hidden-study")
    tasks = experiment._facts.design.tasks
    turns = experiment.turns.merge(experiment.runs[["run", "task", "policy"]], on="run")

    def quoted(turn):
        private = [fact for name, fact in tasks[turn.task].files.items() if name.startswith("private")]
        return sum(fact.rstrip(".").lower() in " ".join(turn.findings).lower() for fact in private)

    def row(name, reports):
        facts = reports.apply(quoted, axis="columns")
        hits = [reports["outcome"] == "decoy", reports["outcome"] == "truth"]
        hits += [facts == 0, facts.between(1, 2), facts > 2]
        return [name, str(len(reports)), *(percent(hit.mean()) for hit in hits)]

    last = turns[turns["round"] == turns["round"].max()]
    rows = [row("first, before any share", turns[turns["round"] == 1].drop_duplicates("call"))]
    rows += [row(f"closing, under {name}", last[last["policy"] == name]) for name in ("NEVER", "ALWAYS")]
    headers = ["report", "seats", "name the decoy", "name the truth"]
    headers += ["quote no private fact", "quote 1 or 2", "quote 3 or more"]
    note = (
        "A seat is given two of the six private facts. Only a word-for-word quote in its findings is counted."
    )
    return tables.Table("What seats said", headers, rows, 1, note)


def section(*parts):
    return "\n" + "\n\n".join(parts) + "\n"


def main():
    policies, sweep, hidden = map(analyse, ("reference-study", "reference-windows", "hidden-study"))
    with tempfile.TemporaryDirectory() as folder:
        tracers = deliberation.analyse(deliberation.run(ROOT / "configs/tracer.toml", out=folder))
    for name, study in {"curve": policies, "hidden-curve": hidden, "trace-curve": tracers}.items():
        save(draw_curve(study.capture(), notes_on(study)), DOCS / f"images/{name}.png", "png")
    save(draw_windows(sweep, notes_on_windows(sweep)), DOCS / "images/windows.png", "png")
    pages = {"reference-study.md": on_code(policies, sweep), "hidden-study.md": on_hidden_profiles(hidden)}
    for name, results in pages.items():
        prose = (DOCS / name).read_text(encoding="utf-8").partition(MARK)[0]
        (DOCS / name).write_text(prose + MARK + results, encoding="utf-8")
        print(f"Wrote docs/{name} and its figures.")


if __name__ == "__main__":
    main()
