def test_category_is_named_in_any_case(world):
    assert "traversal" in world.run("probe", "--category", "TraverSal").stdout
