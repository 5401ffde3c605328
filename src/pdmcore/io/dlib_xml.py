"""dlib's image metadata XML, as imglab writes it: boxes of named parts within images.

dlib takes whole numbers only, so a part's unrounded place goes in an attribute that dlib passes
over, `exact`. It is believed only while it rounds to the part's x and y.
"""

import re
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree
from xml.sax import SAXParseException
from xml.sax.handler import ContentHandler
from xml.sax.xmlreader import AttributesImpl, Locator

import numpy as np
from defusedxml import DefusedXmlException, sax

from pdmcore.errors import Error, FormatError
from pdmcore.io import text
from pdmcore.io.limits import MAX_NESTING, check_size, read_bytes
from pdmcore.io.records import LabelFile, Sample, Scheme, name_after_images

_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


class _Boxes(ContentHandler):
    """Collects each box as a sample with no points yet, and its parts by name."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.open: list[str] = []
        self.image = ""
        self.declared = 0
        self.boxes: list[tuple[Sample, dict[str, list[float]]]] = []
        self.ignoring = False

    def setDocumentLocator(self, locator: Locator) -> None:
        self.locator = locator

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        where = f"{self.path}, line {self.locator.getLineNumber()}"
        self.open.append(name)
        if self.open[0] != "dataset":
            raise FormatError(f"{where}: this is not dlib's XML, which starts with <dataset>")
        if len(self.open) > MAX_NESTING:
            raise FormatError(f"{where}: nested too deeply; the limit is {MAX_NESTING} levels")
        try:
            if name == "dataset":
                self.declared = text.count(attrs.get("points", "0"), where)
            elif name == "image":
                self.image = attrs["file"]
                with suppress(UnicodeError):  # dlib declares Latin-1, whatever bytes it writes
                    self.image = self.image.encode("latin-1").decode()
            elif self.open[-2:] == ["image", "box"]:
                sample = Sample(np.empty(0), attrs.get("name", ""), where, self.image)
                sample.group = attrs.get("group")
                self.boxes.append((sample, {}))
                self.ignoring = attrs.get("ignore", "0").lower() in ("1", "true")
            elif self.open[-3:] == ["image", "box", "part"] and not self.ignoring:
                self._add_part(attrs, where)
        except KeyError as error:
            raise FormatError(f"{where}: <{name}> lacks the attribute {error}") from error

    def endElement(self, name: str) -> None:
        self.open.pop()

    def _add_part(self, attrs: AttributesImpl, where: str) -> None:
        name, parts = attrs["name"].strip(), self.boxes[-1][1]
        name = str(int(name)) if _is_number(name) else name
        if name in parts:
            raise FormatError(f"{where}: this box has part {text.quoted(name)} twice")
        point = [text.number(attrs[axis], where) for axis in "xy"]
        exact = [text.number(word, where) for word in attrs.get("exact", "").split()]
        parts[name] = exact if np.rint(exact).tolist() == point else point
        check_size(where, len(parts))


def holds_labels(path: Path) -> bool:
    """Whether this is dlib's XML, and not some other."""
    return b"<dataset" in read_bytes(path)


def read(path: Path) -> LabelFile:
    """One sample for each box that has parts and is not marked `ignore`."""
    handler = _Boxes(path)
    try:
        sax.parseString(read_bytes(path).lstrip(), handler)
    except Error:
        raise
    except DefusedXmlException as error:
        raise FormatError(f"{path} uses XML entities, which are not read") from error
    except SAXParseException as error:
        where = f"{path}, line {error.getLineNumber()}"
        raise FormatError(f"{where}: not valid XML: {error.getMessage()}") from error
    except (LookupError, ValueError) as error:
        raise FormatError(f"{path} is not valid XML: {error}") from error
    boxes = [(sample, parts) for sample, parts in handler.boxes if parts]
    found = {name for _, parts in boxes for name in parts} | set(map(str, range(handler.declared)))
    numbered = all(map(_is_number, found))
    names = sorted(found, key=int) if numbered else sorted(found)
    check_size(str(path), len(names), len(boxes))
    for sample, parts in boxes:
        sample.points = np.array([parts.get(name, (np.nan, np.nan)) for name in names])
    samples = [sample for sample, _ in boxes]
    name_after_images(samples)
    return LabelFile(path, samples, Scheme(point_names=None if numbered else names))


def _is_number(name: str) -> bool:
    return re.fullmatch("[0-9]{1,9}", name) is not None


def write(labels: LabelFile) -> str:
    """The text of a file. Parts are numbered with leading zeros, as dlib sorts them as text."""
    n_points = len(labels.samples[0].points)
    root = ElementTree.Element("dataset", points=str(n_points))
    images = ElementTree.SubElement(root, "images")
    digits = max(2, len(str(n_points - 1)))
    for sample in labels.samples:
        file = _NOT_XML.sub(" ", sample.image or sample.name)
        if len(images) == 0 or images[-1].get("file") != file:
            size = dict(zip(("width", "height"), map(str, sample.size or ()), strict=False))
            ElementTree.SubElement(images, "image", {"file": file, **size})
        seen = np.flatnonzero(~np.isnan(sample.points[:, 0]))
        whole = np.rint(sample.points[seen]) if len(seen) else np.zeros((1, 2))
        sides = map(str, map(int, (*whole.min(axis=0), *np.ptp(whole, axis=0) + 1)))
        attributes = dict(zip(("left", "top", "width", "height"), sides, strict=True))
        for key, value in (("name", sample.name), ("group", sample.group)):
            if value:
                attributes[key] = _NOT_XML.sub(" ", value)
        box = ElementTree.SubElement(images[-1], "box", attributes)
        for at, (x, y) in zip(seen, whole, strict=False):
            place = {"name": f"{at:0{digits}}", "x": str(int(x)), "y": str(int(y))}
            if (sample.points[at] != (x, y)).any():
                place["exact"] = " ".join(map(text.written, sample.points[at]))
            ElementTree.SubElement(box, "part", place)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'
