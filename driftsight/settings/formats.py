"""What a message cannot say of itself."""

from driftsight.settings.options import Options


class FormatOptions(Options):
    pass
