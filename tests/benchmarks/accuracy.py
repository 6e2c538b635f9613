"""The tables and the calibration plot of docs/results.md.

python -m tests.benchmarks.accuracy CORPUS... [--plot FILE] [--beside NAME DETECTIONS]...
"""

import random
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import pairwise
from pathlib import Path

import click
import numpy as np

from textseam.operators.default import model as default_model
from textseam.operators.measures import coverage, scores, tally
from textseam.operators.model import load_model
from textseam.operators.training.corpus import TrainingText
from textseam.operators.training.examples import damaged, naive_split, without_paragraphs
from textseam.stream.pan import read_corpus, read_detections
from textseam.stream.readers import split_text

FIGURES = {
    "Plagdet": "plagdet",
    "Precision": "precision",
    "Recall": "recall",
    "Granularity": "granularity",
    "T1 accuracy": "t1_accuracy",
    "Clean with a section": "false_alarm_rate",
    "Found in full": "found_in_full",
    "Live F1": "division_f1",
    "Live points per 10,000 clean characters": "clean_divisions_per_10k_characters",
    "Clean with a live point": "clean_with_division",
}
BRIEF = ["Plagdet", "T1 accuracy", "Clean with a section", "Live F1"]
RATES = (0.05, 0.01, 0.1, 0.2)
CASE_LENGTHS = (0, 400, 1000, 3000, 10_000, 10**7)
DOCUMENT_LENGTHS = (0, 10_000, 20_000, 100_000, 300_000, 10**7)
SHORT_WORDS = (75, 100, 150, 200, 300, 500)


@cache
def cached_model(name, repair=True):
    model = load_model(name)
    if not repair:
        model._dictionary = None
    return model


def judge(document, model, naive=False, repair=True, rates=RATES[:1]):
    """The offsets of the live points, and the sections at each rate."""
    sentences, kinds = (naive_split(document.text), None) if naive else split_text(document.text)
    model = cached_model(model, repair)
    operator = model.open()
    step = operator.feed(sentences, kinds)
    closings = [model.close(sentences, kinds, step.signals, rate) for rate in rates]
    return [point.offset for point in step.points + operator.finish()], [
        c.sections for c in closings
    ]


def spans(sections):
    return [(section.start, section.end) for section in sections]


def tallies(documents, results, rate=0):
    pairs = zip(documents, results, strict=True)
    return np.array(
        [tally(d.text, d.cases, spans(found[rate]), live) for d, (live, found) in pairs]
    )


def cells(rows, names, intervals=False):
    """With `intervals`, 95% of 1,000 resamples of the documents lie within the brackets."""
    draws = np.random.default_rng(0).integers(len(rows), size=(1000 * intervals, len(rows)))
    whole, *resampled = (scores([part.sum(0)]) for part in (rows, *(rows[d] for d in draws)))
    for field in map(FIGURES.get, names):
        value = getattr(whole, field)
        cell = "–" if value is None else f"{value:.3f}"
        if values := [v for s in resampled if (v := getattr(s, field)) is not None]:
            cell += " ({:.3f}–{:.3f})".format(*np.percentile(values, [2.5, 97.5]))
        yield cell


def table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


def shortened(document, words, chance):
    """About that many words: a quarter from the start of the case, if any, and its two sides."""
    start, end = document.cases[0] if document.cases else (0, 0)
    middle = start or len(document.text) // 2
    before = split_text(document.text[:middle])[0][::-1]
    after = split_text(document.text[end or middle :])[0]
    pasted = take(split_text(document.text[start:end])[0], words / 4)
    own = words - len(" ".join(pasted).split())
    left = "".join(take(before, own * chance.uniform(0.3, 0.7))[::-1])
    text = left + "".join(pasted) + " "
    cases = [(len(left), len(text) - 1)] if pasted else []
    return TrainingText("", "", text + "".join(take(after, own - len(left.split()))), cases)


def take(sentences, words):
    sizes = np.cumsum([len(sentence.split()) for sentence in sentences])
    return sentences[: 1 + np.searchsorted(sizes, words)]


def short_texts(documents, model):
    """Measures what `LEAST_WORDS` rests on, so the model may not decline here."""
    default_model.LEAST_WORDS = 1
    lines = []
    for words in SHORT_WORDS:
        chance = random.Random(0)
        texts = [shortened(d, words, chance) for d in documents if len(d.cases) <= 1]
        rows = tallies(texts, [judge(text, model) for text in texts])
        lines.append([words, *cells(rows, ["Recall", "Precision", "Clean with a section"])])
    return lines


def report(documents, run, beside):
    results = run(documents, rates=(*RATES, 1.0))
    rows = tallies(documents, results)
    table(["Measure", "Value"], zip(FIGURES, cells(rows, FIGURES, True), strict=True))
    for name, folder in beside:
        found = read_detections(folder)
        if found.keys() == {d.name for d in documents}:
            theirs = np.array([tally(d.text, d.cases, *found[d.name]) for d in documents])
            table(["Detector", *FIGURES], [[name, *cells(theirs, FIGURES, True)]])

    pairs = [(d.cases, spans(found[0])) for d, (_, found) in zip(documents, results, strict=True)]
    sizes = np.array([end - start for cases, _ in pairs for start, end in cases])
    recalls = np.array([share for pair in pairs for share in coverage(*pair)])
    bands = [(a, b, (a <= sizes) & (sizes < b)) for a, b in pairwise(CASE_LENGTHS)]
    by_case = [[f"{a}–{b}", m.sum(), f"{recalls[m].mean():.2f}"] for a, b, m in bands if m.any()]
    table(["Case characters", "Cases", "Recall"], by_case)
    sizes = np.array([len(d.text) for d in documents])
    bands = [(a, b, (a <= sizes) & (sizes < b)) for a, b in pairwise(DOCUMENT_LENGTHS)]
    by_length = [
        [f"{a}–{b}", m.sum(), *cells(rows[m], BRIEF, True)] for a, b, m in bands if m.any()
    ]
    table(["Document characters", "Documents", *BRIEF], by_length)
    dial = [[r, *cells(tallies(documents, results, i), BRIEF[:3])] for i, r in enumerate(RATES)]
    table(["Rate", *BRIEF[:3]], sorted(dial))
    return [
        (section.score, share > 0.5)
        for d, (_, found) in zip(documents, results, strict=True)
        for section, share in zip(found[-1], coverage(spans(found[-1]), d.cases), strict=True)
    ]


def robustness(documents, run, with_damage):
    unbroken = [d._replace(text=without_paragraphs(d.text)) for d in documents]
    yield ["No paragraph breaks", *cells(tallies(unbroken, run(unbroken)), BRIEF)]
    yield ["Naive sentences", *cells(tallies(documents, run(documents, naive=True)), BRIEF)]
    yield [
        "Undamaged, without repair",
        *cells(tallies(documents, run(documents, repair=False)), BRIEF),
    ]
    if with_damage:
        harmed = [damaged(d, 0.2, seed) for seed, d in enumerate(documents)]
        yield ["20% of words damaged", *cells(tallies(harmed, run(harmed)), BRIEF)]
        yield [
            "The same, without repair",
            *cells(tallies(harmed, run(harmed, repair=False)), BRIEF),
        ]


def plot_calibration(curves, file):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.6, 4.4), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="0.7", linestyle="--", linewidth=1)
    for name, sections in curves.items():
        score, right = np.array(sections).T
        bins = np.digitize(score, [0.1, 0.3, 0.5, 0.7, 0.85, 0.95])
        counts = np.bincount(bins).clip(1)
        x, y = np.bincount(bins, score) / counts, np.bincount(bins, right) / counts
        axes.errorbar(x, y, 1.96 * np.sqrt(y * (1 - y) / counts), marker="o", capsize=3, label=name)
    axes.set(xlabel="Section score", ylabel="Share that were pasted in (95% interval)")
    axes.legend(frameon=False)
    figure.savefig(file, dpi=110)


@click.command(help=__doc__)
@click.argument("corpora", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--model", default="default")
@click.option("--jobs", default=2)
@click.option("--plot", type=Path)
@click.option("--beside", type=(str, Path), multiple=True)
def main(corpora, model, jobs, plot, beside):
    curves = {}
    for corpus in corpora:
        print(f"## {corpus.name}, {cached_model(model).name}\n")
        documents = [TrainingText(d.name, d.author, d.text, d.cases) for d in read_corpus(corpus)]
        essays = max(len(d.text) for d in documents) < 100_000
        with ProcessPoolExecutor(jobs) as pool:

            def run(texts, **settings):
                return list(pool.map(partial(judge, model=model, **settings), texts))

            curves[corpus.name] = report(documents, run, beside)
            table(["Text", *BRIEF], robustness(documents, run, with_damage=essays))
        if essays:
            with ProcessPoolExecutor(1) as apart:
                rows = apart.submit(short_texts, documents, model).result()
            table(["Words", "Recall", "Precision", "Clean with a section"], rows)
    if plot:
        plot_calibration(curves, plot)


if __name__ == "__main__":
    main()
