"""Finding samples whose labels look wrong."""

from pdmcore.label_checks.checks import Finding, check_labels, warn_of_findings, warn_of_upside_down

__all__ = ["Finding", "check_labels", "warn_of_findings", "warn_of_upside_down"]
