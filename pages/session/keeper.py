"""Which browser a request comes from, and the store that the server holds for it.

A browser is known by a random token in a cookie, which no script can read and no link contains.
"""

import hashlib
import secrets
import threading
from dataclasses import replace
from weakref import WeakValueDictionary

import streamlit as st
from cachetools import TTLCache
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .store import Store
from .workspace import Workspace, root

COOKIE = "halflabel"
SECONDS = 3600
MAX_BYTES = 2**30  # for all browsers that have left; past it, the longest gone lose their work first
SMALLEST = 2**20  # so that empty sessions cannot pile up either

_in_use: WeakValueDictionary[str, Store] = WeakValueDictionary()  # held by an open tab, or by `_left`
_left: TTLCache[str, Store] = TTLCache(MAX_BYTES, SECONDS, getsizeof=lambda store: max(store.size, SMALLEST))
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


def store_of(token: object) -> Store:
    """The one store that all tabs with this token share. A tab without a token gets one of its own."""
    known = token if token and isinstance(token, str) else secrets.token_urlsafe(32)
    browser, folder = hashlib.sha256(known.encode()).hexdigest(), root()  # a name that does not give the token away
    with _lock:
        _left.expire()
        fresh = Workspace(browser, root=folder) if folder else Store(browser)
        return _in_use.setdefault(browser, _left.get(browser) or fresh)


def leave(store: Store, tab: str) -> None:
    """Keep a closed tab's store for SECONDS from now, as far as there is room."""
    with _lock:
        store.tabs.pop(tab, None)
        _left.pop(store.browser, None)
        if store.size > _left.maxsize:  # the files can be uploaded again, but the labels are nowhere else
            store = replace(store, data={})
        if store.size <= _left.maxsize:
            _left[store.browser] = store


@st.cache_resource(show_spinner=False, scope="session", on_release=lambda held: leave(*held))
def stay(_store: Store, tab: str, _key: str) -> tuple[Store, str]:
    """Call it on every redraw: Streamlit releases it each time that the tab's connection ends."""
    _store.tabs[tab] = _key
    return _store, tab
