"""The installed module, from outside the checkout."""

import math
import os
import subprocess
from pathlib import Path

import agentc_verifier as agentc
import pandas
import pytest

EXAMPLES = Path(os.environ["EXAMPLES"])


def test_the_command_checks_the_mouse():
    done = subprocess.run([agentc.executable(), "check", EXAMPLES / "mouse.agent"], capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "ok: 3 passed, 1 answered")


def test_a_check_has_a_column_for_each_param():
    result = agentc.check(EXAMPLES / "mouse.agent", only=["well_being"], no_traces=True)
    failing = pandas.DataFrame(result.rows).query("verdict == 'fails'")
    assert result.ok and result.json["version"] == 1
    assert failing[["mind", "swap"]].values.tolist() == [["delayed_response", True]]


def test_numbers_stay_numbers_and_a_param_hides_no_column(tmp_path):
    (tmp_path / "-odd name.agent").write_text("""
        const P = 0.5;
        param value: bool;
        world { var hit: bool = false; every tick { if value { random { P => { hit := true; } else => {} } } } }
        query wait: Emin(1, hit);
        check never: AG not hit;""")
    result = agentc.check(tmp_path / "-odd name.agent", set={"P": 1e-5})
    waits = pandas.DataFrame(result.rows).query("question == 'wait'").set_index("param.value")["value"]
    assert result.status == 1
    assert (waits[False], waits[True]) == (math.inf, pytest.approx(100_000))


def test_a_mistake_is_an_exception_with_its_message(tmp_path):
    (tmp_path / "wrong.agent").write_text("check c: AG lid;")
    with pytest.raises(agentc.Error, match="E102"):
        agentc.check(tmp_path / "wrong.agent")
    with pytest.raises(agentc.Error, match="--colour"):
        agentc.check(EXAMPLES / "mouse.agent", colour=True)


def test_a_fit_and_a_monitor_agree_with_counting():
    files = EXAMPLES / "feeder.agent", EXAMPLES / "feeder.csv"
    fitted = agentc.fit(*files)
    stays = pandas.DataFrame(fitted.measures).query("measure == 'stay' and run.isna() and by1 == True")["value"].item()
    estimates = pandas.DataFrame(fitted.rows).set_index("parameter")
    assert estimates.loc["stay_after_win", "value"] == pytest.approx(stays, abs=1e-5)
    assert estimates.loc["rate", "theory"] == "learns"


def test_a_monitor_has_a_row_for_each_run_and_question():
    result = agentc.monitor(EXAMPLES / "tmaze.agent", EXAMPLES / "tmaze.csv")
    table, runs = pandas.DataFrame(result.rows), result.json["files"][0]["runs"]
    assert table.query("question == 'one_arm_a_trial'")["run"].tolist() == [run["name"] for run in runs]
    assert len({tuple(row) for row in result.rows}) == 1
