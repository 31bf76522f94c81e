"""Double presses, a slow or failing network, Back, and stale pages."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import follow_sign_in_link
from tests.support.server import Server
from tests.support.traces import benign, jsonl

pytestmark = pytest.mark.database
PASSWORD = "four tall larches"
# From a script, since Playwright would wait for the first press to land.
PRESS_TWICE = "button => { button.click(); setTimeout(() => button.click(), 150); }"


@pytest.fixture(scope="module")
def site():
    with Server() as server:
        server.owner = server.api()
        yield server


@pytest.fixture
def project(site):
    return site.owner.post("projects/", {"name": "Campaign"})["id"]


@pytest.fixture
def page(site, sign_in):
    return sign_in(site)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def press_twice_slowly(page, name):
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    slow = {"offline": False, "latency": 500, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", slow)
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    button(page, name).evaluate(PRESS_TWICE)
    while len(posts) < 2:
        page.wait_for_event("request")
    network.detach()


def lose_answer(route):
    route.fetch(max_redirects=0)
    route.abort()


def projects_named(site, name):
    return [each for each in site.owner.get("projects/") if each["name"] == name]


def test_two_presses_make_one_project_and_the_form_works_again_after_back(site, page):
    page.get_by_label("Project name").fill("Twice")
    press_twice_slowly(page, "Create project")
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    assert len(projects_named(site, "Twice")) == 1

    page.go_back()
    page.get_by_label("Project name").fill("Other")
    button(page, "Create project").click()
    page.get_by_role("link", name="Set-up").click()
    page.get_by_role("link", name="Project", exact=True).click()
    page.wait_for_load_state()
    button(page, "Rename…").click()
    button(page, "Cancel").click()
    button(page, "Rename…").click()
    page.get_by_label("New name").fill("Renamed")
    page.keyboard.press("Enter")
    expect(page.locator(".place")).to_have_text("Renamed")


def test_a_hurried_invitation_makes_one_link_and_signs_its_guest_in(site, project, page, new_page):
    page.goto(f"/projects/{project}/people/")
    press_twice_slowly(page, "Make a link")
    link = page.locator(".invitation-link").inner_text()
    page.wait_for_timeout(1500)  # a press that comes later is meant
    button(page, "Make a link").dblclick(delay=150)
    expect(page.locator(".invitation-link")).not_to_have_text(link)
    page.reload()
    expect(page.get_by_role("button", name="Withdraw: The link that ends in")).to_have_count(2)

    guest = new_page(site)
    guest.goto(link)
    guest.get_by_label("Username").fill("cy")
    for field in guest.locator("[type=password]").all():
        field.fill(PASSWORD)
    press_twice_slowly(guest, "Create account and join")
    expect(guest.get_by_role("heading", name="Studies", exact=True)).to_be_visible()
    expect(guest.get_by_role("link", name="cy")).to_be_visible()


def test_a_lost_answer_keeps_the_text_and_sending_it_again_repeats_nothing(site, project, page):
    page.get_by_label("Project name").fill("Lost")
    page.route(f"{site.url}/", lose_answer, times=1)
    button(page, "Create project").click()
    page.wait_for_url("chrome-error://**")
    page.goto("/")
    expect(page.get_by_label("Project name")).to_have_value("Lost")
    button(page, "Create project").click()
    expect(page.locator(".place")).to_have_text("Lost")
    assert len(projects_named(site, "Lost")) == 1

    page.goto(f"/projects/{project}/people/")
    page.route("**/invitations/", lose_answer, times=1)
    button(page, "Make a link").click()
    expect(page.locator("#toast")).to_contain_text("cannot be reached")
    button(page, "Make a link").click()
    expect(page.locator("#toast")).to_contain_text("earlier try went through")


def test_the_editor_keeps_its_text_after_a_refused_save(project, page):
    page.goto(f"/projects/{project}/codebooks/edit/")
    page.locator("#source").fill("name = unfinished")
    button(page, "Save draft").click()
    expect(page.locator("#not-saved")).to_be_visible()
    warnings = []
    page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    page.get_by_role("link", name="People").click()
    page.wait_for_url("**/people/")
    assert warnings == ["beforeunload"]
    page.go_back()
    expect(page.locator("#source")).to_have_value("name = unfinished")


def test_typing_outlasts_a_stale_page_and_signing_in_again(site, project, page):
    page.goto("/accounts/")
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    button(page, "Set password").click()
    expect(page.get_by_text("Your password is set.")).to_be_visible()
    page.goto(f"/projects/{project}/reading/")
    button(page, "Rename…").click()
    page.get_by_label("New name").fill("Typed with care")
    page.context.clear_cookies()
    button(page, "Rename").click()
    page.get_by_role("link", name="Back to the form").click()

    page.get_by_label("Username").fill("owner")
    page.get_by_label("Password").fill(PASSWORD)
    follow_sign_in_link(page.context.new_page(), site.sign_in_url())  # which outdates this form's CSRF token
    button(page, "Sign in").click()
    expect(page.get_by_label("New name")).to_have_value("Typed with care")
    button(page, "Rename").click()
    expect(page.locator(".place")).to_have_text("Typed with care")
    expect(page.get_by_label("New name")).to_be_hidden()


def test_a_faulty_field_that_is_out_of_sight_is_named(project, page):
    page.goto(f"/projects/{project}/studies/new/")
    page.get_by_label("Name").fill("Pilot")
    page.get_by_text("A random sample").click()
    page.get_by_label("Sample size").fill("0")
    page.get_by_text("All of them").click()
    button(page, "Start study").click()
    expect(page.locator("#toast")).to_contain_text("Sample size, which is now hidden")


def test_an_uploads_progress_outlasts_failed_polls(site, project, page):
    site.python(f"from ingest.models import Upload; Upload.objects.create(project_id={project}, name='slow.jsonl')")
    failures = [lambda route: route.abort(), lambda route: route.fulfill(status=502)]
    page.goto(f"/projects/{project}/")
    page.route(f"**/projects/{project}/", lambda route: failures.pop()(route), times=2)
    expect(page.locator("#toast")).to_contain_text("cannot be reached")
    site.python("from ingest.models import Upload; Upload.objects.filter(name='slow.jsonl').update(all_read=True)")
    expect(page.get_by_role("row", name="slow.jsonl")).to_contain_text("done")


def test_progress_on_an_upload_that_has_gone_says_so(site, project, page):
    make = f"from ingest.models import Upload; print(Upload.objects.create(project_id={project}).pk)"
    upload = site.python(make).strip()
    page.goto(f"/uploads/{upload}/")
    site.owner.post(f"uploads/{upload}/delete/")
    expect(page.get_by_role("heading", name="Nothing here")).to_be_visible()


def test_files_that_are_added_while_others_are_being_sent_are_not_dropped_in_silence(project, page):
    page.goto(f"/projects/{project}/")
    held = []
    page.route("**/uploads/", lambda route: held.append(route))
    for name in ("first.jsonl", "second.jsonl"):
        page.get_by_label("Trace files").set_input_files({"name": name, "mimeType": "text/plain", "buffer": b"{}"})
    expect(page.locator("#toast")).to_contain_text("still being sent")
    held.pop().abort()


def test_a_lone_lead_starts_a_study_uploads_again_and_deletes_it(site, project, page):
    site.owner.upload(project, [benign()])
    page.goto(f"/projects/{project}/studies/new/")
    page.get_by_label("Name").fill("Pilot")
    page.get_by_role("group", name="Reviewers").get_by_text("owner").click()
    button(page, "Preview the sample").click()
    expect(page.get_by_role("heading", name="1 item of 1")).to_be_visible()
    page.wait_for_load_state()
    press_twice_slowly(page, "Start study")
    expect(page.get_by_text("Add or invite")).to_be_visible()
    study = page.url

    page.goto(f"/projects/{project}/")
    mended = {"name": "mended.jsonl", "mimeType": "text/plain", "buffer": jsonl([benign()])}
    page.get_by_label("Trace files").set_input_files(mended)
    expect(page.get_by_text("mended.jsonl has arrived.")).to_be_visible()
    expect(page.locator("#hidden-uploads")).to_contain_text("2 files are hidden")

    page.goto(study)
    page.on("dialog", lambda dialog: dialog.accept())
    button(page, "Delete…").click()
    expect(page.get_by_text("Pilot is deleted.")).to_be_visible()
    assert site.owner.get(f"projects/{project}/studies/") == []
