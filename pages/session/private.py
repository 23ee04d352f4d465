"""The only module that reaches past the public interface of Streamlit and Starlette.

tests/pages/test_private.py fails when one of these parts moves.
"""

import json

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import net_util
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from engine.data.loading import Upload

# Streamlit would make a step for Back of each change within a page, and empties the address before it leaves one. So
# its calls, which pass a state, count only if they lead to another page. `time` keeps a late script from winning.
_ADDRESS_SCRIPT = """<span class="hl-address" hidden></span><script>((query, time) => {
  if (!window.addressTime) for (const name of ["pushState", "replaceState"]) {
    const change = history[name].bind(history);
    history[name] = (state, title, url) =>
      state && new URL(url, location).pathname === location.pathname || change(state, title, url);
  }
  if (time < window.addressTime) return;
  window.addressTime = time;
  history.replaceState(null, "", location.pathname + (query && "?" + query));
})(%s, %d)</script>"""


def keep_to_this_machine() -> None:
    """Neither library has a setting for these."""
    # Streamlit would ask a public service for this machine's address whenever a foreign page tries to connect.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    MultiPartParser.spool_max_size = 0  # no limit: Starlette would move any upload over 1 MB to a temporary file


def replace_address(query: str, time: int) -> None:
    st.html(_ADDRESS_SCRIPT % (json.dumps(query), time), unsafe_allow_javascript=True)


def came_by_back_or_forward() -> bool:
    context = get_script_run_ctx(suppress_warning=True)
    return bool(context and context.is_history_navigation)


def take_files(key: str) -> list[Upload]:
    """Those in an upload box. A new key empties the box, but Streamlit would keep their bytes until the tab closes."""
    files, context = st.session_state.get(key) or (), get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
    return [Upload(file.name, file.getvalue()) for file in files]
