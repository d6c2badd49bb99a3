"""What can go wrong. A file that cannot be opened or written raises the usual `OSError`."""


class TraceloreError(Exception):
    """The base of Tracelore's own errors."""


class InputError(TraceloreError, ValueError):
    """A log, a rule file or a template cannot be read. The message names the line and the remedy."""


class ModelFileError(TraceloreError, ValueError):
    """A model or a profile is damaged, or comes from a newer release."""


class UsageError(TraceloreError, ValueError):
    """An option has a value that makes no sense."""


class UnsuitableError(TraceloreError, ValueError):
    """The log was read, but the job cannot be done with it."""


class NotFittedError(TraceloreError, ValueError, AttributeError):
    """An estimator was used before `fit`."""
