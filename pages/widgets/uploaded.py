"""Taking the files out of an upload box that is about to be emptied."""

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from engine.data.loading import Upload


def take_files(key: str) -> list[Upload]:
    """A new key empties the box, but Streamlit would keep each file's bytes until the tab closes."""
    files = [file for file in st.session_state.get(key) or () if isinstance(file, UploadedFile)]
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
    return [Upload(file.name, file.getvalue()) for file in files]
