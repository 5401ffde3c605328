"""Reading XML that declares no entities, with messages that name the file and the line."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from pdmcore.errors import FormatError
from pdmcore.io import text
from pdmcore.io.limits import read_bytes

# The attribute in which each element keeps its line. No name in a file can have a space.
_LINE = "line number"


class _NumberingBuilder(TreeBuilder):
    """Builds the tree, and notes the line on which each element starts."""

    def __init__(self) -> None:
        super().__init__()
        self.parser = DefusedXMLParser(target=self)

    def start(self, tag: str, attrs: dict[str, str], /) -> Element:
        line = self.parser.parser.CurrentLineNumber
        return super().start(tag, {**attrs, _LINE: str(line)})


def source(path: Path, encoding: str | None) -> str | bytes:
    """The file as text in the user's encoding, or else as bytes, since XML declares its own."""
    return text.read_text(path, encoding) if encoding else read_bytes(path)


def parse(path: Path, contents: str | bytes) -> Element:
    """The root element of `contents`, which came from `path`."""
    parser = _NumberingBuilder().parser
    try:
        parser.feed(contents.lstrip())
        root: Element = parser.close()
    except DefusedXmlException as error:
        raise FormatError(f"{path} uses XML entities, which are not read") from error
    except ParseError as error:
        line, _ = error.position
        raise FormatError(
            f"{path}, line {line}: not valid XML: {ErrorString(error.code)}. If the text is not "
            f"in the encoding that it declares (by default UTF-8), name it with encoding= "
            f"(--encoding)"
        ) from error
    except (LookupError, ValueError) as error:
        raise FormatError(f"{path} is not valid XML: {error}") from error
    return root


def place(path: Path, element: Element) -> str:
    """The file and the line of an element, for a message."""
    return f"{path}, line {element.get(_LINE)}"


def attribute(path: Path, element: Element, name: str) -> str:
    """The value of an attribute that the element must have."""
    value = element.get(name)
    if value is None:
        raise FormatError(f"{place(path, element)}: <{element.tag}> lacks the attribute '{name}'")
    return value
