import shutil

import pytest

from raquel2_assets.assets import code


@pytest.fixture
def edit_package(tmp_path, monkeypatch):
    """Code versions are read from a copy of the package, and this replaces text in one of its files."""

    def forget():
        for cached in (code.code_hash, code._module, code._path, code._uses):
            cached.cache_clear()

    def edit(name, old, new):
        path = code.PACKAGE / name
        text = path.read_text(encoding="utf-8") if path.exists() else ""
        assert old in text
        path.write_text(text.replace(old, new, 1), encoding="utf-8")
        forget()
        return path

    copy = shutil.copytree(code.PACKAGE, tmp_path / code.PACKAGE.name, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(code, "PACKAGE", copy)
    forget()
    yield edit
    forget()
