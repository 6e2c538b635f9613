from hypothesis import given
from hypothesis import strategies as st

from textseam.operators.training.corpus import TrainingText
from textseam.operators.training.library import hosts_of
from textseam.operators.training.splicing import Splicer
from textseam.stream.readers import split_text


def text(i, labelled):
    own = " ".join(f"Writer{i} made sentence {n} about things." for n in range(200))
    pasted = "An intruder spoke here. " * 12
    if labelled:
        return TrainingText(f"t{i}", f"a{i // 2}", pasted + own, [(0, len(pasted))])
    return TrainingText(f"t{i}", f"a{i // 2}", own, None)


HOSTS = hosts_of([text(i, labelled=i < 30) for i in range(60)], split_text, seed=0)
SPLICER = Splicer(HOSTS)


def test_hosts_lose_their_cases_and_authors_are_never_divided():
    assert not any("intruder" in sentence for host in HOSTS for sentence in host.sentences)
    assert len({(h.source.author, h.half, h.held_out) for h in HOSTS}) == 30


@given(st.sampled_from(HOSTS), st.booleans(), st.integers(0, 1000))
def test_only_the_labelled_spans_are_foreign_and_come_from_the_hosts_half(host, clean, seed):
    made = SPLICER.document(host, clean, seed)
    assert made == SPLICER.document(host, clean, seed)
    assert bool(made.cases) != clean
    rest, same_half = made.text, {h.sentences[0].split()[0] for h in HOSTS if h.half == host.half}
    for start, end in reversed(made.cases):
        assert made.text[start:end].split()[0] in same_half
        rest = rest[:start] + rest[end:]
    assert " ".join(rest.split()) in host.source.text
