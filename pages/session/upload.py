from engine.storage.uploads import Reading  # noqa: F401
