"""Writes the importers' test files into a corpus, in the input formats that fuzz.cpp reads."""

import base64
import json
import lzma
import re
import sys
from pathlib import Path

DATA_DIRECTORY = Path(__file__).parents[1] / "data" / "imports"


def remove_parameters(model):
    """Removes LightGBM's training parameters, whose mutation reaches no new code."""
    return re.sub(r"\[(?!categorical_feature)\w+: .*\]\n", "", model)


for path in DATA_DIRECTORY.glob("*.xz"):
    directory = Path(sys.argv[1]) / path.name.split("-")[0]
    directory.mkdir(parents=True, exist_ok=True)
    for case_index, case in enumerate(json.loads(lzma.decompress(path.read_bytes())).values()):
        model = remove_parameters(case["model"])
        (directory / f"{path.stem}-{case_index}").write_text(
            f"{model}\0{json.dumps(case['options'])}"
        )

for path in DATA_DIRECTORY.glob("edge_cases/*.xz"):
    for case_index, (name, case) in enumerate(
        json.loads(lzma.decompress(path.read_bytes())).items()
    ):
        content = base64.b64decode(case["file"])
        if name.endswith(".ubj"):
            target, seed = "ubjson", b"{}\0" + content
        else:
            target, seed = path.name.split("-")[0], remove_parameters(content.decode()).encode()
        directory = Path(sys.argv[1]) / target
        directory.mkdir(parents=True, exist_ok=True)
        (directory / f"edge-{path.stem}-{case_index}").write_bytes(seed)
