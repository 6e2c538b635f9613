"""The words that section 6.1 removes: they say nothing of a text's subject."""

SHORTEST_WORD = 3

STOP_WORDS = frozenset(
    """
    about above across after again against all almost along already also although always among and
    another any anyone anything are aren't around because been before behind being below beside
    between beyond both but can can't cannot could couldn't did didn't does doesn't doing don't down
    during each either else enough even ever every few for from further had hadn't has hasn't have
    haven't having he'd he'll her here hers herself him himself his how however i'd i'll i'm i've
    into isn't its itself just least less many may might mine more most much must myself neither
    never nor not nothing now off often once one only onto other others ought our ours ourselves out
    over own per perhaps quite rather same several shall she she'd she'll should shouldn't since
    some
    something still such than that the their theirs them themselves then there therefore these they
    they'd they'll they're they've this those though through thus till too toward towards under
    until upon very was wasn't we'd we'll we're we've were weren't what whatever when where whether
    which while who whom whose why will with within without won't would wouldn't yet you you'd
    you'll you're you've your yours yourself yourselves
    """.split()  # noqa: SIM905
)


def is_content_word(word: str) -> bool:
    """Whether a lower-case token is a word of three letters or more, and not a stop word."""
    return len(word) >= SHORTEST_WORD and word[0].isalpha() and word not in STOP_WORDS
