from gugabobo.config.settings.base import Area


class ReportSettings(Area):
    """Reports"""
