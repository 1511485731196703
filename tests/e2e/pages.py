"""What people do in the browser, step by step."""

from playwright.sync_api import expect

SLOW = 180_000
"""Milliseconds for anything that waits on a worker."""
expect.set_options(timeout=30_000)


def submit_model(page, board, url, model, *, key="", public=True, trial=None):
    page.get_by_role("link", name="Submit a model").first.click()
    page.get_by_label("Board", exact=True).select_option(board)
    page.get_by_label("Model", exact=True).fill(model)
    page.get_by_label("URL", exact=True).fill(url)
    page.get_by_label("Key (optional)").fill(key)
    page.get_by_label("Publish this run").set_checked(public)
    if trial:
        page.locator("summary", has_text="Trial").first.click()
        page.get_by_label(trial["task"], exact=True).check()
        page.get_by_label("Frame cap").fill(str(trial["frame_cap"]))
        page.get_by_label("Tick cap").fill(str(trial["max_ticks"]))
        page.get_by_label("Queue this trial for review").check()
        expect(page.locator("#estimate")).to_contain_text(f"about {trial['max_ticks']} calls")
    page.get_by_role("button", name="Check the endpoint and start").click()
    page.wait_for_url("**/runs/*/")
    return page.url


def start_reviewing(page):
    page.get_by_role("link", name="Review", exact=True).click()
    page.get_by_role("link", name="Start reviewing").click()
    expect(page.locator("#workbench")).to_have_attribute("data-state", "ready", timeout=SLOW)


def judge(page, keys):
    """Answer the open episode's criteria, with one key each, and submit."""
    workbench = page.locator("#workbench")
    assignment = workbench.get_attribute("data-assignment")
    for key in keys:
        page.keyboard.press(key)
    page.keyboard.press("Enter")
    expect(workbench).not_to_have_attribute("data-assignment", assignment, timeout=SLOW)
    expect(page.locator("#save-state")).to_have_attribute("data-state", "saved", timeout=SLOW)
    expect(workbench).not_to_have_attribute("data-state", "loading", timeout=SLOW)


def seek(video, share):
    """Seek, and give the player's position and the size of the frame that it decoded there."""
    return video.evaluate(
        """async (video, share) => {
            const event = (name) => new Promise((resolve, reject) => {
                video.addEventListener(name, resolve, { once: true });
                video.addEventListener("error", () => reject(video.error.message));
            });
            if (!video.readyState) await event("loadedmetadata");
            video.currentTime = video.duration * share;
            await event("seeked");
            return [video.currentTime / video.duration, video.videoWidth];
        }""",
        share,
    )
