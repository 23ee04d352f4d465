from .store import Run  # noqa: F401
