"""Accuracy on damaged prose: `find` beside its peers, and what `repair` changes.

python -m tests.benchmarks.damaged_text CORPORA
"""

import random
import re
import sys
from bisect import bisect_right
from collections import Counter
from functools import cache
from itertools import product
from pathlib import Path

from textseam.operators.pairs.corruption import damage
from textseam.operators.pairs.find import Finder
from textseam.operators.pairs.repair import Repair


def read_texts(folder, characters=None, skip=0):
    """The folder's texts in order, after the first `skip`, up to a total length."""
    texts = []
    for path in sorted(folder.rglob("*.txt"))[skip:]:
        if characters is not None and sum(map(len, texts)) >= characters:
            break
        texts.append(path.read_text("utf-8-sig"))
    return texts


def search_task(texts, size, count, seed=1):
    """Damaged text (BDI, up to 3 characters, 30% of words), terms, and where each really is."""
    clean = "\n\n".join(texts)[:size]
    words = list(re.finditer(r"[^\W\d_]+", clean))
    counts = Counter(word[0].lower() for word in words)
    eligible = sorted(word for word, n in counts.items() if len(word) >= 4 and n >= 5)
    truth = {term: [] for term in random.Random(seed).sample(eligible, count)}
    text, offsets = damage(clean, "BDI", 3, 0.3, seed)
    for word in words:
        if word[0].lower() in truth:
            truth[word[0].lower()].append((offsets[word.start()], offsets[word.end()]))
    return text, truth


def score(found, truth):
    """Precision, recall and F1. A hit covers half of an occurrence that no other has claimed."""
    hits = 0
    for term, spans in truth.items():
        starts, claimed = [start for start, _ in spans], set()
        for start, end in found[term]:
            at = bisect_right(starts, end - 1) - 1
            if at >= 0 and 2 * (min(end, spans[at][1]) - max(start, starts[at])) >= max(
                spans[at][1] - starts[at], 1
            ):
                claimed.add(at)
        hits += len(claimed)
    reported, real = sum(map(len, found.values())), sum(map(len, truth.values()))
    return hits / max(reported, 1), hits / real, 2 * hits / (reported + real)


def with_find(text, terms):
    found = {term: [] for term in terms}
    for match in Finder(text).find(terms):
        found[match.term].append((match.start, match.end))
    return found


@cache
def fuzzysearch_spans(text, term, most, edits):
    from fuzzysearch import find_near_matches

    limits = {"max_l_dist": most, "max_substitutions": most if edits == "any" else 0}
    limits["max_deletions"] = 0 if edits == "added" else most
    return [(match.start, match.end) for match in find_near_matches(term, text, **limits)]


def with_fuzzysearch(text, terms, errors, edits, whole):
    # Its compiled search takes bytes. One byte a character keeps the offsets.
    text, found = text.encode("latin-1", "replace").lower(), {}
    for term in terms:
        near = fuzzysearch_spans(text, term.encode("latin-1", "replace"), errors(term), edits)
        found[term] = [
            (start, end)
            for start, end in near
            if not whole or not (text[start - 1 : start].isalpha() or text[end : end + 1].isalpha())
        ]
    return found


@cache
def regex_spans(text, term, most, edits, whole):
    import regex

    edge, flags = (r"\b", 0) if whole else ("", regex.ENHANCEMATCH)
    limit = f"{{{EDITS[edits]}<={most}}}"
    pattern = f"{edge}(?:{regex.escape(term)}){limit if most else ''}{edge}"
    return [match.span() for match in regex.finditer(pattern, text, flags)]


def with_regex(text, terms, errors, edits, whole):
    text = text.replace("İ", "I").lower()
    return {term: regex_spans(text, term, errors(term), edits, whole) for term in terms}


EDITS = {"any": "e", "added or lost": "1i+1d", "added": "i"}
ERRORS = {
    "0": lambda term: 0,
    "1": lambda term: 1,
    "2": lambda term: 2,
    "3": lambda term: 3,
    "length // 3": lambda term: min(len(term) // 3, 3),
    "length // 4": lambda term: min(len(term) // 4, 3),
    "length // 7": lambda term: min(len(term) // 7, 3),
    "length // 9": lambda term: min(len(term) // 9, 3),
    "(length - 3) // 2": lambda term: min((len(term) - 3) // 2, 3),
    "(length - 4) // 2": lambda term: min((len(term) - 4) // 2, 3),
}


def compare_searches(texts):
    text, truth = search_task(texts, 60_000, 50)
    print(f"{sum(map(len, truth.values()))} occurrences; precision, recall, F1")
    print("find", *(f"{figure:.3f}" for figure in score(with_find(text, truth), truth)))
    for peer in (with_fuzzysearch, with_regex):
        runs = []
        for name, errors in ERRORS.items():
            # Three edits of every kind would let a short term match anything.
            for edits, whole in product(["added"] if name == "3" else EDITS, (False, True)):
                figures = score(peer(text, truth, errors, edits, whole), truth)
                setting = f"errors {name}, {edits=}, {whole=}"
                runs.append((figures, setting))
        figures, setting = max(runs, key=lambda run: run[0][2])
        print(peer.__name__[5:], *(f"{figure:.3f}" for figure in figures), setting)


def share_lost(originals, texts):
    """The share of the originals' words, punctuation and all, that their texts lack."""
    pairs = zip(originals, texts, strict=True)
    lost = sum((Counter(a.split()) - Counter(b.split())).total() for a, b in pairs)
    return lost / sum(len(text.split()) for text in originals)


def measure_repair(texts):
    repair = Repair()
    print(f"undamaged: {share_lost(texts, repair.texts(texts)):.3%} of words changed")
    texts = texts[::16]
    for kinds, characters in (("BDI", 1), ("BDI", 3), ("I", 3), ("B", 3), ("D", 3)):
        damaged = [damage(text, kinds, characters, 0.2, i).text for i, text in enumerate(texts)]
        before, after = share_lost(texts, damaged), share_lost(texts, repair.texts(damaged))
        print(f"{kinds} {characters}: {before:.1%} of words wrong, and {after:.1%} after repair")


if __name__ == "__main__":
    essays = read_texts(Path(sys.argv[1]) / "essays-dev")
    compare_searches(essays[400:])
    measure_repair(essays)
