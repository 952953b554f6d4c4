"""Give the share of the pairs in score_order.toml that the score puts in order.

python tests/benchmarks/score_order.py check DIR

DIR holds `lobbi report --format json` of each project, as NAME.json.
"""

import json
import sys
import tomllib
from itertools import combinations, product
from pathlib import Path


def main(sample, reports):
    tiers = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))[sample]
    names = [[one.partition("/")[2] for one in tier["projects"]] for tier in tiers]
    scores = {
        name: json.loads(Path(reports, f"{name}.json").read_bytes())["scores"]["overall"]
        for tier in names
        for name in tier
    }
    pairs = [pair for both in combinations(names, 2) for pair in product(*both)]
    wrong = [(better, worse) for better, worse in pairs if scores[better] <= scores[worse]]
    for better, worse in wrong:
        print(f"{better} {scores[better]} is not above {worse} {scores[worse]}")
    print(f"{len(pairs) - len(wrong)} of {len(pairs)} pairs are in order")


if __name__ == "__main__":
    main(*sys.argv[1:])
