from tests.fakes.napcat.server import FakeNapCat

__all__ = ["FakeNapCat"]
