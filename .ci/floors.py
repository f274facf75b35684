"""Print the oldest version of each dependency that pyproject.toml allows, as pip requirements."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
for requirement in project["dependencies"] + project["optional-dependencies"]["plot"]:
    print(requirement.partition(",")[0].replace(">=", "=="))
print("pyparsing<3.3")  # later ones warn about the way that an old matplotlib calls them
