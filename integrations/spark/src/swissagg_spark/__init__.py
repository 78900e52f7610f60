"""Runs a swissagg GROUP BY on a Spark DataFrame."""

from .errors import SwissaggError
from .job import aggregate

__all__ = ["SwissaggError", "aggregate"]
