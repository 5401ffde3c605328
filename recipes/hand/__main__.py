"""Remakes `ready:hand`: python -m recipes.hand SOURCES WORK"""

import pdmcore
from recipes import command
from recipes.hand.material import SOURCES, gather
from recipes.hand.model import train

_EXAMPLES = 8_000_000
_ARCHITECTURE = pdmcore.Architecture(widths=(32, 64, 128), blocks=(0, 1, 3), side=96)


def main() -> None:
    """Runs whatever the work folder does not hold yet."""
    arguments = command.parser_for("hand", _EXAMPLES, _ARCHITECTURE).parse_args()
    options = command.training_options(arguments)

    data, backgrounds = gather(command.workspace_of(arguments), arguments.seed, options["start"])
    print(f"{len(data)} hands and {len(backgrounds)} backgrounds", flush=True)
    if not arguments.material_only:
        command.save(train(data, backgrounds, **options), SOURCES, arguments)


if __name__ == "__main__":
    main()
