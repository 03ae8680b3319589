"""Why a source cannot be had. The text of each is a clause."""


class Unavailable(Exception):
    pass


class Refused(Unavailable):
    """The host answered, and a login might change its answer."""


class NoSuchVersion(Refused):
    """The host answered, and the real applier would not find it either."""
