"""talus sweep: its cases, its table, and what it refuses."""

import csv
import json
import os
import resource
from pathlib import Path
from xml.etree import ElementTree

import pytest

FALL = """\
parameters: {height: 2, copies: 1, push: "uniform(0, 1)"}
dimensions: 2
duration: 0.1
gravity: [0, -10]
bodies:
  ball: {shape: {type: sphere, radius: 0.1}, position: [0, height], velocity: [push, 0]}
  post: {repeat: $copies, type: static, shape: {type: sphere, radius: 0.1}, position: [5 + i, 0]}
"""
ODD_TEXTS = ["two words", 'a "b", c', "it's", "a\nb", "$(touch x) `y` $z", "100%", "=1+1", "+x",
             "-x", "@x"]


def table(folder="out"):
    with open(Path(folder, "cases.csv"), newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def column(name, folder="out"):
    return [row[name] for row in table(folder)]


@pytest.fixture
def sweep(talus):
    """Sweeps FALL into out/, without recordings unless the words say otherwise."""
    talus.scene(FALL)

    def run(*words, scene="scene.yaml", **options):
        return talus("sweep", scene, "-o", "out", "--keep", "none", "-j1", *words, **options)

    return run


def test_cases_are_the_product_and_each_is_the_run_alone(talus, dimensions):
    talus.scene(talus.tank[dimensions])
    done = talus("sweep", "scene.yaml", "-o", "out", "--vary", "fluids.water.density=900,1100",
                 "--seeds", 2, "--seed", 7, "--duration", "20ms", "--set", "title=tank", "-j2")
    assert done.stdout == "out/cases.csv: 4 cases, 4 complete\n" and done.stderr == ""
    rows = table()
    assert list(rows[0]) == ["case", "seed", "fluids.water.density", "status", "hash", "message"]
    assert [tuple(row.values())[:4] for row in rows] == [
        ("0", "7", "900", "complete"), ("1", "8", "900", "complete"),
        ("2", "7", "1100", "complete"), ("3", "8", "1100", "complete")]
    assert sorted(os.listdir("out/000")) == [f"00000{i}.h5" for i in range(4)]
    talus("run", "scene.yaml", "--set", "title=tank", "--set", "fluids.water.density=1100",
          "--seed", 8, "--duration", 0.02)
    assert Path("scene.h5").read_bytes() == Path("out/000/000003.h5").read_bytes()
    assert talus("hash", "scene.h5").stdout.split()[0] == rows[3]["hash"] != rows[1]["hash"]


def test_a_case_without_seeds_is_the_run_with_or_without_its_seed(talus, sweep):
    sweep("--vary", "parameters.height=3", "--keep", "all")
    for words in [], ["--seed", column("seed")[0]]:
        talus("run", "scene.yaml", "-f", "--set", "parameters.height=3", *words)
        assert Path("scene.h5").read_bytes() == Path("out/000/000000.h5").read_bytes()


@pytest.mark.parametrize("path, values, cells", [
    ("parameters.height", "0:0.4:5", "0 0.1 0.2 0.3 0.4"),
    ("parameters.height", "0.3:-0.3:7", "0.3 0.2 0.1 0 -0.1 -0.2 -0.3"),
    ("parameters.height", "1e-3:10:5:log", "0.001 0.01 0.1 1 10"),
    ("parameters.height", "1:2:3, 7, +8, -9", "1 1.5 2 7 8 -9"),
    ("parameters.height", "uniform(1,2),max(1,3)", "uniform(1,2) max(1,3)"),
    ("parameters.copies", "1:10:3", "1 6 10"),
    ("solver.max_substeps", "1:100:4:log", "1 5 22 100"),
    ("gravity", "[0,-1],[1,-2]", "[0,-1] [1,-2]"),
    ("bodies.post", "null,{shape: {type: sphere, radius: 1}}", None),
])
def test_values_are_lists_of_yaml_and_tidy_ranges(sweep, path, values, cells):
    sweep("--vary", f"{path}={values}")
    assert column(path) == (cells.split() if cells else values.split(",", 1))


def test_text_stays_text_in_the_table_and_reaches_the_scene(talus, sweep):
    words = [json.dumps(text) if "," in text or "\n" in text else text for text in ODD_TEXTS]
    sweep("--vary", "title=" + ",".join(words), "--keep", "all")
    assert column("title") == ["'" + text if text[0] in "=+-@" else text for text in ODD_TEXTS]
    for case in 1, 3, 9:
        info = json.loads(talus("info", "--json", f"out/000/00000{case}.h5").stdout)
        assert info["title"] == ODD_TEXTS[case]


CLEAN = 'parameters.height,gravity,title,seed\n1.50,"[0, -1]",low,4\n-2,,"a, b",\n'


@pytest.mark.parametrize("saved", [
    b"\xef\xbb\xbf" + CLEAN.replace("\n", "\r\n").encode(),
    CLEAN.encode("utf-16"),
    b"Runs of 3 May\nDuration and step\n\n" + CLEAN.replace("4\n", "4\n,,,\n# 9,,,\n").encode(),
    b"Title;;;\nparameters.height;gravity;title;seed\n1,50;[0, -1];low;4\n-2;;a, b;\n",
    b"parameters.height\tgravity\ttitle\tseed\n1,50\t[0, -1]\tlow\t4.0\n-2\t\ta, b\t\n",
    b',parameters.height,gravity,title,seed\n0,1.50,"[0, -1]",low,4\n1,-2,,"a, b",\n',
], ids=["bom", "utf-16", "titles", "semicolons", "tabs", "pandas"])
def test_a_table_reads_as_people_save_it(sweep, saved):
    sweep("--cases", "-", input=CLEAN)
    clean = Path("out/cases.csv").read_bytes()
    assert (column("seed"), column("parameters.height")) == (["4", "0"], ["1.50", "-2"])
    Path("saved.csv").write_bytes(saved)
    sweep("--cases", "saved.csv", "--force")
    assert Path("out/cases.csv").read_bytes() == clean


def test_a_table_of_words_combines_with_values_and_seeds(sweep):
    Path("t.csv").write_text("x-name,title,seed\n=first,Run 1: fast,10\nsecond,,\n")
    sweep("--cases", "t.csv", "--vary", "parameters.height=1,2", "--seeds", 2)
    assert column("seed") == "10 11 10 11 0 1 0 1".split()
    assert column("x-name") == ["'=first"] * 4 + ["second"] * 4
    assert column("title")[0] == "Run 1: fast" and len(set(column("hash"))) == 8
    sweep("--cases", "-", "--force", input="title,gravity\nalone,\nagain,\n")
    assert column("title") == ["alone", "again"]


def test_what_is_collected_follows_a_free_fall(talus, sweep):
    velocity = "bodies.ball.velocity"
    asked = [velocity, *(f"{velocity}.y:{take}" for take in (
        "min", "max", "mean", "first", "last", "at=50ms", "max=0.05..end"))]
    asked += ["parameters.push", "time", "events.out_of_bounds", "bodies.post/1.position.x"]
    sweep("--vary", "parameters.copies=1,2", "--keep", "all", *(f"--collect={a}" for a in asked))
    first, second = table()
    assert list(first)[5:8] == [f"{velocity}.x", f"{velocity}.y", f"{velocity}.y:min"]
    push = float(second["parameters.push"])
    assert [float(cell) for cell in list(second.values())[5:-1]] == pytest.approx(
        [push, -1, -1, 0, -0.5, 0, -1, -0.5, -0.5, push, 0.1, 0, 6], abs=1e-5)
    assert first["bodies.post/1.position.x"] == ""
    dumped = talus("dump", "out/000/000001.h5", velocity).stdout.splitlines()[-1]
    assert dumped == f"0.1,{second[velocity + '.x']},{second[velocity + '.y']}"


MIXED = ["--set", "expect=[{series: bodies.ball.position.y, at: end, above: 1}]",
         "--cases", "t.csv", "--collect", "time"]
ROWS = {"complete": "2,0.1,", "missed": "0,0.1,", "failed": '2,0.1,"[0, sqrt(0.05 - t)]"',
        "invalid": "2,-1,"}


def write_mixed(*statuses):
    lines = ["parameters.height,bodies.ball.shape.radius,gravity", *map(ROWS.get, statuses)]
    Path("t.csv").write_text("\n".join(lines))


@pytest.mark.parametrize("count, status", [(1, 0), (2, 1), (3, 3), (4, 2)])
def test_failures_are_listed_and_the_gravest_is_the_exit_status(sweep, count, status):
    statuses = list(ROWS)[:count][::-1]
    write_mixed(*statuses)
    done = sweep(*MIXED, "--keep", "failed", status=status)
    assert column("status") == statuses
    for row in table():
        kept = Path(f"out/000/00000{row['case']}.h5").exists()
        assert kept == (row["status"] in ("missed", "failed"))
        assert (row["message"] == "") == (row["status"] == "complete")
        assert (row["time"] == "") == (row["status"] in ("failed", "invalid"))
        assert row["message"] in done.stderr
    assert len(done.stderr.splitlines()) == count - 1
    again = sweep(*MIXED, "--keep", "failed", "--resume", status=status)
    assert sorted(again.stderr.splitlines()) == sorted(done.stderr.splitlines())


def test_the_reports_count_the_cases(sweep):
    write_mixed(*ROWS)
    done = sweep(*MIXED, "--json", "--junit", "out/j.xml", "--report", "r.json", status=2)
    printed, report = json.loads(done.stdout), json.loads(Path("r.json").read_text())
    assert [(each["case"], each["status"]) for each in printed.pop("failures")] == [
        (1, "missed"), (2, "failed"), (3, "invalid")]
    assert printed.items() <= report.items()
    assert [report[key] for key in ("cases", "ran", *ROWS, "pending")] == [4, 4, 1, 1, 1, 1, 0]
    assert report["steps"] >= 20 and report["stages"]["simulate"]["cpu_time"] > 0
    suite = ElementTree.parse("out/j.xml").find("testsuite")
    assert [case[0].tag for case in suite] == ["system-out", "failure", "error", "error"]
    assert (suite.get("failures"), suite.get("errors")) == ("1", "2")
    assert "t.csv:3, parameters.height=0" in suite[1].get("name")


def test_a_fault_of_many_cases_does_not_flood_the_log(sweep):
    done = sweep("--vary", "bodies.ball.shape.radius=-2:-1:110,1:2:3", "--quiet", "--set",
                 "bodies.ball.position=[5, 0]", status=2)
    assert done.stderr.count("error:") == 100 and done.stderr.count("warning:") == 1
    assert done.stdout == "" and column("status").count("invalid") == 110


@pytest.mark.parametrize("words, message", [
    ("", "nothing is varied"),
    ("--vary parameters.hieght=1,2", 'did you mean "height"?'),
    ("--vary bodies.ball.densty=1:2:500", "nor can 127 others"),
    ("--vary parameters.height", "expected PATH=A,B,C"),
    ("--vary parameters.height=1,,2", "a value is missing"),
    ("--vary parameters.height=0:1:0.1", "is no range"),
    ("--vary parameters.height=0:1", "is no range"),
    ("--vary parameters.height=0:1:3:log", "one sign"),
    ("--vary parameters.copies=1:2:5", "5 whole numbers would have 1 twice"),
    ("--vary gravity=[0,1", "not closed"),
    ("--vary title=a --vary title=b", "varied twice"),
    ("--vary duration=1,2 --duration 3", "would undo"),
    ("--vary height=1,2", "such as parameters.height"),
    ("--seeds 2 --seed x", "a seed is a whole number"),
    ("--vary seed=1,-1", "a seed is a whole number"),
    ("--vary parameters.height=0:1:1000 --seeds 1000000", "a sweep may have"),
    ("--seeds 2 --collect bodies.bal.position", 'did you mean bodies.ball.position?'),
    ("--seeds 2 --collect totals.mass:median", "after the colon"),
    ("--seeds 2 --collect totals.mass:at=5", "the run ends at 0.1 s"),
    ("--seeds 2 --collect parameters.none", "no such parameter"),
    ("--seeds 2 --collect events.none", "the kinds of event are"),
    ("--seeds 2 --set expect.0.series=probes.none --set expect.0.above=0", "cannot start"),
    ("--seeds 2 --shard 2/2", "I from 0 to N - 1"),
    ("--seeds 2 --shards 2", "is for --slurm"),
    ("--seeds 2 --slurm --force", "always resume"),
    ("--seeds 2 --merge", "holds no sweep"),
    ("--seeds 2 --scratch none", "there is no folder"),
    ("--seeds 2 --report scene.yaml --force", "would replace"),
    ("--cases none.csv", "cannot read the table"),
])
def test_a_mistake_is_refused_before_anything_is_written(sweep, words, message):
    assert message in sweep(*words.split(), status=2).stderr
    assert os.listdir() == ["scene.yaml"]


@pytest.mark.parametrize("text, message", [
    ("paramters.height\n1\n", 'did you mean "parameters"?'),
    ("My runs\nheight;copies\n1;2\n", 'the column "height" is no key'),
    ("1,2\n3,4\n", "no header with rows"),
    ("parameters.height\n", "no header with rows"),
    ("title,gravity\na,[0, 1]\n", "t.csv:2: error: column 2"),
    ("title,seed\na,1\n\nb,x\n", "t.csv:4: error: a seed"),
    ("title,gravity\na,,b\n", "t.csv:2: error: column 3"),
])
def test_a_bad_table_is_refused_by_line(sweep, text, message):
    Path("t.csv").write_text(text)
    assert message in sweep("--cases", "t.csv", status=2).stderr
    assert not Path("out").exists()


def test_the_table_of_cases_is_never_replaced_by_the_results(talus, sweep):
    Path("cases.csv").write_text(CLEAN)
    done = talus("sweep", "scene.yaml", "-o", ".", "--cases", "cases.csv", "--force", status=2)
    assert "would replace it" in done.stderr and Path("cases.csv").read_text() == CLEAN


@pytest.mark.parametrize("task, count", [
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ("PMI_RANK", "PMI_SIZE"),
])
def test_one_of_several_tasks_needs_a_shard(sweep, task, count):
    several = {task: "0", count: "4"}
    assert "started as several tasks" in sweep("--seeds", 1, env=several, status=2).stderr
    sweep("--seeds", 1, "--shard", "1/4", env=several)
    sweep("--seeds", 1, "--resume", env={task: "0", count: "1", "SLURM_NTASKS": "4"})


def test_few_descriptors_only_mean_fewer_cases_at_once(sweep):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (14, 14))

    sweep("--seeds", 20, "-j16", preexec_fn=limit)


def test_a_scene_may_come_from_a_pipe(sweep):
    sweep("--seeds", 3, scene="-", input=FALL)
    assert json.loads(sweep("--seeds", 3, "--resume", "--json").stdout)["ran"] == 0


def test_the_example_runs_with_its_table(talus):
    assert talus("example", "toss").stdout == "toss.yaml\ntoss.csv\n"
    talus("sweep", "toss.yaml", "-o", "out", "--cases", "toss.csv", "--keep", "none",
          "--set", "parameters.angle=aim", "--collect", "bodies.ball.position.y:max")
    top = float(column("bodies.ball.position.y:max")[3])
    assert top == pytest.approx(0.05 + 3**2 / 2 / (2 * 1.62) - 1.62 / 2 * (1.309 - 1)**2, abs=0.01)
