"""`halflabel methods`: the methods, with their settings or their demos."""

import argparse
import json
from typing import Any


def _as_json() -> dict[str, Any]:
    from ..methods import METHODS
    from ..playground import demos

    def described(key: str) -> list[dict[str, Any]]:
        return [
            {
                "kind": kind,
                "metric": d.metric,
                "arguments": demos.arguments(key, d),
                "address": demos.address(key, kind),
            }
            for kind, d in demos.demos_of(key).items()
        ]

    return {"methods": [{"key": key, "name": m.name, "demos": described(key)} for key, m in METHODS.items()]}


def _methods(arguments: argparse.Namespace) -> None:
    from ..methods import METHODS

    if arguments.json:
        print(json.dumps(_as_json(), indent=2))
        return
    for method in METHODS.values():
        print(f"{method.key}: {method.name}, for {' or '.join(method.tasks)}. {method.guide.question}")
        for name, p in method.parameters.items():
            print(f"  {name:15}{p.label}: {p.allowed} (recommended {p.default}, paper {p.paper})")
        print()


def register(commands: Any) -> None:
    parser = commands.add_parser("methods", help="list the methods and their settings")
    parser.add_argument("--json", action="store_true", help="print one JSON object, with each method's demos")
    parser.set_defaults(handle=_methods)
