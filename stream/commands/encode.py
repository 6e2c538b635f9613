"""`textseam encode`: a text's character pairs."""

import click

from ...schemas.errors import TextseamError
from ..options import json_option, option

_MAX_AXIS = 200


@click.command()
@click.argument("text")
@option("--cppp", is_flag=True, help="Keep the characters' positions (CPPP), not only their pairs.")
@option("--window", type=click.IntRange(1), default=20, help="The furthest apart a pair may be.")
@option("--compare", metavar="TEXT", help="Print its CP similarity to this text instead.")
@json_option
def encode(text: str, cppp: bool, window: int, compare: str | None, as_json: bool) -> None:
    """Show TEXT as a table of character pairs: current ones across, prior ones down."""
    import json

    from ...operators.pairs.encoding import cp_similarity, encode_cp, encode_cppp, spell
    from ..writers.pair_figures import cp_table, cppp_table

    if compare is not None:
        similarity = round(cp_similarity(encode_cp(text, window), encode_cp(compare, window)), 4)
        click.echo(json.dumps({"similarity": similarity} if as_json else similarity))
    elif as_json and cppp:
        encoded = encode_cppp(text, window)
        for pair in spell(encoded.pairs):
            click.echo(json.dumps({"pair": pair, "offsets": encoded.positions(pair)}))
    elif as_json:
        for pair in spell(encode_cp(text, window)):
            click.echo(json.dumps({"pair": pair}))
    elif len(text if cppp else set(text)) > _MAX_AXIS:
        raise TextseamError(f"a table has at most {_MAX_AXIS} columns; use --json")
    else:
        click.echo(
            cppp_table(encode_cppp(text, window)) if cppp else cp_table(encode_cp(text, window))
        )
