import re
from urllib.parse import parse_qs, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from esir.web.guard import Access
from esir.web.library import Library

expect.set_options(timeout=20_000)


def parameters(page):
    return {
        name: value for name, (value,) in parse_qs(urlsplit(page.url).query, keep_blank_values=True).items()
    }


def starts_at(page, action):
    """Where the player is when it begins to play after `action`."""
    page.evaluate("""() => {
        window.began = new Promise(done => addEventListener("play", ({target}) => {
            target.pause();
            done(target.currentTime);
        }, {capture: true, once: true}));
    }""")
    action()
    return pytest.approx(page.evaluate("began"), abs=0.25)


def said(archive, id, word):
    (segment,) = (segment for segment in archive.segments if segment["id"] == id)
    return next(spoken["start"] for spoken in segment["words"] if spoken["word"] == word)


def test_from_the_front_page_to_a_misheard_name(page, site, archive):
    page.goto(site.server.url)
    page.get_by_role("link", name=site.collection).click()
    page.get_by_label(f"Search {site.collection}").fill("Mendel Brenner")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert parameters(page) == {"collection": site.collection, "q": "Mendel Brenner"}
    hit = page.locator(".hit", has_text="pharmacy")
    expect(hit.locator("mark.name")).to_have_text("mental brenner")
    expect(hit.locator(".reason")).to_have_text("heard: mental brenner; likely: Mendel Brenner")
    hit.get_by_role("link", name="Read in context").click()
    name = page.locator("#here mark ruby")
    expect(name).to_be_in_viewport()
    expect(name.locator("span")).to_have_text("Mendel Brenner")
    expect(name.locator("rt")).to_have_text("mental brenner")
    assert starts_at(page, lambda: page.keyboard.press("p")) == said(archive, "wojcik-8", "mental")


def test_hits_that_only_sound_right_say_so(page, site):
    page.goto(site.url("/search", q="anniolated"))
    expect(page.locator(".reason").first).to_have_text("“annihilated” sounds like anniolated")
    expect(page.get_by_text("nearest by sound")).to_be_visible()
    assert "nearest by sound" not in site.get("/search", q="annihilated").text


def test_filters_go_into_the_url_and_can_be_cleared(page, site):
    page.goto(site.url("/search", q="mother"))
    page.get_by_label("Series").select_option("Arrivals")
    page.get_by_label("Speaker").select_option("Alicia Wojcik")
    with page.expect_navigation():
        page.get_by_label("Group by recording").click()
    assert parameters(page).keys() == {"collection", "q", "speaker", "where[series]", "group"}
    expect(page.locator(".results h2")).to_have_text(["wojcik"])
    page.locator("select[name=recording]").select_option("okonkwo")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("h1")).to_have_text("Nothing found for mother")
    page.get_by_role("link", name="Search without filters").click()
    expect(page.locator(".results h2", has_text="okonkwo")).to_be_visible()


def test_pages_of_hits_join_up(page, site, archive):
    query = "mother father home school work"
    page.goto(site.url("/search", q=query))
    links = page.locator(".read").evaluate_all("links => links.map(link => link.href)")
    with page.expect_navigation():
        page.get_by_role("link", name="Next").click()
    links += page.locator(".read").evaluate_all("links => links.map(link => link.href)")
    ids = [parse_qs(urlsplit(link).query)["segment"][0] for link in links]
    assert ids == [hit.segment.id for hit in archive.collection.search(query, 40)]


def test_a_hit_or_its_word_plays_from_that_moment(page, site, archive):
    page.goto(site.url("/search", q="Sweden lighthouse"))
    hit = page.locator(".hit", has_text="orphans")
    assert starts_at(page, hit.get_by_role("button").click) == said(archive, "wojcik-2", "sweden")
    assert starts_at(page, hit.get_by_text("boat").click) == said(archive, "wojcik-2", "boat")
    expect(page.locator(".now")).to_have_text("boat")
    caption = page.locator(".said", has_text="Ruth")
    word = archive.collection.transcript("lighthouse").passages[0].segment.words[1]
    assert starts_at(page, caption.locator("mark").click) == word.start
    expect(page.locator("audio")).to_have_attribute("src", re.compile("id=lighthouse"))


def test_the_text_follows_until_the_reader_scrolls_away(page, site, archive):
    page.goto(site.url("/recording", id="wojcik"))
    audio, now = page.locator("audio"), page.locator(".now")
    page.locator(".said").get_by_text("revolution").click()
    expect(now).not_to_have_text("revolution")
    audio.evaluate(
        "(audio, time) => { audio.pause(); audio.currentTime = time; }", said(archive, "wojcik-8", "pharmacy")
    )
    expect(now).to_have_text("pharmacy")
    expect(now).to_be_in_viewport()
    audio.evaluate("audio => { audio.currentTime = 100; return audio.play(); }")
    page.mouse.wheel(0, -5000)
    expect(page.get_by_label("Follow")).not_to_be_checked()
    expect(now).not_to_be_in_viewport()
    page.get_by_label("Follow").check()
    expect(now).to_be_in_viewport()


def test_a_file_that_cannot_be_played_is_offered_for_download(page, site):
    page.route("**/media?*", lambda route: route.fulfill(body=b"not audio", content_type="audio/wav"))
    page.goto(site.url("/recording", id="wojcik"))
    expect(page.get_by_role("alert").get_by_role("link", name="Download it")).to_be_visible()


def test_the_slider_hides_the_likeliest_errors_first(page, site, archive):
    page.goto(site.url("/recording", id="okonkwo"))
    passages = archive.collection.transcript("okonkwo").passages
    scores = {
        word.start: score for p in passages for word, score in zip(p.segment.words, p.scores, strict=True)
    }

    def scores_of(selector):
        times = page.locator(selector).evaluate_all("words => words.map(word => Number(word.dataset.t))")
        return [scores[time] for time in times]

    counts = []
    for value in ("10", "50", "0"):
        page.get_by_label("Hide likely errors").fill(value)
        hidden = scores_of(".hidden")
        assert max(hidden, default=0) <= min(scores_of("[data-r]:not(.hidden)"))
        expect(page.locator("output")).to_have_text(f"{len(hidden)} words" if hidden else "none")
        counts.append(len(hidden))
    assert counts[1] > counts[0] > counts[2] == 0
    assert 0 <= max(scores_of(".said .doubt")) < 0.5


def test_the_timeline_leads_to_its_passage(page, site):
    page.goto(site.url("/recording", id="wojcik"))
    part = page.locator(".timeline a", has_text="garment industry")
    part.click()
    expect(page.locator(".passage", has_text="foreman")).to_be_in_viewport()
    expect(part).to_have_attribute("aria-current", "location")


def test_by_keyboard_alone(page, site, archive):
    page.goto(site.url("/recordings"))
    page.keyboard.press("/")
    with page.expect_navigation():
        page.keyboard.type("Sweden/jk\n")
    assert parameters(page)["q"] == "Sweden/jk"
    page.goto(site.url("/search", q="Sweden"))
    for key in "jjjk":
        page.keyboard.press(key)
    second = archive.collection.search("Sweden")[1]
    assert starts_at(page, lambda: page.keyboard.press("Enter")) == second.at
    page.keyboard.press("Tab")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert parameters(page)["segment"] == second.segment.id
    expect(page.locator("#here")).to_be_in_viewport(ratio=1)
    scrolled = page.evaluate("scrollY")
    page.get_by_label("Hide likely errors").press("End")
    expect(page.locator("output")).to_contain_text("words")
    assert page.evaluate("scrollY") == scrolled > 0


def test_markup_stays_text(page, site, archive):
    def check():
        expect(page.locator("main")).to_contain_text(archive.odd["recording"])
        expect(page.locator("main :is(img, script, i, u, s)")).to_have_count(0)
        assert page.title().endswith("esir")

    page.goto(site.url("/recordings"))
    check()
    page.goto(site.url("/search", q=(query := f'walrus tusks "{archive.markup}')))
    expect(page.locator("[name=q]")).to_have_value(query)
    check()
    page.locator(".results h2 a").first.click()
    expect(page.locator("#here")).to_contain_text(archive.odd["text"])
    check()


def test_signing_in_leads_to_the_page_that_was_asked_for(page, engine, site, serve):
    token = "a+token&of=enough%length"
    with serve(Library(engine), site.collection, Access(token=token)) as guarded:
        page.goto(guarded.url("/search", q="Sweden"))
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.locator("mark").first).to_have_text("sweden")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1200), ("dark", 340)])
def test_pages_are_accessible_and_fit_the_screen(page, site, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 700})
    asked = {"q": "Bialystok bakery swedon", "id": "wojcik"}
    for url in (
        site.server.url,
        *(site.url(path, **asked) for path in ("/search", "/recording", "/recordings")),
    ):
        page.goto(url)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, url
        red = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
        assert (int(red) < 128) == (scheme == "dark")
        checked = Axe().run(page)
        assert not checked.violations_count, checked.generate_report()
