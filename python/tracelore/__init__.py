"""Tracelore learns how a system behaves from its event log, then shows what happened and what was unusual.

>>> import tracelore
>>> model = tracelore.MarkovChain().fit([["open", "read", "close"]] * 20)
>>> model.predict([["open"]]).tolist()
['read']

Wherever a log is wanted, `tracelore.read` says what will do. Options have the names of the command's flags, and None
stands for the command's default. Remarks go to the logger `tracelore`.
"""

from . import _native
from ._estimator import Estimator
from ._input import Data, Reading
from .causal import CausalGraph, causes
from .detection import Alert, Detection, Monitor, Profile, compare, detect
from .errors import InputError, ModelFileError, NotFittedError, TraceloreError, UnsuitableError, UsageError
from .generative import HMM, LSTM, Auto, Automaton, Generative, MarkovChain, generate
from .labelled import Acceptor, Labeller
from .log import Log, read
from .model import Model, load
from .report import Report, debrief
from .table import Table

__version__ = _native.VERSION
__all__ = [
    "HMM",
    "LSTM",
    "Acceptor",
    "Alert",
    "Auto",
    "Automaton",
    "CausalGraph",
    "Data",
    "Detection",
    "Estimator",
    "Generative",
    "InputError",
    "Labeller",
    "Log",
    "MarkovChain",
    "Model",
    "ModelFileError",
    "Monitor",
    "NotFittedError",
    "Profile",
    "Reading",
    "Report",
    "Table",
    "TraceloreError",
    "UnsuitableError",
    "UsageError",
    "causes",
    "compare",
    "debrief",
    "detect",
    "generate",
    "load",
    "read",
    "set_threads",
]


def set_threads(count: int | None) -> None:
    """Use so many threads from now on, or with None one for each core. Results do not depend on it."""
    _native.set_threads(count or 0)
