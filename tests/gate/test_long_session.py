from wardkeep.gate import open_calls


def test_calls_that_get_no_outcome_do_not_pile_up_and_a_late_one_is_still_recorded(world, gate, monkeypatch):
    monkeypatch.setattr(open_calls, "_AWAITED_FOR_CALLS", 10)
    monkeypatch.setattr(open_calls, "_CALLS_BETWEEN_SWEEPS", 5)
    reads = [world.call("Read", {"file_path": f"{number}.md"}, door="hook", conversation="a") for number in range(60)]
    first, *_ = map(gate.judge, reads)
    assert len(gate.gate.open_calls) <= 15
    gate.finish(first)
    assert world.log()[0]["outcome"] == "ok"
