from tests import chaos


def test_the_short_chaos_run_loses_nothing(needs_kafka, tmp_path):
    corpus = chaos.Corpus(chaos.shuffled_samples(tmp_path / "corpus", 30))
    outcome = chaos.run(corpus, tmp_path, seed=1, kills=3, rebalances=3, broker_kills=1)
    assert outcome.problems == []
    assert outcome.events > len(corpus.documents)
