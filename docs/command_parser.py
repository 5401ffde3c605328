"""The `pdmcore` command's parser, as the page of commands shows it."""

from textwrap import indent

from pdmcore.cli import parser_of

parser = parser_of()
(commands,) = parser._subparsers._group_actions
for command in commands.choices.values():
    # Sphinx reads the examples as reStructuredText, so they must be marked as code.
    _, examples = command.epilog.split("\n", 1)
    command.epilog = f"For example::\n\n{indent(examples, '  ')}\n"
