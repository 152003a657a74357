import pytest

from raquel2_assets.benchmarks.source import Source
from raquel2_assets.errors import UserError
from raquel2_assets.sources.documents import DOCUMENTS, documents_fingerprint, load_documents, reads_documents
from raquel2_assets_tests.sources.samples import as_csv, as_lines, save

ZOE, IVO = "Zoë Marchetti joined in May.\nShe keeps the café's books.", "Ivo Brandt sails."


def test_subfolders_divide_the_documents(tmp_path):
    files = {
        "Forget/staff/zoe.txt": ZOE.replace("\n", "\r\n").encode("utf-16"),
        "retain/ivo.md": IVO,
        "retain/empty.txt": "",
        "retain/._ivo.md": b"\0\5\x16\7",
        "README.md": "About these files.",
    }
    save(tmp_path, files)
    documents = load_documents(Source(path=tmp_path))
    assert documents.table.schema == DOCUMENTS
    assert documents.table.rows() == [
        ("Forget/staff/zoe.txt", "forget", ZOE),
        ("retain/empty.txt", "retain", ""),
        ("retain/ivo.md", "retain", IVO),
    ]
    assert "neither forget/ nor retain/: README.md" in documents.notes[0]


def test_a_subject_divides_the_documents(tmp_path):
    save(tmp_path, {"a.txt": IVO, "b.txt": ZOE})
    documents = load_documents(Source(path=tmp_path, forget_subjects=["Zoe Marchetti"]))
    assert documents.table["split"].to_list() == ["retain", "forget"]
    assert documents.notes[0] == "Forget 'Zoe Marchetti': named in b.txt."


@pytest.mark.parametrize(
    ("files", "settings", "message"),
    [
        ({"a.txt": ZOE, "b.txt": IVO}, {}, "the forget set is empty"),
        ({"forget/a.txt": ZOE, "retain/b.txt": " "}, {}, "the retain set is empty"),
        ({"a.txt": ZOE}, {"forget_subjects": ["Nell"]}, "no document names 'Nell'"),
        ({"a.txt": ZOE}, {"forget": "file=a"}, "these are documents"),
        ({"raw/forget.jsonl": ""}, {"layout": "muse-news"}, r"has no raw/retain2\.\*"),
    ],
)
def test_mistakes(tmp_path, files, settings, message):
    save(tmp_path, files)
    with pytest.raises(UserError, match=message):
        load_documents(Source(path=tmp_path, **settings))


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"forget/a.md": ZOE, "retain/b.md": IVO, "index.csv": as_csv()}, True),
        ({"a.txt": ZOE, "b.txt": IVO}, True),
        ({"forget.txt": ZOE, "retain.txt": IVO}, True),
        ({"forget.txt": as_csv(delimiter="\t").encode("utf-16"), "retain.txt": as_csv()}, False),
        ({"forget.csv": as_csv(), "retain.csv": as_csv(), "README.md": IVO}, False),
        ({"qa.csv": as_csv(), "README.md": IVO}, False),
    ],
)
def test_documents_are_told_from_tables(tmp_path, files, expected):
    save(tmp_path, files)
    assert reads_documents(Source(path=tmp_path), has_model=True) == expected


def test_documents_need_a_model(tmp_path):
    save(tmp_path, {"a.txt": ZOE})
    with pytest.raises(UserError, match="Pass --model"):
        reads_documents(Source(path=tmp_path), has_model=False)


def test_muse_news_reads_articles_only_with_a_model_and_unless_knowmem_is_named():
    source = Source(layout="muse-news", repository="nobody/nothing")
    assert reads_documents(source, has_model=True)
    assert not reads_documents(source, has_model=False)
    assert not reads_documents(source.model_copy(update={"config": "knowmem"}), has_model=True)


def test_muse_news_prefers_the_retain_articles_that_muse_evaluates_on(tmp_path):
    texts = {"raw/forget": ZOE, "raw/retain1": "Another.", "raw/retain2": IVO, "privleak/retain": "A passage."}
    save(tmp_path, {f"{name}.jsonl": as_lines([{"text": text}]) for name, text in texts.items()})
    table = load_documents(Source(layout="muse-news", path=tmp_path)).table
    assert table.rows() == [("forget/0", "forget", ZOE), ("retain/0", "retain", IVO)]


def test_moving_a_document_to_the_forget_set_changes_the_fingerprint(tmp_path):
    moved = save(tmp_path, {"retain/a.txt": ZOE, "forget/b.txt": IVO})
    before = documents_fingerprint(Source(path=tmp_path))
    moved.rename(tmp_path / "forget" / "a.txt")
    assert documents_fingerprint(Source(path=tmp_path)) != before
