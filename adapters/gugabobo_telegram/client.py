"""The Bot API, through aiogram, with its errors turned into those of the channel contract."""

from collections.abc import Iterator, Mapping
from contextlib import aclosing, contextmanager
from typing import Any, TypeVar

from aiogram import Bot, exceptions, methods, types
from aiogram.client.session.aiohttp import AiohttpSession
from aiogram.client.telegram import TelegramAPIServer
from aiogram.utils.token import TokenValidationError
from aiohttp import ClientConnectorError, ClientError
from aiohttp_socks import ProxyConnectionError, ProxyError, ProxyTimeoutError

from gugabobo.config.redaction import MASK
from gugabobo.db import Json
from gugabobo.errors import Later
from gugabobo.messaging import Address, ChatMoved, Outbound, OutcomeUnknown
from gugabobo.plumbing import read_at_most
from gugabobo_telegram import rendering, wire
from gugabobo_telegram.failures import BadToken, Conflict, Rejected, Unreachable
from gugabobo_telegram.settings import TelegramSettings

T = TypeVar("T")
POLL_SECONDS = 25
REQUEST_SECONDS = 40
PROGRESS_SECONDS = 5
# Telegram fetches a link to preview it, which would let a steered model carry a secret out.
NO_PREVIEW = types.LinkPreviewOptions(is_disabled=True)


class RawUpdates(methods.GetUpdates):
    """Left unparsed, as one update that aiogram refuses would hold up all behind it."""

    __returning__ = list[dict[str, Any]]


class SendText(methods.SendMessage):
    """Only the id is read back: an unparsable receipt must not look like a failure to send."""

    __returning__ = types.MessageId  # type: ignore[assignment]


class Client:
    def __init__(self, settings: TelegramSettings) -> None:
        self._token = settings.telegram_bot_token.get_secret_value()
        try:
            session = AiohttpSession(
                proxy=settings.telegram_proxy.get_secret_value().replace("socks5h:", "socks5:")
                or None,
                api=TelegramAPIServer.from_base(settings.telegram_api_url),
                timeout=REQUEST_SECONDS,
            )
            self._bot = Bot(self._token, session)
        except TokenValidationError:
            raise BadToken from None
        except ValueError:
            raise Unreachable("telegram.bad_proxy") from None

    @contextmanager
    def _translated(self) -> Iterator[None]:
        """Causes are cut off, since they can hold the address of the call, with the token in it."""
        try:
            yield
        except exceptions.TelegramRetryAfter as error:
            raise Later(error.retry_after, "Telegram asked us to slow down") from None
        except exceptions.TelegramMigrateToChat as error:
            raise ChatMoved(str(error.migrate_to_chat_id)) from None
        except exceptions.TelegramUnauthorizedError:
            raise BadToken from None
        except exceptions.TelegramConflictError as error:
            rival = "webhook" if "webhook" in error.message.lower() else "poller"
            raise Conflict(f"telegram.rival_{rival}") from None
        except (
            exceptions.TelegramBadRequest,
            exceptions.TelegramForbiddenError,
            exceptions.TelegramNotFound,
            exceptions.TelegramEntityTooLarge,
        ) as error:
            raise Rejected(self._masked(error.message)) from None
        except (ProxyError, ProxyConnectionError, ProxyTimeoutError) as error:
            raise Unreachable("telegram.unreachable", cause=self._masked(error)) from None
        except (exceptions.AiogramError, ClientError, OSError, EOFError) as error:
            cause = self._masked(getattr(error, "message", None) or repr(error))
            if isinstance(error.__cause__ or error, ClientConnectorError):
                raise Unreachable("telegram.unreachable", cause=cause) from None
            raise OutcomeUnknown(cause) from None

    def _masked(self, cause: object) -> str:
        return str(cause).replace(self._token.partition(":")[2], MASK)

    async def _call(self, method: methods.TelegramMethod[T], seconds: int | None = None) -> T:
        with self._translated():
            return await self._bot(method, seconds)

    async def me(self) -> types.User:
        return await self._call(methods.GetMe())

    async def updates(self, offset: int | None, *, wait: bool) -> list[Json]:
        """Asking from an offset is what tells Telegram that all before it have arrived."""
        seconds = POLL_SECONDS if wait else 0
        asking = RawUpdates(offset=offset, timeout=seconds, allowed_updates=wire.KINDS)
        return await self._call(asking)  # type: ignore[arg-type]

    async def webhook(self) -> types.WebhookInfo:
        return await self._call(methods.GetWebhookInfo())

    async def set_webhook(self, url: str, secret: str) -> None:
        await self._call(
            methods.SetWebhook(url=url, secret_token=secret, allowed_updates=wire.KINDS)
        )

    async def delete_webhook(self) -> None:
        await self._call(methods.DeleteWebhook())

    async def set_menu(self, menu: Mapping[str, str], language: str | None) -> None:
        commands = [
            types.BotCommand(command=name.removeprefix("/"), description=description)
            for name, description in menu.items()
        ]
        await self._call(methods.SetMyCommands(commands=commands, language_code=language))

    async def acknowledge_press(self, press_id: str) -> None:
        await self._call(methods.AnswerCallbackQuery(callback_query_id=press_id))

    async def send(self, to: Address, part: Json) -> str:
        common = _target(to)
        if quoted := part.get("reply_to"):
            common["reply_parameters"] = {"message_id": quoted, "allow_sending_without_reply": True}
        if document := part.get("document"):
            file = types.BufferedInputFile(document["text"].encode(), document["name"])
            return str((await self._call(methods.SendDocument(document=file, **common))).message_id)
        if keyboard := part.get("keyboard"):
            common["reply_markup"] = types.InlineKeyboardMarkup(inline_keyboard=keyboard)
        text = SendText(
            text=part["text"],
            entities=part["entities"] or None,
            link_preview_options=NO_PREVIEW,
            **common,
        )
        return str((await self._call(text)).message_id)

    async def edit(self, to: Address, message_id: str, message: Outbound) -> None:
        where: Json = {"chat_id": to.chat_id, "message_id": int(message_id)}
        match rendering.render(message):
            case [{"text": text, "entities": entities}]:
                await self._call(
                    methods.EditMessageText(
                        text=text,
                        entities=entities or None,
                        link_preview_options=NO_PREVIEW,
                        **where,
                    )
                )
            case _:
                await self._call(methods.EditMessageReplyMarkup(**where))

    async def show_typing(self, to: Address) -> None:
        await self._call(methods.SendChatAction(action="typing", **_target(to)), PROGRESS_SECONDS)

    async def show_draft(self, to: Address, draft_id: int, markdown: str) -> None:
        if parts := rendering.render(Outbound(text=markdown, markdown=True)):
            text, entities = parts[-1]["text"], parts[-1]["entities"] or None
            draft = methods.SendMessageDraft(
                draft_id=draft_id, text=text, entities=entities, **_target(to)
            )
            await self._call(draft, PROGRESS_SECONDS)

    async def download(self, file_id: str, most_bytes: int) -> bytes | None:
        """None for a file that is larger."""
        file = await self._call(methods.GetFile(file_id=file_id))
        if (file.file_size or 0) > most_bytes:
            return None
        session = self._bot.session
        url = session.api.file_url(self._token, file.file_path or "")
        with self._translated():
            async with aclosing(session.stream_content(url, timeout=REQUEST_SECONDS)) as chunks:
                return await read_at_most(chunks, most_bytes)

    async def aclose(self) -> None:
        await self._bot.session.close()


def _target(to: Address) -> Json:
    return {"chat_id": to.chat_id, "message_thread_id": to.thread_id}
