"""What may be sent, and to whom. Nothing here opens a connection."""

import pytest

from gugabobo.chat.drafts import glitter
from gugabobo.config import Settings
from gugabobo.errors import Refusal


@pytest.fixture
def root(tmp_path):
    (root := tmp_path / "send").mkdir()
    (tmp_path / "outside.txt").write_text("not for sending")
    (root / "album").mkdir()
    (root / "album" / "a.txt").write_text("12345")
    return root


def test_only_what_lies_below_the_send_folder_can_be_sent(root):
    settings = Settings(glitter_send_root=root)
    parcel = glitter.inspect(settings, "./album/")
    assert (parcel.name, parcel.files, parcel.size) == ("album", 1, 5)
    (root / "album" / "link").symlink_to(root.parent / "outside.txt")
    for name in ("../outside.txt", str(root / "album/a.txt"), "album/link", "album", "", "."):
        with pytest.raises(Refusal, match="Only what lies inside"):
            glitter.inspect(settings, name)
    for name in ("missing", "a\0b", "x" * 5000):
        with pytest.raises(Refusal, match="no such"):
            glitter.inspect(settings, name)


def test_a_peer_is_a_known_name_or_an_address():
    settings = Settings(glitter_peers="Laptop = 127.0.0.1:4000")
    assert glitter.address_of(settings, "laptop") == "127.0.0.1:4000"
    assert glitter.address_of(settings, "::1") == "[::1]"
    for peer in ("lap", "--help", "1", "127.0.0.1:99999"):
        with pytest.raises(Refusal, match="laptop"):
            glitter.address_of(settings, peer)
