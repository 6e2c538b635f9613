"""The recipe's constants: the paper's own, then ours where it gives none."""

from ..htm.settings import MemorySettings, PoolerSettings
from ..retina import CELLS

QUARTERS = 4
SHORT_WINDOW = 5
VECTOR_SIZE = 100
HIDDEN_LAYERS = (50, 20, 50)
AUTOENCODER_EPOCHS = 5
ESTIMATORS = 200
TREE_DEPTH = 4
PAIRING_DISTANCE = 50
GUESSED_LENGTHS = range(5, 50, 5)
SECTION_THRESHOLD = 0.7

POOLER = PoolerSettings(
    inputs=CELLS // QUARTERS, columns=512, active_columns=8, potential_share=0.1
)
# A transition connects the second time that it occurs. Were once enough, the second pass would
# predict everything; at the usual four times, nothing is ever predicted and F1 is a constant.
MEMORY = MemorySettings(
    columns=POOLER.columns,
    active_columns=POOLER.active_columns,
    cells_per_column=4,
    activation_threshold=3,
    matching_threshold=3,
    new_synapses=8,
    synapses_per_segment=8,
    initial_permanence=0.45,
    max_synapses=1 << 19,
)
LONG_WINDOW = 1000
LONGEST_MERGE = 4
"""Short sentences are merged over at most this many sentences, as sent."""
FEWEST_SENTENCES = 20
"""With fewer merged sentences a document is too short: the likelihood has nothing to go by."""
LEAST_KNOWN = 0.5
"""A text is not English if the retina knows less than this share of its content words."""
POINT_SHARE = 0.04
"""The classifier's threshold is set so that this share of training sentences are points."""
