"""Everything Halflabel computes. It never imports Streamlit.

The names in `__all__` are the public interface. They are imported on first use, so that a command
which only reads a file does not wait for scikit-learn.
"""

import lazy_loader

__version__ = "0.3.0"

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "comparison.contest": ["compare"],
        "comparison.sweep": ["sweep"],
        "data.dataset": ["Dataset"],
        "data.loading": ["load", "load_like"],
        "errors": ["HalflabelError"],
        "evaluation.experiment": ["Experiment"],
        "evaluation.judging.verdict": ["verdict"],
        "evaluation.result": ["Result"],
        "evaluation.run": ["run"],
        "methods": ["estimator"],
        "prediction.predict": ["predict"],
        "progress": ["Cancelled"],
        "storage.run_file": ["SavedRun", "open_runs", "save_runs"],
    },
)
