"""The dashboard. Start it with `halflabel`, or in a checkout with `streamlit run app.py`."""

import logging
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from streamlit import net_util

from engine.errors import HalflabelError
from pages.session import address, jobs, keeper, running
from pages.session.state import session
from pages.views import recent
from pages.widgets import live, navigation, text

UI = Path(__file__).parent / "pages" / "widgets"

# Streamlit asks a public service for this machine's address whenever a foreign page tries to connect, and has no
# setting against it.
net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]


def main() -> None:
    st.set_page_config(page_title="Halflabel", page_icon=str(UI / "icon.svg"), layout="wide")
    st.logo(str(UI / "logo.svg"), size="large")
    st.html(UI / "style.css")
    page = st.navigation(navigation.pages(), position="top")
    unseen = st.container(key="address").empty()
    try:
        keeper.hold_on_leaving(session().work)
        recent.resume()
        address.read()
        with st.container(key="notices"):  # always there, so that a notice does not shift the page's parts
            address.show_problem()
            recent.save()
        address.write(unseen)  # now too, since a page may stop early
        running.collect()
        with jobs.drawing():
            page.run()
    except HalflabelError as error:
        text.notice(str(error), "error")
    except Exception:
        logging.getLogger(__name__).exception("The page failed")
        text.notice(text.UNEXPECTED, "error")
    address.write(unseen)


app = st.App(main, routes=[live.ROUTE], middleware=[Middleware(keeper.TokenCookie)])
