from .grid import Row

__all__ = ["Row"]
