import time


def test_refusal_says_when_there_will_be_room_for_the_whole_amount(world, gate, monkeypatch):
    world.policy("limits: [{when: {tool: get_credits}, sum: count, max: 100, per: 1h}]")
    start = time.time()

    def verdict_after(minutes, count):
        monkeypatch.setattr(time, "time", lambda: start + 60 * minutes)
        return gate.judge(gate.call("get_credits", count=count)).verdict

    assert not verdict_after(0, 1).refuses
    assert not verdict_after(30, 99).refuses
    assert "Try again in 50m" in verdict_after(40, 50).instead
    assert not verdict_after(91, 50).refuses
