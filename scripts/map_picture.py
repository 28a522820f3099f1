"""Take the README's picture of a page of incidents. It needs `chromium` on the path."""

import shutil
from pathlib import Path

import typer
from playwright.sync_api import sync_playwright


def main(page: Path, picture: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1280, "height": 780})
        tab.goto(page.resolve().as_uri() + "#sort=-records")
        tab.screenshot(path=picture)


if __name__ == "__main__":
    typer.run(main)
