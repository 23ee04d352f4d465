"""These fail when a part of Streamlit or Starlette that is not public has moved."""

import asyncio
import inspect
import re
from pathlib import Path

from starlette.formparsers import MultiPartParser
from starlette.requests import Request
from streamlit import net_util
from streamlit.runtime.scriptrunner import ScriptRunContext
from streamlit.testing.v1 import AppTest
from streamlit.web.server import server_util

from pages.session import private

ROOT = Path(__file__).parents[2]


def test_no_other_module_reaches_into_streamlit():
    inner = re.compile(r"^\s*(from|import) streamlit(\.(?!delta_generator|navigation\.page)\w| import net_util)", re.M)
    sources = [ROOT / "app.py", *(ROOT / "pages").rglob("*.py")]
    assert [path.name for path in sources if inner.search(path.read_text(encoding="utf-8"))] == ["private.py"]


def test_a_large_upload_stays_in_memory_and_no_address_is_looked_up(monkeypatch):
    for owner, name in [
        (MultiPartParser, "spool_max_size"),
        (net_util, "get_external_ip"),
        (net_util, "get_internal_ip"),
    ]:
        monkeypatch.setattr(owner, name, getattr(owner, name))
    body = b'--x\r\nContent-Disposition: form-data; name="f"; filename="a"\r\n\r\n' + bytes(2**22) + b"\r\n--x--\r\n"

    async def receive():
        return {"type": "http.request", "body": body}

    async def is_on_disk():
        scope = {"type": "http", "headers": [(b"content-type", b"multipart/form-data; boundary=x")]}
        async with Request(scope, receive).form() as form:
            return form["f"].file.name is not None

    assert asyncio.run(is_on_disk())
    private.keep_to_this_machine()
    assert not asyncio.run(is_on_disk())
    assert set(re.findall(r"net_util\.(\w+)", inspect.getsource(server_util))) == {"get_external_ip", "get_internal_ip"}


def test_a_redraw_knows_whether_back_caused_it():
    assert "is_history_navigation" in inspect.signature(ScriptRunContext.reset).parameters
    script = "import streamlit as st, pages.session.private as p; st.text(p.came_by_back_or_forward())"
    assert AppTest.from_string(script).run().text[0].value == "False"


def test_streamlit_keeps_no_bytes_of_a_file_that_was_taken():
    def script():
        import streamlit as st
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        from pages.session.private import take_files

        if st.file_uploader("Files", accept_multiple_files=True, key="box"):
            context, ids = get_script_run_ctx(), [file.file_id for file in st.session_state["box"]]
            before = len(context.uploaded_file_mgr.get_files(context.session_id, ids))
            taken = take_files("box")
            st.session_state["seen"] = before, taken, context.uploaded_file_mgr.get_files(context.session_id, ids)

    page = AppTest.from_function(script).run()
    page.file_uploader[0].upload("a.csv", b"1,2").run()
    assert page.session_state["seen"] == (1, [("a.csv", b"1,2")], [])
