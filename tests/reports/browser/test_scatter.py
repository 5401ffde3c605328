"""The scatter of specimens on the modes page, in Chromium."""

import os

from pdmcore.reports.pages import write_modes_page
from pdmcore.reports.review import Review
from support.annotating import small_hands


def test_points_have_their_groups_colours_and_show_their_specimens(chromium, tmp_path):
    names = [f"<i>hand {at}" for at in range(12)]
    data = small_hands(tmp_path, 12).replace(names=names, groups=["<b>young", "old"] * 6)
    data.shapes[3, 4] = float("nan")
    write_modes_page(tmp_path / "modes.html", Review.of(data, splits=2))
    with chromium.new_page() as page:
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((tmp_path / "modes.html").as_uri())
        dots = page.locator("#scatter circle")
        colours = [dot.get_attribute("fill") for dot in dots.all()]
        assert colours == colours[:2] * 6
        assert colours[0] != colours[1]
        first = page.locator("#specimen image").get_attribute("href")
        dots.nth(3).focus()
        assert page.locator("#specimen-name").inner_text() == "<i>hand 3, of old"
        assert page.locator("#specimen image").get_attribute("href") != first
        if folder := os.environ.get("PDMCORE_SCREENSHOTS"):
            page.locator("#specimens").screenshot(path=f"{folder}/scatter.png")
        before = dots.first.get_attribute("cy")
        page.get_by_label("Up").select_option(index=2)
        assert dots.first.get_attribute("cy") != before
    assert errors == []
