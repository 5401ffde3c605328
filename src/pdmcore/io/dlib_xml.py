"""dlib's image metadata XML, as imglab writes it: boxes of named parts within images.

dlib takes whole numbers only, so a part's unrounded place goes in an attribute that dlib passes
over, `exact`. It is believed only while it rounds to the part's x and y.

dlib's XML is not quite XML. It neither writes nor expands entities in an attribute, so a file name
holds a bare &. It declares Latin-1 whatever bytes it writes. Its points ignore EXIF orientation.
"""

import re
from pathlib import Path
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

import numpy as np

from pdmcore._base.boxes import bounding_box
from pdmcore.errors import FormatError, InputError
from pdmcore.io import categories, json_file, text, xml_file
from pdmcore.io.limits import check_size
from pdmcore.io.records import LabelFile, ReadOptions, Sample, Scheme, name_after_images

LAYOUT = "<dataset><images><image file='a.jpg'><box ...><part name='0' x='10' y='20'/>..."

_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)")
_PART_NUMBER = re.compile("[0-9]{1,9}")
# dlib sorts parts as text, so numbers are padded to at least this many digits, as in its own sets.
_LEAST_DIGITS = 2


def recognises(contents: str) -> bool:
    """Whether this XML is dlib's."""
    return "<dataset" in contents


def read(path: Path, options: ReadOptions) -> LabelFile:
    """One sample for each box that has parts and is not marked `ignore`."""
    root = xml_file.parse(path, _BARE_AMPERSAND.sub("&amp;", _text(path, options.encoding)))
    if root.tag != "dataset":
        raise FormatError(f"{path} is not dlib's XML, which looks like {LAYOUT}")
    boxes = [
        (_sample(path, image, box), _parts(path, box))
        for image in root.iter("image")
        for box in image.findall("box")
        if box.find("part") is not None and box.get("ignore", "0").lower() not in ("1", "true")
    ]
    classes = [sample.category for sample, _ in boxes if sample.category]
    chosen = categories.choose(path, classes, options.category)
    if options.category is not None:
        boxes = [(sample, parts) for sample, parts in boxes if sample.category in chosen]

    # The count that pdmcore writes keeps the place of a point that no box has.
    declared = text.count(root.get("points", "0"), xml_file.place(path, root))
    found = {name for _, parts in boxes for name in parts} | set(map(str, range(declared)))
    numbered = all(_PART_NUMBER.fullmatch(name) for name in found)
    names = sorted(found, key=int) if numbered else sorted(found)
    check_size(str(path), len(names), len(boxes))
    for sample, parts in boxes:
        sample.points = np.array([parts.get(name, (np.nan, np.nan)) for name in names])
    samples = [sample for sample, _ in boxes]
    name_after_images(samples)
    scheme = Scheme(point_names=None if numbered else names)
    return LabelFile(path, samples, scheme, ignores_orientation=True)


def _text(path: Path, encoding: str | None) -> str:
    """dlib's declaration of Latin-1 is believed only if the bytes are not UTF-8."""
    contents = xml_file.source(path, encoding)
    if isinstance(contents, str):
        return contents
    try:
        return contents.decode("utf-8-sig")
    except UnicodeDecodeError:
        declares_latin_1 = b"ISO-8859-1" in contents.partition(b">")[0].upper()
        return text.read_text(path, "latin-1" if declares_latin_1 else None)


def _sample(path: Path, image: Element, box: Element) -> Sample:
    """A sample with no points yet."""
    with json_file.expecting(path, "dlib's XML"):
        size = json_file.stated_size(image.get("width"), image.get("height"))
    return Sample(
        points=np.empty((0, 2)),
        name=box.get("name", ""),
        where=xml_file.place(path, box),
        image=xml_file.attribute(path, image, "file"),
        size=size,
        category=box.findtext("label", "").strip() or None,
        group=box.get("group"),
    )


def _parts(path: Path, box: Element) -> dict[str, list[float]]:
    parts: dict[str, list[float]] = {}
    for part in box.findall("part"):
        where = xml_file.place(path, part)
        name = xml_file.attribute(path, part, "name").strip()
        if _PART_NUMBER.fullmatch(name):
            name = str(int(name))
        if name in parts:
            raise FormatError(f"{where}: this box has part {text.quoted(name)} twice")
        point = [text.number(xml_file.attribute(path, part, axis), where) for axis in "xy"]
        exact = [text.number(word, where) for word in part.get("exact", "").split()]
        parts[name] = exact if np.rint(exact).tolist() == point else point
    return parts


def write(labels: LabelFile) -> str:
    """The text of a file, with numbered parts."""
    n_points = len(labels.samples[0].points)
    digits = max(_LEAST_DIGITS, len(str(n_points - 1)))
    by_image: list[list[Sample]] = []
    for sample in labels.samples:
        if by_image and _file_name(by_image[-1][0]) == _file_name(sample):
            by_image[-1].append(sample)
        else:
            by_image.append([sample])

    lines = ['<?xml version="1.0" encoding="UTF-8"?>', f'<dataset points="{n_points}">', "<images>"]
    for samples in by_image:
        lines.append(_image_tag(samples[0]))
        for sample in samples:
            lines += _box_lines(sample, digits)
        lines.append("  </image>")
    return "\n".join([*lines, "</images>", "</dataset>", ""])


def _file_name(sample: Sample) -> str:
    return _NOT_XML.sub(" ", sample.image or sample.name)


def _image_tag(sample: Sample) -> str:
    name = _file_name(sample)
    quote = "'" if '"' in name else '"'
    if re.search(f"[<>{quote}]", name) is None:
        file = f"{quote}{name}{quote}"
    elif sample.image is None:
        file = _escaped(name)  # It stands for no file, so dlib need not read it as it is.
    else:
        raise InputError(
            f"dlib cannot read a file name with <, > or both kinds of quote: rename {name}"
        )
    size = ' width="{}" height="{}"'.format(*sample.size) if sample.size else ""
    return f"  <image file={file}{size}>"


def _escaped(value: str) -> str:
    """An attribute's value in quotes, as true XML has it."""
    return '"' + escape(_NOT_XML.sub(" ", value), {'"': "&quot;"}) + '"'


def _box_lines(sample: Sample, digits: int) -> list[str]:
    rounded = np.rint(sample.points)
    left, top, right, bottom = (int(side) for side in np.nan_to_num(bounding_box(rounded)))
    box = f'left="{left}" top="{top}" width="{right - left + 1}" height="{bottom - top + 1}"'
    if sample.name:
        box += f" name={_escaped(sample.name)}"
    if sample.group:
        box += f" group={_escaped(sample.group)}"
    lines = [f"    <box {box}>"]
    for index in np.flatnonzero(~np.isnan(rounded[:, 0])):
        x, y = rounded[index]
        part = f'name="{index:0{digits}}" x="{int(x)}" y="{int(y)}"'
        if (sample.points[index] != rounded[index]).any():
            exact = " ".join(map(text.written, sample.points[index]))
            part += f' exact="{exact}"'
        lines.append(f"      <part {part}/>")
    return [*lines, "    </box>"]
