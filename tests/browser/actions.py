from playwright.sync_api import expect

from dashboards.views.navigation import SECTIONS


def go(page, name):
    """Opens a page as a person would: by its section in the sidebar, and then by its tab."""
    if name == "Upload":
        page.get_by_role("banner").get_by_role("link", name="Upload").click()
    else:
        section = next(title for (_, title), pages in SECTIONS.items() if name in (title, *(p.title for p in pages)))
        page.get_by_role("navigation", name="Project").get_by_role("link", name=section, exact=True).click()
        if name != section:
            page.get_by_role("navigation", name="Section").get_by_role("link", name=name, exact=True).click()
    expect(page.get_by_role("heading", name=name, level=1)).to_be_visible()
    page.wait_for_load_state()


def send(page):
    """Sends what is chosen, and gives the receipt's counts."""
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.locator("#receipt")).to_be_visible(timeout=90_000)
    return {cell.get_attribute("data-count"): int(cell.inner_text()) for cell in page.locator("[data-count]").all()}


def upload_folder(page, folder, **labels):
    go(page, "Upload")
    page.get_by_label("Choose a folder").set_input_files(folder)
    expect(page.get_by_text("will be sent")).to_be_visible()
    page.get_by_text("Other labels, subject, case and time").click()
    for label, value in labels.items():
        page.get_by_label(label, exact=True).fill(value)
    return send(page)


def drop(page, *paths):
    """A drag from the desktop, which only the browser's own protocol can make."""
    browser = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": step, "x": 300, "y": 300, "data": data})
    expect(page.get_by_text("will be sent")).to_be_visible(timeout=90_000)


def chart_points(page):
    """The points that lead to a run."""
    return page.locator(".plot").first.locator(".scatterlayer .point.plotly-customdata")


def point_at(page, point):
    point.scroll_into_view_if_needed()
    box = point.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.locator(".hovertext")).to_be_visible()


def click_point(page, point):
    point_at(page, point)
    page.mouse.down()
    page.mouse.up()


def create_first_account(page, server):
    page.goto(server.welcome)
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password", exact=True).fill("a long phrase")
    page.get_by_label("Password confirmation").fill("a long phrase")
    page.get_by_role("button", name="Create account").click()
