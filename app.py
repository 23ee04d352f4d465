"""The dashboard. Start it with `halflabel`, or in a checkout with `streamlit run app.py`."""

import logging
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from engine.errors import HalflabelError, plain
from pages.session import address, jobs, keeper, private, running
from pages.session.state import session
from pages.views import first_look, recent
from pages.views.playground import scene
from pages.widgets import live, navigation, text

UI = Path(__file__).parent / "pages" / "widgets"

private.keep_to_this_machine()


def main() -> None:
    st.set_page_config(page_title="Halflabel", page_icon=str(UI / "icon.svg"), layout="wide")
    st.logo(str(UI / "logo.svg"), size="large")
    st.html(UI / "style.css")
    page = st.navigation(navigation.pages(), position="top")
    unseen = st.container(key="address").empty()
    try:
        keeper.stay(session().store, session().tab, session().key)
        recent.resume()
        address.read(page.url_path or "guide")
        with st.container(key="notices"):  # always there, so that a notice does not shift the page's parts
            address.show_problem()
            recent.save()
        with unseen:
            address.write()  # now too, since a page may stop early
        running.collect()
        with jobs.drawing():
            page.run()
    except HalflabelError as error:
        text.notice(plain(error), "error")
    except Exception:
        logging.getLogger(__name__).exception("The page failed")
        text.notice(text.UNEXPECTED, "error")
    with unseen:
        address.write()


app = st.App(main, routes=[live.ROUTE, scene.ROUTE, first_look.ROUTE], middleware=[Middleware(keeper.TokenCookie)])
