"""Scores a corpus as it is, and with a title block, page numbers and a reference list added.

python -m tests.benchmarks.furniture CORPORA/essays-dev
"""

import random
import re
from pathlib import Path

import click

from tests.stream.readers.furniture_samples import REFERENCE_LISTS, TITLE_BLOCKS
from textseam.operators.measures import scores, tally
from textseam.schemas.limits import DEFAULT_FALSE_ALARM_RATE
from textseam.stream.batch import Judge, judge_all
from textseam.stream.pan import read_corpus
from textseam.stream.readers import Source

PAGE_CHARACTERS = 2_500
PAGE_NUMBERS = ["{}", "- {} -", "Page {}", "Student {}", "\fA Study of the Subject | {}"]
FIGURES = ["false_alarm_rate", "plagdet", "t1_accuracy", "division_f1"]


def furnish(text, cases, chance, anywhere):
    """Pages end after a paragraph or, with `anywhere`, after any word, as in text from a PDF."""
    heading, *entries = chance.choice(list(REFERENCE_LISTS.values()))
    references = chance.choice(["\n", "\n\n"]).join([heading, *entries * chance.randint(1, 5)])
    page_number = chance.choice(PAGE_NUMBERS)
    insertions = [(0, chance.choice(TITLE_BLOCKS) + "\n\n")]
    for gap in re.finditer(r"\s+" if anywhere else r"\n\s*\n\s*", text):
        if gap.end() >= insertions[-1][0] + PAGE_CHARACTERS:
            insertions.append((gap.end(), f"\n\n{page_number.format(len(insertions))}\n\n"))
    insertions.append((len(text), f"\n\n{references}\n"))
    for at, inserted in reversed(insertions):
        text = text[:at] + inserted + text[at:]
        cases = [(a + len(inserted) * (a >= at), b + len(inserted) * (b > at)) for a, b in cases]
    return text, cases


def score(documents, model, jobs):
    judge = Judge(model, DEFAULT_FALSE_ALARM_RATE, describe=False)
    sources = (Source("essay", format="text", content=text.encode()) for text, _ in documents)
    with judge_all(judge, sources, jobs) as outcomes:
        return scores(
            [
                tally(
                    text,
                    cases,
                    [(section.start, section.end) for section in outcome.report.sections],
                    [division.offset for division in outcome.divisions],
                )
                for (text, cases), outcome in zip(documents, outcomes, strict=True)
            ]
        )


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.option("--model", default="default")
@click.option("--jobs", default=1)
def main(corpus, model, jobs):
    originals = [(document.text, document.cases) for document in read_corpus(corpus)]
    versions = {"As it is": originals}
    for name, anywhere in [("pages end between paragraphs", False), ("pages end anywhere", True)]:
        chance = random.Random(0)
        versions[f"Furnished, {name}"] = [furnish(*each, chance, anywhere) for each in originals]
    print("| Text | Clean documents with a section | Plagdet | T1 accuracy | Division F1 |")
    print("|---|---|---|---|---|")
    for name, documents in versions.items():
        result = score(documents, model, jobs)
        alarms, *others = (getattr(result, figure) for figure in FIGURES)
        print(f"| {name} | {alarms:.2%} |", *(f"{figure:.3f} |" for figure in others), flush=True)


if __name__ == "__main__":
    main()
