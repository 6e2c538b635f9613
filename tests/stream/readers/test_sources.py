import io
import os
import random
import zipfile

import pytest
from reportlab.pdfgen.canvas import Canvas

from tests.stream.readers import forms
from textseam.schemas.errors import TextseamError
from textseam.schemas.limits import MAX_DOCUMENT_CHARACTERS
from textseam.stream.readers import Failure, find_sources, read_documents, read_text


def scan():
    canvas = Canvas(file := io.BytesIO())
    canvas.rect(72, 72, 400, 600, fill=True)
    canvas.save()
    return file.getvalue()


def locked_pdf():
    canvas = Canvas(file := io.BytesIO(), encrypt="word")
    canvas.drawString(72, 700, "It is private.")
    canvas.save()
    return file.getvalue()


def archive(name, megabytes):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed,
        packed.open(name, "w") as part,
    ):
        for _ in range(megabytes):
            part.write(b" " * 10**6)
    return file.getvalue()


UNREADABLE = {
    "noise.txt": (lambda: random.Random(1).randbytes(5_000), "binary"),
    "unpunctuated.txt": (lambda: b"and so on " * 100_000, "no full stop"),
    "long.txt": (lambda: b"It is. " * (MAX_DOCUMENT_CHARACTERS // 7 + 1), "10,000,000 characters"),
    "scan.pdf": (scan, "scan"),
    "locked.pdf": (locked_pdf, "password"),
    "broken.pdf": (lambda: b"%PDF-1.4 and no more", "damaged"),
    "swollen.docx": (lambda: archive("word/document.xml", 101), "unpacks to 101 MB"),
    "sheet.docx": (lambda: archive("xl/workbook.xml", 1), "not a Word document"),
    "empty.docx": (lambda: b"", "not a DOCX"),
    "old.doc": (lambda: b"\xd0\xcf\x11\xe0" + bytes(100), "save it as DOCX"),
    "rich.txt": (lambda: rb"{\rtf1 It is.}", "RTF"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file_is_named_with_its_cause_and_the_next_is_read(name, tmp_path):
    content, cause = UNREADABLE[name]
    (tmp_path / name).write_bytes(content())
    (tmp_path / "z.txt").write_text("It is read.")
    failure, document = read_documents([tmp_path])
    assert failure.doc_id == str(tmp_path / name)
    assert cause in failure.reason
    assert document.text == "It is read."


def test_a_folder_gives_its_documents_under_the_name_that_was_typed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in/part1").mkdir(parents=True)
    for name in ["b.TXT", "part1/a.txt", "part1/a.xml", ".hidden.txt", "~$b.docx", "photo.png"]:
        (tmp_path / "in" / name).write_text("It is.")
    skipped = []
    sources = find_sources(["./in"], on_skipped=skipped.append)
    assert [source.doc_id for source in sources] == ["./in/b.TXT", "./in/part1/a.txt"]
    assert skipped == ["./in/photo.png"]


def test_a_missing_file_and_an_empty_folder_are_failures(tmp_path):
    missing, empty = read_documents([tmp_path / "gone.txt", tmp_path])
    assert "no such file" in missing.reason
    assert "no documents" in empty.reason
    with pytest.raises(TextseamError, match=r"gone\.txt: no such file"):
        read_text(tmp_path / "gone.txt")


def test_a_name_that_is_not_utf_8_gets_an_id_that_is(tmp_path):
    try:
        (tmp_path / os.fsdecode(b"caf\xe9.txt")).write_text("It is.")
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    (document,) = read_documents([tmp_path])
    assert document.doc_id.endswith("caf\\xe9.txt")


def test_a_misnamed_file_is_read_as_what_it_is(tmp_path):
    (tmp_path / "essay.txt").write_bytes(forms.word(["It is a DOCX."]))
    assert read_text(tmp_path / "essay.txt").strip() == "It is a DOCX."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_bad_json_line_is_named_by_its_number_and_the_others_are_read(encoding, tmp_path):
    lines = ['{"id": "é", "text": "One\u2028two."}', "", "{", '{"text": "x"}', "[]"]
    lines += [r'{"id": "a", "text": "\ud800"}', '{"id": 7, "text": "Seven."}']
    (path := tmp_path / "all.jsonl").write_bytes("\r\n".join(lines).encode(encoding))
    first, *failures, last = read_documents([path])
    assert [(d.doc_id, d.text) for d in (first, last)] == [("é", "One\u2028two."), ("7", "Seven.")]
    assert all(isinstance(failure, Failure) for failure in failures)
    assert [failure.doc_id for failure in failures] == [f"{path}:{n}" for n in (3, 4, 5, 6)]
