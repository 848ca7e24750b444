"""People and chats as a test drives them, the same on every platform."""

from dataclasses import dataclass, field

from tests.waiting import until


@dataclass
class Message:
    """As a person sees it."""

    id: str
    text: str
    chat: "Chat"
    buttons: dict[str, str] = field(default_factory=dict)
    """From each label to its data or link."""
    files: dict[str, bytes] = field(default_factory=dict)
    raw: dict = field(default_factory=dict)

    def __contains__(self, text):
        return text in self.text


@dataclass(eq=False, repr=False)
class Chat:
    """A private chat or a group, with what the bot has sent there."""

    platform: object
    id: str
    name: str
    is_group: bool = False
    messages: list[Message] = field(default_factory=list)
    read: int = 0

    @property
    def unread(self):
        return self.messages[self.read :]

    async def next_message(self):
        last = [message.text[:300] for message in self.messages[-3:]]
        await until(lambda: self.unread, f"a message to {self.name} after {last}")
        self.read += 1
        return self.messages[self.read - 1]

    async def message_with(self, text):
        """Reads on until a message holds the text."""
        while text not in (message := await self.next_message()):
            pass
        return message


class Person(Chat):
    async def says(self, text, **how):
        """Gives the `Message` that was said. Its `raw` is the event, for `platform.deliver`.

        Every platform takes `group` (a `Chat`), `mention`, `quote` (a `Message`), `image`, `voice`
        (bytes) and `document` (a name and bytes).
        """
        return await self.platform.say(self, text, **how)

    async def asks(self, text, **how):
        await self.says(text, **how)
        return await (how.get("group") or self).next_message()

    async def presses(self, message, label):
        """On a platform that has buttons."""
        return await self.platform.press(self, message, label)


class ChatPlatform:
    """Mixed into a fake that supplies `name`, `env()`, `connect(url)`, `say` and `deliver`."""

    def __init__(self):
        super().__init__()
        self.chats = {}

    def person(self, user_id, name=None):
        new = Person(self, str(user_id), name or f"user{user_id}")
        return self.chats.setdefault(new.id, new)

    def group(self, group_id, name=None):
        new = Chat(self, str(group_id), name or f"group{group_id}", is_group=True)
        return self.chats.setdefault(new.id, new)
