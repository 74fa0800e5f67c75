"""Declares the root distribution's dependencies on its siblings in this repository."""

import os
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


class SiblingsHook(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        root = Path(self.root)
        # pip knows nothing of uv workspaces: given a name alone, it would ask an index for it.
        pip_builds_checkout = "PIP_BUILD_TRACKER" in os.environ and (root / "core").is_dir()

        def requirement(sibling: str) -> str:
            if pip_builds_checkout:
                folder = root / "core" if sibling == "core" else root / "providers" / sibling
                return f"search-failover-{sibling} @ {folder.as_uri()}"
            return f"search-failover-{sibling}=={metadata['version']}"

        providers = sorted(path.parent.name for path in root.glob("providers/*/pyproject.toml"))
        metadata["dependencies"] = [*map(requirement, self.config["siblings"]), *self.config["dependencies"]]
        metadata["optional-dependencies"] = {
            **{name: [requirement(name)] for name in providers},
            "all": [requirement(name) for name in providers],
            **self.config["extras"],
        }
