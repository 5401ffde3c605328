"""The models of a folder beside its draft: the one that was given, and the final one."""

from contextlib import suppress
from pathlib import Path

from pdmcore.annotate.identity import digest_of
from pdmcore.annotate.own_files import write_own
from pdmcore.annotate.store import Store
from pdmcore.errors import Error
from pdmcore.fitters import load
from pdmcore.model.model import Model


class Models:
    """Each is None unless it has the folder's points.

    Attributes:
        name: tells `best` from any earlier model.
    """

    def __init__(self, store: Store, given: Model | None, given_file: Path | None) -> None:
        self._store, self._given_file = store, given_file
        self.given = given
        self.final: Model | None = None
        self.name = f"model {given_file}"
        scheme = store.scheme
        trained_for = store.notes.get("model_points", list(range(scheme.n_first or len(scheme))))
        if "model" in store.notes and trained_for == scheme.point_ids:
            path = store.folder / store.notes["model"]
            with suppress(Error):  # The user may have moved it.
                if (model := load(path)).n_points == len(scheme):
                    self._take(model, path)

    @property
    def best(self) -> Model | None:
        """The one that videos are tracked with."""
        return self.final or self.given

    def save(self, model: Model) -> Path:
        """Keeps a new final model, and gives its file."""
        store = self._store
        name = write_own(store, "model.pdm", model.save, spared=self._given_file)
        store.save({}, notes={"model": name, "model_points": store.scheme.point_ids})
        self._take(model, store.folder / name)
        return store.folder / name

    def _take(self, model: Model, path: Path) -> None:
        self.final, self.name = model, f"model {digest_of(path)}"
