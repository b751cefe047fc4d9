"""Using a campaign's pages as a person does."""

from annotating import press, submit
from playwright.sync_api import expect


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def heading(page, name):
    page.get_by_role("heading", name=name).wait_for()


def begin(page, worker):
    page.goto(worker.link)
    click(page, "Start")


def hand_in(page):
    submit(page)
    heading(page, "is stored")
    press(page, "Enter")


def saved(page):
    expect(page.locator(".saved")).to_have_text("Saved", timeout=20_000)


def expect_refusals(page, status):
    assert {f"status of {status}" in problem for problem in page.problems} == {True}
    page.problems.clear()


def download(page, name):
    with page.expect_download() as started:
        click(page, name)
    return started.value.path()
