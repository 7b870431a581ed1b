"""A reviewer drops a file on this page, and gets its report."""

from pathlib import Path

from jinja2 import Template

from rulebound.reports.html import TEMPLATES, script_hash
from rulebound.servers.service import Service


def drop_page(service: Service, needs_token: bool, max_body: int) -> tuple[str, str]:
    """Gives the page, and its content security policy, which also lets the report's own script run."""
    html, script = (
        Path(__file__).with_name(f"page.{suffix}").read_text(encoding="utf-8") for suffix in ("html", "js")
    )
    page = Template(html, autoescape=True).render(
        packs=service.packs, needs_token=needs_token, max_body=max_body, script=script
    )
    hashes = " ".join(
        f"'sha256-{script_hash(each)}'"
        for each in (script, (TEMPLATES / "report.js").read_text(encoding="utf-8"))
    )
    policy = "default-src 'none'; connect-src 'self'; img-src data:; style-src 'unsafe-inline';"
    return page, f"{policy} frame-ancestors 'none'; script-src {hashes}"
