"""``copy_chapters``, from the checkout's editable install."""

import pytest

from course_tools.chapters import chapters, copy_chapters


def test_a_second_copy_keeps_edits_and_restores_what_is_missing(tmp_path):
    target, count = tmp_path / "new" / "directory", len(chapters())
    assert copy_chapters(target).splitlines() == [
        f"Copied {count} of {count} chapters to {target}.",
        f"Copied the solutions of {count} to {target / 'solutions'}.",
    ]
    edited, missing, unchanged = (target / chapter.name for chapter in chapters()[:3])
    edited.write_text("my own work")
    missing.unlink()

    report = copy_chapters(target)
    assert edited.read_text() == "my own work"
    assert missing.read_bytes() == chapters()[1].read_bytes()
    assert f"Copied 1 of {count}" in report
    assert edited.name in report
    assert unchanged.name not in report


def test_a_symlink_at_a_chapters_path_is_not_followed(tmp_path):
    (tmp_path / chapters()[0].name).symlink_to(tmp_path / "elsewhere")
    assert chapters()[0].name in copy_chapters(tmp_path)
    assert not (tmp_path / "elsewhere").exists()


def test_a_file_is_refused_as_the_output_directory(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("my notes")
    with pytest.raises(NotADirectoryError, match=r"notes\.txt is a file"):
        copy_chapters(notes)
    assert notes.read_text() == "my notes"
