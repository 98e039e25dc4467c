from functools import partial

import pytest
from numpy.testing import assert_array_equal

from model.core.errors import CorruptFile
from model.core.forecaster import roll_out_calendar
from model.networks.cagode import config
from model.training.checkpoint import CARD, WEIGHTS, load, save


def test_a_saved_model_gives_the_same_draws(trained, small_world, tmp_path):
    save(trained, tmp_path)
    loaded, panel = load(tmp_path), small_world.panel.head(120)
    calendar = 1 - panel.held(134)
    calendar[:110] = panel.calendar[:110]
    ours, theirs = (
        roll_out_calendar(t.forecaster, panel, calendar, 110) for t in (trained, loaded)
    )
    assert_array_equal(ours.scenario, theirs.scenario)
    assert loaded.card == trained.card


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        (WEIGHTS, lambda data: data[:-100], "damaged"),
        (WEIGHTS, lambda data: data[:-50] + bytes([data[-50] ^ 1]) + data[-49:], "damaged"),
        (WEIGHTS, lambda data: data.replace(b'"format":"3"', b'"format":"9"'), "Upgrade"),
        (CARD, lambda data: data[:40], "damaged"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(quick_model, tmp_path, name, damage, message):
    save(quick_model(), tmp_path)
    (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    with pytest.raises(CorruptFile, match=message):
        load(tmp_path)


def test_a_saved_model_keeps_its_configuration_when_defaults_change(
    quick_model, tmp_path, monkeypatch
):
    trained = quick_model("cagode-paper")
    save(trained, tmp_path)
    monkeypatch.setattr(config, "Config", partial(config.Config, time_unit=1, latent=6))
    assert (
        load(tmp_path).forecaster.baseline.members[0].config
        == trained.forecaster.baseline.members[0].config
    )
