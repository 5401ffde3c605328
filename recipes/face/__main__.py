"""Remakes `ready:face`: python -m recipes.face SOURCES WORK"""

import pdmcore
from recipes import command
from recipes.face.material import SOURCES, gather
from recipes.face.model import train

_EXAMPLES = 2_400_000
_ARCHITECTURE = pdmcore.Architecture(widths=(24, 32, 64), blocks=(0, 0, 2), side=64)


def main() -> None:
    """Runs whatever the work folder does not hold yet."""
    arguments = command.parser_for("face", _EXAMPLES, _ARCHITECTURE).parse_args()
    options = command.training_options(arguments)

    data, backgrounds = gather(command.workspace_of(arguments), arguments.seed)
    print(f"{len(data)} faces and {len(backgrounds)} backgrounds", flush=True)
    if not arguments.material_only:
        command.save(train(data, backgrounds, **options), SOURCES, arguments)


if __name__ == "__main__":
    main()
