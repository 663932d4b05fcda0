import re

from project import files


def test_a_sound_set_is_tabulated_and_its_export_gives_the_same_run(project):
    out = project.run("check", "dataset=demo", "--export", "demo.csv", "dataset.subjects=3")
    assert "demo (synthetic): 36 clips" in out and "Nothing stops a run" in out
    assert re.search(r"1 +2 +3\*\n(?s:.*)13 +walk +6 +2 +2 +2\n", out)
    project.run("dataset=demo", "dataset.subjects=3")
    project.run("dataset=csv", "dataset.path=demo.csv")
    table, demo = map(files, project.runs())
    for name in "rad_d2", "rad_d2.t", "rad_d2.t.predict":
        assert (table / name).read_bytes() == (demo / name).read_bytes()


def test_an_export_replaces_nothing(project):
    (project.folder / "mine.csv").write_text("mine")
    assert "exists already" in project.fail("check", "--export", "mine.csv")
    assert (project.folder / "mine.csv").read_text() == "mine"


def test_every_problem_is_listed_in_one_pass(project):
    header, rows = "a_x,a_y,b_x,b_y,c_x,c_y\n", "1,2,3,4,5,6\n1,2,3,4,5,7\n"
    for name, text in {
        "train/wave/s1/good": header + rows,
        "train/wave/s1/copy": header + rows,
        "train/wave/s2/empty": "",
        "train/wave/s2/words": header + rows + "1,2,3,oops,5,6\n1,1,1,1,1,1\n",
        "test/sit/s3/gap": header + rows + "1,2,,,5,6\n",
    }.items():
        path = project.folder / "clips" / f"{name}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    done = project.attempt("check", "dataset=csv", "dataset.path=clips", "--export", "all.csv")
    assert done.returncode == 1 and not (project.folder / "all.csv").exists()
    for expected in (
        "empty.csv, line 1: the file is empty",
        "words.csv, line 4: column b_y: 'oops' is not a number",
        "gap.csv, frame 3: lost b",
        "good.csv is a duplicate of",
        "sit is missing from training",
    ):
        assert expected in done.stdout


def test_a_name_that_the_terminal_cannot_show_is_escaped(project):
    project.run("check", "dataset=demo", "dataset.subjects=3", "--export", "mine.csv")
    table = project.folder / "mine.csv"
    table.write_text(table.read_text("utf-8").replace("cheer up", "caf\u00e9"), "utf-8")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for command in (["check"], []):
        assert r"caf\xe9" in project.run(
            *command, "dataset=csv", "dataset.path=mine.csv", env=ascii_only, process=True
        )


def test_files_without_labels_are_described_and_exported(project):
    (project.folder / "mine.csv").write_text("a_x,a_y,b_x,b_y\n1,2,3,4\n1,2,3,5\n")
    done = project.attempt("check", "dataset.path=mine.csv", "--export", "mine.parquet")
    assert done.returncode == 1 and "2 joints in 2D" in done.stdout and "mine has no label" in done.stdout
    assert "2 joints in 2D" in project.attempt("check", "dataset.path=mine.parquet").stdout
