"""Remakes `ready:face`: python -m recipes.face SOURCES WORK"""

from recipes import command
from recipes.face.material import SOURCES, gather
from recipes.face.model import train

_EXAMPLES = 1_600_000  # the detector is a Cascade's only network


def main() -> None:
    """Runs whatever the work folder does not hold yet."""
    parser = command.parser_for("face", examples=_EXAMPLES)
    parser.add_argument("--quality", default="balanced", help="as `train` takes it")
    arguments = parser.parse_args()

    data, backgrounds = gather(command.workspace_of(arguments))
    print(f"{len(data)} faces and {len(backgrounds)} backgrounds", flush=True)
    if not arguments.material_only:
        options = command.training_options(arguments)
        model = train(data, backgrounds, quality=arguments.quality, **options)
        command.save(model, SOURCES, arguments)


if __name__ == "__main__":
    main()
