"""Synthetic training documents: a stretch of one text, with passages of others pasted in."""

import math
import random
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from .corpus import TrainingText
from .library import Host

NEIGHBOURS = 3
NEAR_SHARE = 0.55
PARAGRAPH_SHARE = 0.15
MOST_PASTED = 0.45
ESSAY_WORDS = (700, 4500)
SHORT_WORDS = (200, 900)
BOOK_SENTENCES = (25, 5000)


class Splicer:
    """Makes documents like the labelled ones (books) and like modern essays (the rest)."""

    def __init__(self, hosts: Sequence[Host]) -> None:
        self._random = random.Random()
        self._donors: dict[tuple[bool, int], list[Host]] = {}
        for host in hosts:
            self._donors.setdefault((host.is_book, host.half), []).append(host)
        self._nearest: dict[str, list[Host]] = {}
        for (is_book, _), pool in self._donors.items():
            if not is_book and len(pool) > 1:
                self._find_nearest(pool)
        cases = sorted(
            (len(host.source.text), end - start)
            for host in hosts
            for start, end in host.source.cases or []
        )
        self._case_hosts, self._case_lengths = np.array(cases or [(0, 1000)]).T

    def _find_nearest(self, pool: list[Host]) -> None:
        vectoriser = TfidfVectorizer(sublinear_tf=True, stop_words="english", dtype=np.float32)
        vectors = vectoriser.fit_transform(host.source.text[:20_000] for host in pool)
        for first in range(0, len(pool), 500):
            likeness = (vectors[first : first + 500] @ vectors.T).toarray()
            for host, order in zip(pool[first:], np.argsort(-likeness), strict=False):
                self._nearest[host.source.name] = [pool[i] for i in order[1 : 1 + NEIGHBOURS]]

    def document(self, host: Host, clean: bool, seed: int) -> TrainingText:
        """A random stretch of the host, with pasted passages unless it is to be clean."""
        self._random.seed(seed)
        own = self._stretch(host)
        size = sum(map(len, own))
        lengths = [] if clean else self._lengths(host, len(own), size)
        places = range(len(own) + 1)
        paragraphs = [i + 1 for i, sentence in enumerate(own) if sentence.endswith("\n\n")]
        whole = len(paragraphs) > len(lengths) and self._random.random() < PARAGRAPH_SHARE
        chosen = self._random.sample(
            paragraphs if whole else places, min(len(lengths), len(places))
        )
        near = not host.is_book and self._random.random() < NEAR_SHARE
        text, cases, done = "", [], 0
        for place, length in zip(sorted(chosen), lengths, strict=False):
            text += "".join(own[done:place])
            passage, done = self._passage(host, length, near), place
            cases.append((len(text), len(text) + len(passage)))
            text += passage + ("\n\n" if whole else " ")
        return host.source._replace(text=text + "".join(own[done:]), cases=cases)

    def _log_uniform(self, least: float, most: float) -> float:
        return math.exp(self._random.uniform(math.log(least), math.log(most)))

    def _stretch(self, host: Host) -> list[str]:
        if host.is_book:
            count = int(self._log_uniform(*BOOK_SENTENCES))
        else:
            words = self._log_uniform(*SHORT_WORDS if self._random.random() < 0.1 else ESSAY_WORDS)
            count = 1 + int(6.3 * words * len(host.sentences) / len(host.source.text))
        spare = max(len(host.sentences) - count, 0)
        first = 0 if self._random.random() < 0.4 else self._random.randint(0, spare)
        own = host.sentences[first : first + count]
        return [*own[:-1], own[-1] + " "]

    def _lengths(self, host: Host, sentences: int, size: int) -> list[int]:
        """Books take the lengths of real cases from documents of about their size."""
        if host.is_book:
            count = self._random.randint(1, 2 + int(0.35 * math.sqrt(sentences)))
            middle = int(np.searchsorted(self._case_hosts, size))
            similar = self._case_lengths[max(middle - 400, 0) : middle + 400]
            lengths = [int(self._random.choice(similar)) for _ in range(count)]
        else:
            lengths = [
                int(self._random.uniform(250, 2700))
                if self._random.random() < 0.85
                else int(self._log_uniform(150, 6000))
                for _ in range(self._random.randint(1, 3))
            ]
        while len(lengths) > 1 and sum(lengths) > MOST_PASTED * (size + sum(lengths)):
            lengths.pop()
        return [min(length, size * 2 // 3) for length in lengths]

    def _passage(self, host: Host, length: int, near: bool) -> str:
        same_genre = self._random.random() < 0.96
        pool = self._donors.get((host.is_book == same_genre, host.half))
        pool = pool or self._donors[host.is_book, host.half]
        if near and host.source.name in self._nearest:
            pool = self._nearest[host.source.name]
        others = self._random.choices(pool, k=4)
        donor = max(
            others,
            key=lambda d: (d.source.author != host.source.author, len(d.source.text) > 8 * length),
        )
        mean = len(donor.source.text) / len(donor.sentences)
        first = self._random.randint(0, max(len(donor.sentences) - 1 - int(length / mean), 0))
        passage = ""
        for sentence in donor.sentences[first : first + 1000]:
            if passage and len(passage) + len(sentence) / 2 > length:
                break
            passage += sentence
        return passage.strip()
