"""The Flask application."""

import mimetypes
import shlex

from flask import Flask, render_template
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException

from portal_extract.audit.arguments import UnknownUrlError
from portal_extract.errors import DocumentError, PortalExtractError, UsageError
from portal_extract.reasons import Reason
from portal_extract.web import typesetting
from portal_extract.web.context import Site, close_store, here
from portal_extract.web.guard import secure
from portal_extract.web.views import documents, evidence, log, overview, review, rules, sample, search

_LARGEST_FORM = 100_000  # bytes
_STATUSES = ((UnknownUrlError, 404), (UsageError, 400), (DocumentError, 422), (PortalExtractError, 409))


def create_app(site: Site) -> Flask:
    """The application checks no token itself: wrap it in `guard.Gate`."""
    # Windows' registry may call these text/plain, and a browser then refuses them.
    for suffix, media_type in {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}.items():
        mimetypes.add_type(media_type, suffix)
    app = Flask(__package__)
    app.config["MAX_CONTENT_LENGTH"] = _LARGEST_FORM
    app.extensions["site"] = site
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update({function.__name__: function for function in typesetting.FILTERS})
    app.jinja_env.globals.update(here=here, Reason=Reason, store_option=shlex.join(["--store", str(site.folder)]))
    app.jinja_env.globals.update(config_path=site.config_path, quote=shlex.quote)
    for part in (overview, documents, evidence, log, search, review, rules, sample):
        app.register_blueprint(part.blueprint)
    app.after_request(secure)
    app.teardown_request(close_store)
    app.register_error_handler(PortalExtractError, _product_error)
    app.register_error_handler(HTTPException, _http_error)
    return app


def _product_error(error: PortalExtractError) -> tuple[str, int]:
    status = next(status for kind, status in _STATUSES if isinstance(error, kind))
    return render_template("error.html", message=str(error)), status


def _http_error(error: HTTPException) -> tuple[str, int]:
    return render_template("error.html", message=error.description), error.code or 500
