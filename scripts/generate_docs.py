"""Write the parts of docs/ that come from the code: the rule reference and the JSON Schemas."""

import json
import sys
from pathlib import Path

from pydantic import TypeAdapter

from lobbi_hooks.assessment.state import State
from lobbi_hooks.cli.main import main as lobbi
from lobbi_hooks.core.config import Config
from lobbi_hooks.models.validation import json_schema
from lobbi_hooks.project.baseline import Baseline
from lobbi_hooks.reports.json_report import JsonReport

_SCHEMAS: dict[str, type] = {
    "config": Config,
    "baseline": Baseline,
    "report": JsonReport,
    "assessment-state": State,
}
_DIALECT = "https://json-schema.org/draft/2020-12/schema"


def generate(docs: Path) -> int:
    (docs / "schemas").mkdir(parents=True, exist_ok=True)
    schemas = {name: TypeAdapter(model).json_schema() for name, model in _SCHEMAS.items()}
    for name, schema in (schemas | {"model": json_schema()}).items():
        text = json.dumps({"$schema": _DIALECT} | schema, indent=2)
        (docs / "schemas" / f"{name}.schema.json").write_text(f"{text}\n", "utf-8")
    return lobbi(["rules", "--format", "markdown", "--output", str(docs / "rules.md")])


if __name__ == "__main__":
    sys.exit(generate(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "docs"))
