"""Which browser a request comes from, and the work that the server holds for it.

A browser is known by a random token in a cookie, which no script can read and no link contains.
"""

import hashlib
import secrets
import threading
from weakref import WeakValueDictionary

import streamlit as st
from cachetools import TTLCache
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .work import Work

COOKIE = "halflabel"
SECONDS = 3600
MAX_BYTES = 2**30  # for all browsers that have left; past it, the longest gone lose their work first
SMALLEST = 2**20  # so that empty sessions cannot pile up either

_in_use: WeakValueDictionary[str, Work] = WeakValueDictionary()  # held by an open tab, or by `_left`
_left: TTLCache[str, Work] = TTLCache(MAX_BYTES, SECONDS, getsizeof=lambda work: max(work.size, SMALLEST))
_lock = threading.RLock()


class TokenCookie:
    """Middleware that gives a token to a browser that asks for a page without one."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope) if scope["type"] == "http" else None
        # Pages only: their scripts and fonts are fetched side by side, and would each get another token.
        if request is None or COOKIE in request.cookies or "text/html" not in request.headers.get("accept", ""):
            return await self.app(scope, receive, send)
        secure = "; Secure" if request.headers.get("x-forwarded-proto", request.url.scheme) == "https" else ""
        cookie = f"{COOKIE}={secrets.token_urlsafe(32)}; Path=/; HttpOnly; SameSite=Lax{secure}"

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("set-cookie", cookie)
            await send(message)

        return await self.app(scope, receive, send_with_cookie)


def browser_of(token: object) -> str:
    """A name that does not give the token away. Without a token, a name that no other tab will get."""
    known = token if token and isinstance(token, str) else secrets.token_urlsafe(32)
    return hashlib.sha256(known.encode()).hexdigest()


def work_of(browser: str) -> Work:
    """The one Work that all of this browser's tabs share."""
    with _lock:
        _left.expire()
        return _in_use.setdefault(browser, _left.get(browser) or Work(browser))


def hold(work: Work) -> None:
    """Keep a closed tab's work for SECONDS from now, as far as there is room."""
    with _lock:
        _left.pop(work.browser, None)
        if work.size > _left.maxsize:  # the files can be uploaded again, but the labels are nowhere else
            work = Work(work.browser, runs=work.runs, last_number=work.last_number, edits=work.edits)
        if work.size <= _left.maxsize:
            _left[work.browser] = work


@st.cache_resource(show_spinner=False, scope="session", on_release=hold)
def hold_on_leaving(_work: Work) -> Work:
    """Call it on every redraw: Streamlit releases it each time that the tab's connection ends."""
    return _work
