"""Remakes `ready:hand`: python -m recipes.hand SOURCES WORK"""

import pdmcore
from recipes import command
from recipes.hand.material import SOURCES, gather
from recipes.hand.model import train

_EXAMPLES = 8_000_000


def main() -> None:
    """Runs whatever the work folder does not hold yet."""
    parser = command.parser_for("hand", examples=_EXAMPLES)
    add = parser.add_argument
    add("--widths", type=int, nargs="+", default=[32, 64, 128], help="of pdmcore.Architecture")
    add("--blocks", type=int, nargs="+", default=[0, 1, 3], help="likewise")
    add("--side", type=int, default=96, help="likewise")
    add("--start", help="a Network of that size or less to begin from, such as ready:hand")
    arguments = parser.parse_args()
    architecture = pdmcore.Architecture(
        widths=arguments.widths, blocks=arguments.blocks, side=arguments.side
    )
    start = pdmcore.load(arguments.start) if arguments.start else None

    data, backgrounds = gather(command.workspace_of(arguments), arguments.seed, start)
    print(f"{len(data)} hands and {len(backgrounds)} backgrounds", flush=True)
    if not arguments.material_only:
        options = command.training_options(arguments)
        model = train(data, backgrounds, architecture=architecture, start=start, **options)
        command.save(model, SOURCES, arguments)


if __name__ == "__main__":
    main()
