"""The model file and its schema; Model, Fit and Tracker."""

from pdmcore import _core
from pdmcore.errors import BusyError, FormatError, InputError

_core.register_errors(input=InputError, format=FormatError, busy=BusyError)
