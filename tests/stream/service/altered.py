"""`textseam` with a second model, which has another name and fails on two sentences."""

import sys

from textseam.operators.model import load_model

COMMAND = [sys.executable, __file__]
POISON = "This sentence makes the detector raise. "
LIVE_POISON = "And this one does while its document is open. "


class Altered:
    name = "altered-model"

    def __init__(self, model):
        self._model = model

    def __getattr__(self, name):
        return getattr(self._model, name)

    def feed_each(self, operators, texts):
        steps = self._model.feed_each(operators, texts)
        if any(LIVE_POISON in sentences for sentences, _ in texts):
            raise ValueError(LIVE_POISON)
        return steps

    def close(self, sentences, *rest):
        if POISON in sentences:
            raise ValueError(POISON)
        return self._model.close(sentences, *rest)


if __name__ == "__main__":
    from textseam.stream.cli import main
    from textseam.stream.service import process

    process.load_model = lambda name: Altered(load_model(name))
    main(prog_name="textseam")
