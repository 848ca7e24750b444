from gugabobo.config.settings.base import Area


class OperationSettings(Area):
    """Operations"""
