"""A hook for mkdocs that lays the site out as the repository is, so that one relative link works in both."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parent.parent
_LINK_TARGET = re.compile(r"\]\(([\w./-]+)[#)]")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """The theme's files, the README, the manual's pages, and whatever of the repository those link to."""
    of_theme = [file for file in files if file.src_dir != config.docs_dir]
    waiting = ["README.md", *(f"docs/{page.src_uri}" for page in files.documentation_pages())]
    found: dict[str, File] = {}
    while waiting:
        path = waiting.pop()
        if path not in found:
            found[path] = _site_file(path, config)
            waiting.extend(_linked_files(found[path]))
    return Files([*of_theme, *found.values()])


def _site_file(path: str, config: MkDocsConfig) -> File:
    file = File(path, str(ROOT), config.site_dir, config.use_directory_urls)
    if path.endswith((".py", ".cff")):
        file.dest_uri += ".txt"  # which a browser shows, and does not download
    return file


def _linked_files(file: File) -> Iterator[str]:
    """A target that is no file is left out, and mkdocs then reports its link."""
    if file.is_documentation_page():
        for target in _LINK_TARGET.findall(file.content_string):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(file.src_uri), target))
            if (ROOT / path).is_file():
                yield path
