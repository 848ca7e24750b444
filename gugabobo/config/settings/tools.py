from gugabobo.config.settings.base import Area


class ToolSettings(Area):
    """Chat tools"""
