"""The models that an experiment scores side by side."""

from collections.abc import Container

from ..methods import method_named
from ..methods.baselines import baselines
from ..methods.method import Model
from ..tasks import Task
from .experiment import Experiment


def models_of(task: Task, experiment: Experiment, fields: Container[str] = ()) -> list[Model]:
    """`fields` names what the data has that some baseline reads in place of the features."""
    method = method_named(experiment.method)
    rivals = method.rivals if experiment.rivals else ()
    return [method.model, method.labelled_only_model, *baselines(task, fields), *rivals]
